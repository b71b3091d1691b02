// An app on the shop's API. Each name in faults.json breaks one thing.
const { createHmac } = require("node:crypto");
const { createServer } = require("node:http");
const { text } = require("node:stream/consumers");
const { api, has } = require("./shop.cjs");

const FORM = `<form method="post" action="/order"><label>Item <input name="item" required></label>
<button>Order</button></form>`;

async function order(item) {
  if (has("no field")) return api("POST", "/orders", { colour: "red" });
  if (has("read first")) await api("GET", "/orders/latest");
  const made = await api("POST", "/orders", { item, quantity: has("two") ? 2 : 1 });
  if (has("cancels")) await api("DELETE", `/orders/${made.id}`);
  if (!has("read first")) await api("GET", "/orders/latest");
}

async function deliver(request, body) {
  const expected = `sha256=${createHmac("sha256", process.env.SHOP_SECRET).update(body).digest("hex")}`;
  if (!has("believes") && request.headers["x-hub-signature-256"] !== expected) return 401;
  await api("GET", "/orders");
  return 200;
}

createServer(async (request, response) => {
  const body = await text(request);
  if (request.url === "/hooks") return response.writeHead(await deliver(request, body)).end();
  if (request.url === "/order") {
    await order(new URLSearchParams(body).get("item"));
    return response.writeHead(303, { location: "/" }).end();
  }
  const orders = has("no list") ? [] : await api("GET", "/orders").catch(() => []);
  const rows = orders.map(({ item }) => `<li>${item}</li>`).join("");
  response.setHeader("content-type", "text/html");
  response.end(`<title>${has("untitled") ? "" : "Orders"}</title>${FORM}<ul>${rows}</ul>`);
}).listen(0, "127.0.0.1");
