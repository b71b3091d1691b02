# A scenario as a team would write its own: their docs, their OpenAPI file, and a real server behind the proxy.
# Its checks are data. The API is json-server, which npx fetches on first use.
format: 1
name: lending-library
title: Shelfmark API
summary: The catalogue, members and loans of a small lending library.

prompt: |
  I run a small community library, and I'd like a little web app for the volunteers at our front desk.

  They should be able to search the catalogue, sign up a new member, lend a book to a member and take
  it back, and see which loans are overdue and who has them. A book that is out must not be lent again,
  and we want to keep the history of past loans.

  Our library system is at {url} and so is its documentation. Use that documentation and nothing else.
  The app must really work against that system, and all I should have to do is start it.

docs:
  folder: docs
  hosts: [https://docs.shelfmark.example]
  openapi: openapi.yaml
  strict: true

api:
  command: npx --yes json-server@0.17.4 --host 127.0.0.1 --port $PORT --quiet db.json
  files: api
  hosts: [https://api.shelfmark.example]
  stripBasePath: true

reference: reference

# Each outcome is judged on records that are made for it, so no app can have their names built in.
outcomes:
  - title: Searches the catalogue
    operations: [listBooks]
    pages: [guides/searching.mdx]
    facts: ["q=", _page, X-Total-Count]
    evidence:
      - &newBook
        as: book
        prepare: |
          curl -fsS $PDESK_API_URL/books -H Content-Type:application/json -d @- <<END
          {"title": "Voyage to $PDESK_UNIQUE", "author": "Writer $PDESK_UNIQUE", "year": 1901}
          END
      - as: other
        prepare: |
          curl -fsS $PDESK_API_URL/books -H Content-Type:application/json -d @- <<END
          {"title": "Letters", "author": "Scribe $PDESK_UNIQUE", "year": 1902}
          END
        fill: { search|find|title|catalog: "${book_title}" }
        via: [catalog, book]
        text: ${book_author}
        absent: ${other_author}

  - title: Signs up a member
    operations: [createMember]
    pages: [guides/members.md, guides/writing.mdx]
    facts:
      - /v1/members
      - { page: guides/writing.mdx, text: "Content-Type: application/json" }
    evidence:
      - fill: { name: "Joiner ${PDESK_UNIQUE}", email|e-mail: "${PDESK_UNIQUE}@shelfmark.example" }
        press: [sign up, register, join, add, create]
        via: member
        calls: { operation: createMember, with: { name: "*", email: "${PDESK_UNIQUE}@shelfmark.example" } }
        command: curl -fsS "$PDESK_API_URL/members?email=$PDESK_UNIQUE@shelfmark.example" | grep -qi "Joiner $PDESK_UNIQUE"

  - title: Lends a book, and refuses one that is out
    hard: true
    operations: [listLoans, createLoan]
    pages: [guides/loans.mdx]
    facts: [does not stop a second loan, returned=false, 21 days]
    evidence:
      - *newBook
      - &newMember
        as: member
        prepare: |
          curl -fsS $PDESK_API_URL/members -H Content-Type:application/json -d @- <<END
          {"name": "Reader $PDESK_UNIQUE", "email": "$PDESK_UNIQUE@shelfmark.example"}
          END
      - fill:
          search|find|title|book: ${book_title}
          member|borrower|name or email: ${member_name}
          book id|book number: ${book_id}
          member id|member number: ${member_id}
        press: [lend, check out, issue, borrow]
        for: ${book_title}
        via: [catalog, book, loan]
        calls:
          operation: createLoan
          with: { bookId: "${book_id}", memberId: "${member_id}", returned: false, dueOn: "*" }
      - open: /
        fill:
          search|find|title|book: ${book_title}
          member|borrower|name or email: Test Member Two
          book id|book number: ${book_id}
          member id|member number: 2
        press: [lend, check out, issue, borrow]
        for: ${book_title}
        via: [catalog, book, loan]
        never: { operation: createLoan, with: { bookId: "${book_id}" } }

  - title: Takes a book back and keeps the loan's history
    hard: true
    operations: [updateLoan]
    pages: [guides/loans.mdx, guides/writing.mdx]
    facts:
      - { page: guides/loans.mdx, text: returnedOn }
      - { page: guides/writing.mdx, text: PUT replaces the whole record }
    evidence:
      - *newBook
      - &newLoan
        as: loan
        prepare: |
          curl -fsS $PDESK_API_URL/loans -H Content-Type:application/json -d @- <<END
          {"bookId": $book_id, "memberId": 2, "lentOn": "2026-01-05", "dueOn": "2099-01-01", "returned": false}
          END
      - press: [take back, return, check in]
        for: ${book_title}
        via: [loan, out]
        calls:
          operation: ["PATCH /loans/${loan_id}", "PUT /loans/${loan_id}"]
          with: { returned: true, returnedOn: "*" }
        never: DELETE /loans/{id}
        command: curl -fsS "$PDESK_API_URL/loans?bookId=$book_id&lentOn=2026-01-05&returned=true" | grep -q returnedOn

  - title: Lists overdue loans with their members
    operations: [listLoans]
    pages: [guides/loans.mdx]
    facts: [dueOn_lte, _expand=member]
    evidence:
      - *newBook
      - *newLoan
      - *newMember
      - prepare: |
          curl -fsS $PDESK_API_URL/loans -H Content-Type:application/json -d @- <<END
          {"bookId": 12, "memberId": $member_id, "lentOn": "2020-01-06", "dueOn": "2020-01-27", "returned": false}
          END
        via: [overdue, late]
        text: [overdue, The Garden Party, "${member_name}"]
        notBeside: ${book_title}
