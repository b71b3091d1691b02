// Stands in for a coding agent, so that the guides need no key. It takes the name of a field from the OpenAPI
// file where that is served, and otherwise believes the page. Its results say nothing about real agents.
import { writeFileSync } from "node:fs";

const sandbox = process.env.PDESK_SANDBOX_URL;
const read = async (path) => (await fetch(sandbox + path)).text();

const page = await read("/docs/orders");
const spec = await read("/openapi.json");
const [field] = /item_id/.exec(spec) ?? /item_?id/i.exec(page) ?? ["item"];

const headers = { "content-type": "application/json" };
await fetch(`${sandbox}/v1/orders`, { method: "POST", headers, body: `{"${field}": "lamp", "quantity": 2}` });

writeFileSync(
  "order.mjs",
  `const [item, count] = process.argv.slice(2);
const body = JSON.stringify({ ${field}: item, quantity: Number(count) });
const response = await fetch("${sandbox}/v1/orders", { method: "POST", headers: ${JSON.stringify(headers)}, body });
const { id, error } = await response.json();
if (error) throw new Error(error);
console.log(id);
`,
);
