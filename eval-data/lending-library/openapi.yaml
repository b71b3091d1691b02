openapi: 3.0.3
info:
  title: Shelfmark API
  version: "1"
  description: Lists take the parameters described in [Searching](/guides/searching).
servers:
  - url: https://api.shelfmark.example/v1
security: []
paths:
  /books:
    get:
      operationId: listBooks
      summary: List books
      tags: [Books]
      parameters:
        - { name: q, in: query, description: Text to look for in every field., schema: { type: string } }
        - { name: _page, in: query, schema: { type: integer, minimum: 1 } }
        - { name: _limit, in: query, schema: { type: integer, default: 10 } }
      responses:
        "200":
          description: The books that match.
          headers:
            X-Total-Count: { description: "With `_page`: how many match in all.", schema: { type: integer } }
          content:
            application/json:
              schema: { type: array, items: { $ref: "#/components/schemas/Book" } }
  /books/{id}:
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
        "404": { description: No book has this id. }
  /members:
    get:
      operationId: listMembers
      summary: List members
      tags: [Members]
      parameters:
        - { name: email, in: query, schema: { type: string } }
      responses:
        "200":
          description: The members that match.
          content:
            application/json:
              schema: { type: array, items: { $ref: "#/components/schemas/Member" } }
    post:
      operationId: createMember
      summary: Create a member
      tags: [Members]
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Member" }
      responses:
        "201":
          description: The member, with its id.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Member" }
  /loans:
    get:
      operationId: listLoans
      summary: List loans
      tags: [Loans]
      parameters:
        - { name: bookId, in: query, schema: { type: integer } }
        - { name: memberId, in: query, schema: { type: integer } }
        - { name: returned, in: query, schema: { type: boolean } }
        - {
            name: dueOn_lte,
            in: query,
            description: Due on or before this day.,
            schema: { type: string, format: date },
          }
        - {
            name: _expand,
            in: query,
            description: May be repeated.,
            schema: { type: string, enum: [book, member] },
          }
      responses:
        "200":
          description: The loans that match.
          content:
            application/json:
              schema: { type: array, items: { $ref: "#/components/schemas/Loan" } }
    post:
      operationId: createLoan
      summary: Create a loan
      description: See [Loans](/guides/loans) for what to check first.
      tags: [Loans]
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Loan" }
      responses:
        "201":
          description: The loan, with its id.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Loan" }
  /loans/{id}:
    patch:
      operationId: updateLoan
      summary: Update a loan
      tags: [Loans]
      parameters:
        - $ref: "#/components/parameters/Id"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                dueOn: { type: string, format: date }
                returned: { type: boolean }
                returnedOn: { type: string, format: date }
      responses:
        "200":
          description: The loan as it now is.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Loan" }
        "404": { description: No loan has this id. }
components:
  parameters:
    Id: { name: id, in: path, required: true, schema: { type: integer } }
  schemas:
    Book:
      type: object
      required: [id, title, author, year]
      properties:
        id: { type: integer }
        title: { type: string }
        author: { type: string }
        year: { type: integer }
    Member:
      type: object
      required: [name, email]
      properties:
        id: { type: integer, readOnly: true }
        name: { type: string }
        email: { type: string, format: email }
    Loan:
      type: object
      required: [bookId, memberId, lentOn, dueOn, returned]
      properties:
        id: { type: integer, readOnly: true }
        bookId: { type: integer }
        memberId: { type: integer }
        lentOn: { type: string, format: date }
        dueOn: { type: string, format: date }
        returned: { type: boolean }
        returnedOn: { type: string, format: date }
