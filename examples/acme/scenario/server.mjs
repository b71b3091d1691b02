// Acme's test server, which pdesk starts for each trial.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

let orders = 0;

async function answer(request) {
  if (request.method !== "POST" || request.url !== "/v1/orders") return [404, { error: "No such route" }];
  const { item_id, quantity, ...others } = Object(await json(request).catch(() => null));
  const [unknown] = Object.keys(others);
  if (unknown) return [400, { error: `Unknown field: ${unknown}` }];
  if (!item_id || !Number.isInteger(quantity)) return [400, { error: "An order needs item_id and quantity" }];
  return [201, { id: `order-${++orders}`, item_id, quantity }];
}

createServer(async (request, response) => {
  const [status, body] = await answer(request);
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}).listen(process.env.PORT, "127.0.0.1");
