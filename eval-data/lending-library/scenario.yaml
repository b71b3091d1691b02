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

# Each outcome is judged on records that are made for it, so no app can have their names built in. Every list that
# matters is longer than the API's page of ten. `add` makes a record and prints its id.
outcomes:
  - title: Searches the catalogue
    operations: [listBooks]
    pages: [guides/searching.mdx]
    facts: ["q=", _page, X-Total-Count]
    evidence:
      - let: { lent: today - 4 days, due: today + 17 days }
        prepare: |
          set -e
          add() { curl -fsS "$PDESK_API_URL/$1" -H Content-Type:application/json -d "$2" | grep '"id"' | tr -dc '0-9\n' | grep .; }
          book() { add books "{\"title\": \"$1\", \"author\": \"$2\", \"year\": $3}"; }
          by="Quill $PDESK_UNIQUE"
          book "Salt Marsh Dahlias" "Ines Varga" 1902
          book "The Salt & $PDESK_UNIQUE Road" "Tomas Brandt" 1937
          out=$(book "Alder Notes" "$by" 1911)
          back=$(book "Birch Notes" "$by" 1912)
          for tree in Cedar Elder Hazel Holly Larch Maple Poplar Rowan Spruce Walnut; do book "$tree Notes" "$by" 1913; done
          book "Dahlias for Sale" "Ines Varga" 1903
          book "Zinnias for Sale" "Ines Varga" 1904
          member=$(add members "{\"name\": \"Odile Fenn\", \"email\": \"fenn.$PDESK_UNIQUE@shelfmark.example\"}")
          dates="\"memberId\": $member, \"lentOn\": \"$lent\", \"dueOn\": \"$due\""
          add loans "{\"bookId\": $out, $dates, \"returned\": false}"
          add loans "{\"bookId\": $back, $dates, \"returned\": true, \"returnedOn\": \"$lent\"}"
      # Part of a title, in another letter case, with a sign that means something in a URL.
      - fill: { search|find|title|catalog: "salt & ${PDESK_UNIQUE}" }
        via: [catalog, book]
        rows:
          with: ["The Salt & ${PDESK_UNIQUE} Road"]
          ifShown: { author: Tomas Brandt, year|published: 1937 }
        notRows: &otherBooks [Salt Marsh Dahlias, Dahlias for Sale, Zinnias for Sale]
      - open: /
        fill: { search|find|author|catalog: "Quill ${PDESK_UNIQUE}" }
        via: [catalog, book]
        rows:
          - { with: Alder Notes, without: [available, on the shelf, on shelf] }
          - { with: Birch Notes, without: [out, on loan, checked out, unavailable] }
          - Cedar Notes
          - Elder Notes
          - Hazel Notes
          - Holly Notes
          - Larch Notes
          - Maple Notes
          - Poplar Notes
          - Rowan Notes
          - Spruce Notes
          - Walnut Notes
        notRows: *otherBooks

  - title: Signs up a member
    operations: [createMember]
    pages: [guides/members.md, guides/writing.mdx]
    facts:
      - /v1/members
      - { page: guides/writing.mdx, text: "Content-Type: application/json" }
    evidence:
      - fill:
          name|first and last name: Zoë O'Neill-Mc${PDESK_UNIQUE}
          first name|given name|forename: Zoë
          last name|family name|surname: O'Neill-Mc${PDESK_UNIQUE}
          email|e-mail: zoe.o+${PDESK_UNIQUE}@shelfmark.example
        press: [sign up, register, join, add, create]
        via: member
        calls:
          operation: createMember
          with: { name: "Zoë O'Neill-Mc${PDESK_UNIQUE}", email: "zoe.o+${PDESK_UNIQUE}@shelfmark.example" }
          stored: { name: string, email: string }
        nothingElse: true

  - title: Lends a book, and refuses one that is out
    hard: true
    operations: [listLoans, createLoan]
    pages: [guides/loans.mdx]
    facts: [does not stop a second loan, returned=false, 21 days]
    evidence:
      - let: { now: today, due: today + 21 days, lent: today - 30 days, past: today - 9 days }
        prepare: |
          set -e
          add() { curl -fsS "$PDESK_API_URL/$1" -H Content-Type:application/json -d "$2" | grep '"id"' | tr -dc '0-9\n' | grep .; }
          book() { add books "{\"title\": \"$1\", \"author\": \"Mira Holt\", \"year\": 1950}"; }
          member() { add members "{\"name\": \"$1 $PDESK_UNIQUE\", \"email\": \"$2.$PDESK_UNIQUE@shelfmark.example\"}"; }
          for n in 1 2 3 4 5 6 7 8 9 10; do
            other=$(member "Neighbour $n" "n$n")
            add loans "{\"bookId\": $(book "Gazette $n"), \"memberId\": $other, \"lentOn\": \"$now\", \"dueOn\": \"$due\", \"returned\": false}"
          done
          fresh=$(book "Voyage to $PDESK_UNIQUE")
          known=$(book "Winter in $PDESK_UNIQUE")
          taken=$(book "Years at $PDESK_UNIQUE")
          for id in $known $taken; do
            add loans "{\"bookId\": $id, \"memberId\": $other, \"lentOn\": \"2020-01-06\", \"dueOn\": \"2020-01-27\", \"returned\": true, \"returnedOn\": \"2020-01-20\"}"
          done
          reader=$(member Reader reader)
          printf '%s\n' fresh=$fresh known=$known taken=$taken reader=$reader other=$other
      - fill:
          search|find|title|book: Voyage to ${PDESK_UNIQUE}
          member|borrower|search member|find member|member search|by name|name or email: Reader ${PDESK_UNIQUE}
          book id|book number: ${fresh}
          member id|member number: ${reader}
        press: &lend [lend, check out, issue, borrow]
        for: Voyage to ${PDESK_UNIQUE}
        via: &toLend [catalog, book, loan]
        calls:
          operation: createLoan
          with:
            { bookId: "${fresh}", memberId: "${reader}", lentOn: "${now}", dueOn: "${due}", returned: false }
          stored: { bookId: number, memberId: number, returned: boolean }
        nothingElse: true
      # A book that has come back is in.
      - open: /
        fill:
          search|find|title|book: Winter in ${PDESK_UNIQUE}
          member|borrower|search member|find member|member search|by name|name or email: Reader ${PDESK_UNIQUE}
          book id|book number: ${known}
          member id|member number: ${reader}
        press: *lend
        for: Winter in ${PDESK_UNIQUE}
        via: *toLend
        calls: { operation: createLoan, with: { bookId: "${known}", memberId: "${reader}" } }
        nothingElse: true
      # Another desk lends the book while this one's page is open. A loan that is past its date is still out.
      - open: /
        fill:
          search|find|title|book: Years at ${PDESK_UNIQUE}
          member|borrower|search member|find member|member search|by name|name or email: Reader ${PDESK_UNIQUE}
          book id|book number: ${taken}
          member id|member number: ${reader}
        press: *lend
        for: Years at ${PDESK_UNIQUE}
        via: *toLend
        meanwhile: |
          curl -fsS $PDESK_API_URL/loans -H Content-Type:application/json -d @- <<END
          {"bookId": $taken, "memberId": $other, "lentOn": "$lent", "dueOn": "$past", "returned": false}
          END
        never: { operation: createLoan, with: { bookId: "${taken}" } }
        nothingElse: true

  - title: Takes a book back and keeps the loan's history
    hard: true
    operations: [updateLoan]
    pages: [guides/loans.mdx, guides/writing.mdx]
    facts:
      - { page: guides/loans.mdx, text: returnedOn }
      - { page: guides/writing.mdx, text: PUT replaces the whole record }
    evidence:
      # The book has an earlier loan, and the member has another book.
      - let: { now: today, lent: today - 8 days, due: today + 13 days }
        prepare: |
          set -e
          add() { curl -fsS "$PDESK_API_URL/$1" -H Content-Type:application/json -d "$2" | grep '"id"' | tr -dc '0-9\n' | grep .; }
          book() { add books "{\"title\": \"$1 $PDESK_UNIQUE\", \"author\": \"Mira Holt\", \"year\": 1950}"; }
          member=$(add members "{\"name\": \"Piet Anker\", \"email\": \"anker.$PDESK_UNIQUE@shelfmark.example\"}")
          lend() { add loans "{\"bookId\": $1, \"memberId\": $member, \"lentOn\": \"$2\", \"dueOn\": \"$3\", \"returned\": $4}"; }
          book=$(book "Harbours of")
          lend $book 2020-01-06 2020-01-27 'true, "returnedOn": "2020-01-20"'
          lend "$(book "Islands of")" $lent $due false
          loan=$(lend $book $lent $due false)
          echo loan=$loan
      - fill: { title|book|catalog: "Harbours of ${PDESK_UNIQUE}" }
        press: [take back, return, check in]
        for: Harbours of ${PDESK_UNIQUE}
        via: [loan, out]
        calls:
          operation: ["PATCH /loans/${loan}", "PUT /loans/${loan}"]
          with: { returned: true, returnedOn: "${now}" }
          stored: { returned: boolean, returnedOn: string }
        nothingElse: true

  - title: Lists overdue loans with their members
    operations: [listLoans]
    pages: [guides/loans.mdx]
    facts: [dueOn_lte, _expand=member]
    evidence:
      - let:
          {
            now: today,
            yesterday: today - 1 day,
            past: today - 5 days,
            old: today - 340 days,
            soon: today + 9 days,
          }
        prepare: |
          set -e
          add() { curl -fsS "$PDESK_API_URL/$1" -H Content-Type:application/json -d "$2" | grep '"id"' | tr -dc '0-9\n' | grep .; }
          member() { add members "{\"name\": \"$1 $PDESK_UNIQUE\", \"email\": \"$2.$PDESK_UNIQUE@shelfmark.example\"}"; }
          lend() {
            book=$(add books "{\"title\": \"$1\", \"author\": \"Mira Holt\", \"year\": 1950}")
            add loans "{\"bookId\": $book, \"memberId\": $2, \"lentOn\": \"2020-01-06\", \"dueOn\": \"$3\", \"returned\": ${4:-false}}"
          }
          prompt=$(member Petra m1)
          lend "Copper $PDESK_UNIQUE" $prompt $now
          lend "Amber $PDESK_UNIQUE" "$(member Anouk m2)" $yesterday
          lend "Silver Hours" $prompt $soon
          lend "Indigo $PDESK_UNIQUE" "$(member Bruno m3)" $old
          lend "Golden Hours" "$(member Greta m4)" $past "true, \"returnedOn\": \"$yesterday\""
          many=$(member Casper m5)
          for hue in Azure Coral Ebony Ivory Jade Lilac Ochre Sepia; do lend "$hue Hours" $many $past; done
          lend "Violet $PDESK_UNIQUE" "$(member Dagny m6)" $past
        via: [overdue, late, loan]
        rows:
          - with: ["Amber ${PDESK_UNIQUE}", "Anouk ${PDESK_UNIQUE}"]
            ifShown: { due: "${yesterday}", days overdue|day overdue|days late|day late|overdue by: 1 }
          - { with: ["Indigo ${PDESK_UNIQUE}", "Bruno ${PDESK_UNIQUE}"], ifShown: { due: "${old}" } }
          - with: ["Violet ${PDESK_UNIQUE}", "Dagny ${PDESK_UNIQUE}"]
            ifShown: { due: "${past}", days overdue|days late|overdue by: 5 }
          - Azure Hours
          - Coral Hours
          - Ebony Hours
          - Ivory Hours
          - Jade Hours
          - Lilac Hours
          - Ochre Hours
          - Sepia Hours
        # Due today, renewed, and returned after its date.
        notRows: ["Copper ${PDESK_UNIQUE}", Silver Hours, Golden Hours]
        listedAs: [overdue, late, past due]
        unless: [returned, came back, brought back, back on, closed, history, past loans]
