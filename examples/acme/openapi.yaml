openapi: 3.1.0
info: { title: Acme, version: "1" }
servers: [{ url: "https://api.acme.example/v1" }]
paths:
  /orders:
    post:
      operationId: createOrder
      summary: Create an order
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [item_id, quantity]
              properties:
                item_id: { type: string }
                quantity: { type: integer }
      responses:
        "201": { description: "The order, with its id" }
        "400": { description: Why the order was refused }
