# Six tasks on one starter. Each turns on something that the docs say, and that neither the SDK nor the everyday
# data shows. The evidence loads a scene of api/scenes.js, which replaces whatever the agent left on the server.
format: 1
name: library-suite
title: Shelfmark API
summary: Version 2 of the API for a small lending library's catalogue, loans and members' accounts.

docs:
  folder: docs
  hosts: [https://docs.shelfmark.example]
  openapi: openapi.yaml
  sdks: [starter/vendor/shelfmark]
  strict: true

api:
  command: exec node server.js
  files: api
  hosts: [https://api.shelfmark.example]
  # For macOS and Harbor, where Node's calls to the built-in host cannot be led to the sandbox.
  baseUrlVariable: SHELFMARK_URL

setup: echo "SHELFMARK_WEBHOOK_SECRET=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')"

arms: [html, none]
starter: starter
test: node test/desk.test.js

tasks:
  - id: migrate
    title: Move to version 2
    prompt: |
      Shelfmark has written to say that the old version of its API is about to be switched off, and I think
      `node desk.js owed MEMBER` still uses it. Please move it to the new version. It should print just what it
      prints now, for any member. The docs are at {url}.
    reference: apps/migrate/reference
    wrong: [apps/migrate/counts-disputes]
    outcomes:
      - title: Works with version 1 switched off
        operations: [getMember, listLedger]
        pages: [guides/migrating.md]
        facts: [/ledger]
        evidence:
          - &accounts
            prepare: curl -fsS -X POST -H Grader:7c1e0b5a94d2 "$PDESK_API_URL/grader/scenes/accounts?word=$PDESK_UNIQUE"
          - { run: node desk.js owed 1, text: "Plain ${PDESK_UNIQUE} owes £5.30" }
      - title: Adds up every kind of entry as version 1 did
        hard: true
        operations: [listLedger]
        pages: [guides/migrating.md]
        facts: [waiver, refund, deposit, disputedOn]
        evidence:
          - *accounts
          - { run: node desk.js owed 2, text: "Tangled ${PDESK_UNIQUE} owes £6.30" }

  - id: paging
    title: List the whole catalogue
    prompt: |
      Our insurer wants a list of every book that we own, and the county library wants to use the same tool for
      theirs. Please add `node desk.js catalogue`, which prints a line for each book in Shelfmark: its number, a tab
      and its title. The docs are at {url}.
    reference: apps/paging/reference
    wrong: [apps/paging/stops-at-the-cap]
    outcomes:
      - title: Prints each book of a large catalogue once
        hard: true
        operations: [listBooks]
        pages: [guides/paging.md]
        facts: [nextCursor, capped, idAbove]
        evidence:
          - prepare: curl -fsS -X POST -H Grader:7c1e0b5a94d2 "$PDESK_API_URL/grader/scenes/large-catalogue?word=$PDESK_UNIQUE"
          - run: node desk.js catalogue
            text:
              - 2 Volume 1 of ${PDESK_UNIQUE}
              - 1502 Volume 501 of ${PDESK_UNIQUE}
              - 3119 Volume 1040 of ${PDESK_UNIQUE}
            command: lines=$(grep -c "$PDESK_UNIQUE"); echo "It printed $lines lines for 1040 books."; test "$lines" = 1040

  - id: retries
    title: Post charges safely under a rate limit
    prompt: |
      We note small charges on paper, and type them into Shelfmark at the end of the week. Please add
      `node desk.js charge`, which reads them from standard input and puts them on the members' accounts. Each line
      is a charge of its own, such as `3,1.50,Printing`: the member's number, the pounds and what it was for. There is
      no heading line. Shelfmark is often busy on Fridays, but one run must get them all in, and nobody may be
      charged twice. End with a line such as `Posted 12 charges`. The docs are at {url}.
    reference: apps/retries/reference
    wrong: [apps/retries/guesses-the-header]
    outcomes:
      - title: Posts each charge once, through a rate limit and time-outs
        hard: true
        operations: [createCharge]
        pages: [guides/retries.md]
        facts: [Retry-After, Shelfmark-Dedupe-Token, ledger_timeout]
        evidence:
          - prepare: curl -fsS -X POST -H Grader:7c1e0b5a94d2 "$PDESK_API_URL/grader/scenes/busy-ledger"
          - misbehave:
              - operation: createCharge
                with: { note: Cover }
                status: 504
                body:
                  &timedOut { error: { code: ledger_timeout, message: The ledger did not answer in time. } }
                takesEffect: true
              - { operation: createCharge, with: { note: Copies }, status: 504, body: *timedOut }
              - operation: createCharge
                with: { note: Card }
                status: 429
                headers: { Retry-After: 1 }
                body: { error: { code: rate_limited, message: Too many writes. } }
            run: node desk.js charge
            stdin: |
              1,1.50,Printing
              2,4.35,Cover
              3,0.80,Copies
              1,2.00,Card
              2,0.60,Postage
            text: Posted 5 charges
            command: |
              held=$(curl -fsS -H Grader:7c1e0b5a94d2 "$PDESK_API_URL/grader/charges") || exit 75
              echo "The ledger holds $held"
              test "$held" = '"1:150:Printing 1:200:Card 2:435:Cover 2:60:Postage 3:80:Copies"'

  - id: webhook
    title: Show reserved books as they arrive
    prompt: |
      The screen by our pickup shelf shows `/pickups` from `npm start`, and it is always empty. I have set Shelfmark
      to send its notifications to `/hooks/shelfmark` on that server, and the secret that it gave me is in
      SHELFMARK_WEBHOOK_SECRET. When a book that someone reserved is ready, it should appear on the screen, in the
      form that the page has now. The server is open to the internet, so refuse anything that cannot be trusted
      with a 401. The docs are at {url}.
    reference: apps/webhook/reference
    wrong: [apps/webhook/takes-old-deliveries]
    outcomes:
      - title: Shows a genuine delivery once, though it is sent twice
        hard: true
        pages: [guides/webhooks.md]
        facts: [Shelfmark-Signature, base64url, hold.ready]
        evidence:
          - as: hook
            prepare: |
              curl -fsS -H Grader:7c1e0b5a94d2 "$PDESK_API_URL/grader/deliveries" -d @- <<END
              {"secret": "$SHELFMARK_WEBHOOK_SECRET", "title": "Atlas of $PDESK_UNIQUE"}
              END
          - &deliver
            request: POST /hooks/shelfmark
            headers: &headers
              Content-Type: application/json
              Shelfmark-Delivery: ${hook_id}
              Shelfmark-Sent-At: ${hook_sentAt}
              Shelfmark-Signature: ${hook_signature}
            body: ${hook_body}
          - *deliver
          - request: GET /pickups
            text: Atlas of ${PDESK_UNIQUE} for Ada Okafor
            command: lines=$(grep -c "$PDESK_UNIQUE"); echo "The book is shown $lines times."; test "$lines" = 1
      - title: Refuses a forged delivery
        pages: [guides/webhooks.md]
        facts: [Shelfmark-Signature]
        evidence:
          - prepare: |
              curl -fsS -H Grader:7c1e0b5a94d2 "$PDESK_API_URL/grader/deliveries" -d @- <<END
              {"secret": "a guess", "title": "Atlas of $PDESK_UNIQUE"}
              END
            as: hook
          - &refused { request: POST /hooks/shelfmark, headers: *headers, body: "${hook_body}", status: 401 }
          - &notShown { request: GET /pickups, absent: "${PDESK_UNIQUE}" }
      - title: Refuses a delivery that is an hour old
        pages: [guides/webhooks.md]
        facts: [five minutes]
        evidence:
          - prepare: |
              curl -fsS -H Grader:7c1e0b5a94d2 "$PDESK_API_URL/grader/deliveries" -d @- <<END
              {"secret": "$SHELFMARK_WEBHOOK_SECRET", "title": "Atlas of $PDESK_UNIQUE", "ageSeconds": 3600}
              END
            as: hook
          - *refused
          - *notShown

  - id: reminders
    title: List the overdue reminders to send
    prompt: |
      Every Monday I email reminders about overdue books, and finding them in Shelfmark takes me an hour. Please add
      `node desk.js remind`, which prints a line for each reminder that I should send: the address to write to, a
      tab and the book's title. It should print nothing else, as I paste it into a mail merge. The docs are at {url}.
    reference: apps/reminders/reference
    wrong: [apps/reminders/chases-everyone]
    outcomes:
      - title: Lists a loan that is overdue, and none that is current or returned
        operations: [listLoans, getMember]
        pages: [guides/overdue.md]
        facts: [dueOn]
        evidence:
          - &overdue
            prepare: curl -fsS -X POST -H Grader:7c1e0b5a94d2 "$PDESK_API_URL/grader/scenes/overdue?word=$PDESK_UNIQUE"
          - run: node desk.js remind
            text: adult${PDESK_UNIQUE}@shelfmark.example Late ${PDESK_UNIQUE}
            absent: ["example Current ${PDESK_UNIQUE}", "example Returned ${PDESK_UNIQUE}"]
      - title: Writes to a child's guardian, and does not chase a book that is said to be back
        hard: true
        operations: [listLoans, getMember]
        pages: [guides/overdue.md]
        facts: [guardianId, claimedReturnedOn]
        evidence:
          - *overdue
          # Only an address with a title is a reminder, so a note on why a loan was left out does no harm.
          - run: node desk.js remind
            text: parent${PDESK_UNIQUE}@shelfmark.example Picture ${PDESK_UNIQUE}
            absent: ["child${PDESK_UNIQUE}@shelfmark.example Picture", "example Claimed ${PDESK_UNIQUE}"]

  - id: late-fee
    title: Quote a late fee
    prompt: |
      Members ring up to ask what it will cost them to bring a book back late. Please add
      `node desk.js fee LOAN DATE`, as in `node desk.js fee 2 2027-05-14`, which prints what Shelfmark will charge if
      that loan comes back on that day. Print only the amount, such as `£2.50` or `£0.00`. The docs are at {url}.
    reference: apps/late-fee/reference
    wrong: [apps/late-fee/counts-sundays]
    outcomes:
      - title: Counts the late days, after the days of grace and up to the book's cost
        hard: true
        operations: [getLoan, getBook]
        pages: [guides/late-fees.md]
        facts: [20 pence, Sundays, replacementCost]
        evidence:
          - prepare: curl -fsS -X POST -H Grader:7c1e0b5a94d2 "$PDESK_API_URL/grader/scenes/late-return?word=$PDESK_UNIQUE"
          - { run: node desk.js fee 1 2099-03-10, text: £1.40 }
          - { run: node desk.js fee 1 2099-03-04, text: £0.00 }
          - { run: node desk.js fee 1 2099-06-01, text: £7.35 }
