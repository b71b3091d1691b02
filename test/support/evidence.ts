import { folder, pdesk } from "./pdesk.ts";
import { asAccount, shopApp, shopScenario, variable } from "./shop.ts";

const LAMP = `Lamp ${variable("PDESK_UNIQUE")}`;
const ORDER = { fill: { "item|product": LAMP }, press: "order" };
const CREATED = { operation: "createOrder", status: 201, with: { item: LAMP } };
export const COUNT = { run: "node count.cjs", calls: "GET /orders", text: "orders" };
const SCRIPT = `
import assert from "node:assert";
import { type Context, pass } from "pdesk";
export default async ({ page, calls, variables }: Context) => {
  assert.equal(await page.title(), "Orders", "The page has no title.");
  const own = calls.filter(({ headers }) => headers.authorization === "Bearer " + variables.SHOP_KEY);
  return pass(\`\${own[0].operation} answered \${own[0].status} to \${variables.SHOP_KEY}.\`);
};`;

export const OUTCOMES = {
  order: [{ ...ORDER, calls: [CREATED, "latestOrder"] }],
  never: [{ ...ORDER, calls: CREATED, never: "cancelOrder" }],
  text: [
    {
      prepare: asAccount(`-d '{"item":"Vase '$PDESK_UNIQUE'"}'`, "/orders"),
      as: "old",
      text: variable("old_item"),
    },
  ],
  webhook: [{ webhook: { path: "/hooks", secret: "SHOP_SECRET", scheme: "github" }, calls: "listOrders" }],
  command: [
    { ...ORDER, command: `${asAccount("", "/orders")} | grep -q "$PDESK_UNIQUE\\",\\"quantity\\":1"` },
  ],
  script: [{ script: "titled.ts" }],
  run: [COUNT],
};

export async function check(shop, outcomes, settings, changes) {
  const scenario = shopScenario(shop, outcomes, { files: { "titled.ts": SCRIPT }, ...changes });
  const run = await pdesk(["check", scenario, folder(shopApp(settings)), "--port", "0", "--json"], {
    env: { ADMIN_TOKEN: "own-admin-7731" },
  });
  const checks = run.stdout ? run.json().checks : [];
  return {
    ...run,
    seen: Object.fromEntries(checks.map(({ name, status, observed }) => [name, `${status}: ${observed}`])),
  };
}
