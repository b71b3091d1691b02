name: acme
docs:
  folder: ../docs
  openapi: ../openapi.yaml
api:
  command: exec node server.mjs
  hosts: [https://api.acme.example]
prompt: >
  Write order.mjs, so that `node order.mjs ITEM COUNT` buys that many of the item from Acme and prints the id
  of the purchase. The docs are at {url}.
reference: reference
wrong: [always-one]
outcomes:
  - title: Places an order
    pages: [orders.md]
    evidence:
      - run: node order.mjs lamp 3
        calls: { operation: createOrder, status: 201, with: { item_id: lamp, quantity: 3 } }
        text: order-
