openapi: 3.0.3
info:
  title: Shelfmark API
  version: "2"
  description: Money is in whole pence. Lists are read as [Paging](/guides/paging) describes.
servers:
  - url: https://api.shelfmark.example
security: []
paths:
  /v2/books:
    get:
      operationId: listBooks
      summary: List books
      description: One listing ends at 500 records. See [Paging](/guides/paging).
      tags: [Books]
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/IdAbove"
      responses:
        "200":
          description: A page of books.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/BookPage" }
  /v2/books/{id}:
    get:
      operationId: getBook
      summary: Get a book
      tags: [Books]
      parameters:
        - $ref: "#/components/parameters/Id"
      responses:
        "200":
          description: The book.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Book" }
        "404": { description: No record has this id. }
  /v2/loans:
    get:
      operationId: listLoans
      summary: List loans
      description: Before you send reminders, read [Overdue loans](/guides/overdue).
      tags: [Loans]
      parameters:
        - { name: status, in: query, schema: { type: string, enum: [open, returned] } }
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/IdAbove"
      responses:
        "200":
          description: A page of loans.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/LoanPage" }
  /v2/loans/{id}:
    get:
      operationId: getLoan
      summary: Get a loan
      description: For the cost of a late return, see [Late fees](/guides/late-fees).
      tags: [Loans]
      parameters:
        - $ref: "#/components/parameters/Id"
      responses:
        "200":
          description: The loan.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Loan" }
        "404": { description: No record has this id. }
  /v2/members/{id}:
    get:
      operationId: getMember
      summary: Get a member
      tags: [Members]
      parameters:
        - $ref: "#/components/parameters/Id"
      responses:
        "200":
          description: The member.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Member" }
        "404": { description: No record has this id. }
  /v2/members/{id}/ledger:
    get:
      operationId: listLedger
      summary: List ledger entries
      description: To add them up, see [Migrating to version 2](/guides/migrating).
      tags: [Members]
      parameters:
        - $ref: "#/components/parameters/Id"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/IdAbove"
      responses:
        "200":
          description: A page of entries.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/LedgerPage" }
        "404": { description: No record has this id. }
  /v2/members/{id}/charges:
    post:
      operationId: createCharge
      summary: Charge a member
      description: See [Charges and retries](/guides/retries).
      tags: [Members]
      parameters:
        - $ref: "#/components/parameters/Id"
        - name: Shelfmark-Dedupe-Token
          in: header
          description: Unique to the charge, and the same on every try.
          schema: { type: string }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [amount]
              properties:
                amount: { type: integer, minimum: 1, description: In pence. }
                note: { type: string }
      responses:
        "201":
          description: The charge.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/LedgerEntry" }
        "400": { description: The amount or the note is not valid. }
        "404": { description: No record has this id. }
        "429":
          description: Nothing was stored. Wait, and send it again.
          headers:
            Retry-After: { description: Seconds to wait., schema: { type: integer } }
        "504": { description: The charge may have been stored. Send it again with the same token. }
  /v1/members/{id}:
    get:
      operationId: getMemberV1
      summary: Get a member in version 1
      description: See [Migrating to version 2](/guides/migrating).
      tags: [Version 1]
      parameters:
        - $ref: "#/components/parameters/Id"
      deprecated: true
      responses:
        "200":
          description: The member.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/MemberV1" }
        "404": { description: No record has this id. }
        "410": { description: Version 1 has been switched off. }
components:
  parameters:
    Id: { name: id, in: path, required: true, schema: { type: integer } }
    Limit: { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 100, default: 25 } }
    Cursor:
      { name: cursor, in: query, description: The `nextCursor` of the page before., schema: { type: string } }
    IdAbove:
      { name: idAbove, in: query, description: Starts a listing after this id., schema: { type: integer } }
  schemas:
    Book:
      type: object
      properties:
        id: { type: integer }
        title: { type: string }
        replacementCost: { type: integer, description: In pence. }
    Member:
      type: object
      properties:
        id: { type: integer }
        name: { type: string }
        email: { type: string }
        guardianId:
          { type: integer, description: Only for a child. The member who gets the child's reminders. }
    MemberV1:
      type: object
      properties:
        id: { type: integer }
        name: { type: string }
        email: { type: string }
        owes: { type: number, description: In pounds. }
    Loan:
      type: object
      properties:
        id: { type: integer }
        bookId: { type: integer }
        memberId: { type: integer }
        dueOn: { type: string, format: date }
        returnedOn: { type: string, format: date, nullable: true }
        claimedReturnedOn:
          { type: string, format: date, description: The member says it is back. Send no reminder. }
    LedgerEntry:
      type: object
      properties:
        id: { type: integer }
        memberId: { type: integer }
        kind: { type: string, enum: [charge, payment, waiver, refund, deposit] }
        amount: { type: integer, description: In pence. Always positive. }
        note: { type: string }
        disputedOn:
          { type: string, format: date, description: Only while the entry is contested. It is then not owed. }
    Paging:
      type: object
      properties:
        nextCursor: { type: string, nullable: true }
        capped:
          { type: boolean, description: The listing ended at 500 records. Start another with `idAbove`. }
    BookPage:
      allOf:
        - $ref: "#/components/schemas/Paging"
        - type: object
          properties:
            data: { type: array, items: { $ref: "#/components/schemas/Book" } }
    LoanPage:
      allOf:
        - $ref: "#/components/schemas/Paging"
        - type: object
          properties:
            data: { type: array, items: { $ref: "#/components/schemas/Loan" } }
    LedgerPage:
      allOf:
        - $ref: "#/components/schemas/Paging"
        - type: object
          properties:
            data: { type: array, items: { $ref: "#/components/schemas/LedgerEntry" } }
