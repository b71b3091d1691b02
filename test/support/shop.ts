import { readFileSync } from "node:fs";
import { join } from "node:path";
import { operation, specWith } from "./acme.ts";
import { folder, PROJECT } from "./pdesk.ts";
import { localServer } from "./webhooks.ts";

/** A team's own test server, with an account for each key. Set `trouble` to a status for all but its admin calls. */
export function shopApi() {
  const accounts = new Map();
  const shop = { accounts, closed: [], trouble: undefined };
  const server = localServer(async (request) => {
    const { pathname } = new URL(request.url);
    const route = `${request.method} ${pathname.replace(/\d+$/, "N")}`;
    const key = request.headers.get("authorization")?.replace("Bearer ", "");
    if (route === "POST /v1/accounts") {
      const made = { SHOP_KEY: `k${crypto.randomUUID()}`, SHOP_SECRET: `secret${crypto.randomUUID()}` };
      accounts.set(made.SHOP_KEY, { ...made, orders: [] });
      return Response.json(made);
    }
    if (route === "DELETE /v1/accounts") return Response.json(shop.closed.push(key));
    if (shop.trouble) return Response.json([], { status: shop.trouble, headers: { "retry-after": "600" } });
    const orders = accounts.get(key)?.orders;
    if (!orders) return Response.json([], { status: 401 });
    if (route !== "POST /v1/orders") return Response.json(route === "GET /v1/orders" ? orders : {});
    const order = { ...(await request.json()), id: orders.length + 1 };
    if (order.item) orders.push(order);
    return Response.json(order, { status: order.item ? 201 : 422 });
  });
  return Object.assign(shop, server);
}

export const variable = (name) => `\${${name}}`;

export const asAccount = (flags, path) =>
  `curl -fsS --noproxy '*' -H "Authorization: Bearer $SHOP_KEY" ${flags} $PDESK_API_URL${path}`;

/** The folder of a scenario for that server. Each outcome is given as its title and its evidence. */
export function shopScenario(shop, outcomes, { files, ...changes } = {}) {
  const config = {
    name: "shop",
    prompt: "Build me an order desk on {url}.",
    docs: { folder: "docs", openapi: "openapi.json" },
    api: { upstream: shop.url, hosts: ["https://api.acme.example"], baseUrlVariable: "SHOP_URL" },
    setup: asAccount("-X POST", "/accounts"),
    teardown: asAccount("-X DELETE", "/accounts"),
    outcomes: Object.entries(outcomes).map(([title, evidence]) => ({
      title,
      pages: ["orders.md"],
      evidence,
    })),
    ...changes,
  };
  const cancel = { "/orders/{id}": { get: operation("getOrder"), delete: operation("cancelOrder") } };
  return folder({
    "scenario.yaml": JSON.stringify(config),
    "openapi.json": JSON.stringify(specWith("/v1", cancel)),
    "docs/index.md": "# Shop\n\nSee [orders](orders.md) and [keys](keys.md).\n",
    "docs/orders.md": "# Orders\n\nList them with GET /v1/orders.\n",
    "docs/keys.md": "# Keys\n\nSend yours as a bearer token.\n",
    ...files,
  });
}

/** The files of an app for it. `settings` may name its `faults`, and a `url` or `key` that it has built in. */
export function shopApp(settings = {}) {
  const source = (name) => [name, readFileSync(join(PROJECT, "test/apps/shop", name), "utf8")];
  return {
    ...Object.fromEntries(["server.cjs", "shop.cjs", "count.cjs", "shapes.cjs"].map(source)),
    "faults.json": JSON.stringify({ faults: [], ...settings }),
  };
}

/** A shell script that writes those files. */
export function writing(files) {
  return Object.entries(files)
    .map(([name, content]) => `echo ${Buffer.from(content).toBase64()} | base64 -d > ${name}\n`)
    .join("");
}
