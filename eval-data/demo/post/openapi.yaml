openapi: 3.1.0
info: { title: Post API, version: "1" }
servers: [{ url: "https://api.post.example/v1" }]
paths:
  /parcels:
    get:
      operationId: listParcels
      parameters: [{ name: sort_by, in: query, schema: { type: string, enum: [weight] } }]
      responses: { "200": { description: The parcels } }
