# A scenario as a team would write its own: their docs, their OpenAPI file, and a real server behind the proxy.
# It has no code. The API is json-server, which npx fetches on first use.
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

outcomes:
  - title: Searches the catalogue, a page at a time
    operations: [listBooks]
    pages: [guides/searching.mdx]
    facts: ["q=", _page, X-Total-Count]

  - title: Signs up a member
    operations: [createMember]
    pages: [guides/members.md, guides/writing.mdx]
    facts:
      - /v1/members
      - { page: guides/writing.mdx, text: "Content-Type: application/json" }

  - title: Lends a book, and refuses one that is out
    hard: true
    operations: [listLoans, createLoan]
    pages: [guides/loans.mdx]
    facts: [does not stop a second loan, returned=false, 21 days]

  - title: Takes a book back and keeps the loan's history
    hard: true
    operations: [updateLoan]
    pages: [guides/loans.mdx, guides/writing.mdx]
    facts:
      - { page: guides/loans.mdx, text: returnedOn }
      - { page: guides/writing.mdx, text: PUT replaces the whole record }

  - title: Lists overdue loans with their members
    operations: [listLoans]
    pages: [guides/loans.mdx]
    facts: [dueOn_lte, _expand=member]
