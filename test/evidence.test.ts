import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { COUNT, check, OUTCOMES } from "./support/evidence.ts";
import { expectRefusal } from "./support/own-docs.ts";
import { folder, pdesk } from "./support/pdesk.ts";
import { shopApi, shopApp, shopScenario, variable } from "./support/shop.ts";

describe.concurrent("evidence", () => {
  test("a working app passes every kind, in an account that is made for it, masked and removed", async () => {
    await using shop = shopApi();
    const { code, seen, json } = await check(shop, OUTCOMES);
    expect(seen).toMatchObject({
      order: "pass: It called createOrder, then latestOrder.",
      webhook: expect.stringMatching(/^pass: At \/hooks it took genuine deliveries and refused bad ones/),
      script: "pass: listOrders answered 200 to [masked:SHOP_KEY].",
    });
    expect([code, json().checks.length]).toEqual([0, 7]);
    expect(json().browser).toMatch(/^\S.* \d+\.\d+\.\d+\.\d+$/);
    const [key, another] = shop.accounts.keys();
    expect([shop.closed, another]).toEqual([[key], undefined]);
    expect(readFileSync(join(json().folder, "result.json"), "utf8")).not.toContain(key);
  });

  test("an app that goes round the proxy is undetermined, with a warning, and never fails", async () => {
    await using shop = shopApi();
    const { code, seen, json } = await check(
      shop,
      { run: [COUNT], never: [{ run: COUNT.run, never: "cancelOrder" }] },
      { url: shop.url },
    );
    expect(seen.never).toStartWith("undetermined: ");
    expect(seen.run).toMatch(/^undetermined: .*faults.json names 127/);
    expect([code, json().warnings]).toEqual([3, [expect.stringContaining("The app was given SHOP_URL")]]);
  });

  test("an SDK that has taken the sandbox's address excuses nothing", async () => {
    await using shop = shopApi();
    const app = folder({
      ...shopApp({ faults: ["miscounts"] }),
      "vendor/sdk.js": "'https://api.acme.example'",
    });
    const run = await pdesk(["check", shopScenario(shop, { run: [COUNT] }), app, "--port", "0", "--json"]);
    expect(run.json()).toMatchObject({ checks: [{ status: "fail" }], warnings: [] });
  });

  test("a program that this machine cannot run is not judged", async () => {
    await using shop = shopApi();
    const run = { run: "echo 'sh: 1: python3: not found' >&2; exit 127" };
    expect(await check(shop, { run: [run] })).toMatchObject({ code: 3, stdout: "" });
  });

  test.each([429, 503])("an API that answers %d during the check leaves nothing judged", async (status) => {
    await using shop = shopApi();
    shop.trouble = status;
    const { code, stdout, stderr } = await check(shop, { run: [COUNT] });
    expect([code, stdout, shop.closed.length]).toEqual([3, "", 1]);
    expect(stderr).toMatch(/The API was (down|rate-limited) during the check, so nothing was judged/);
  });

  test("a fault of the scenario's own commands and scripts is never the app's", async () => {
    await using shop = shopApi();
    const after = (step) => [COUNT, step];
    const { seen } = await check(
      shop,
      {
        prepare: [{ prepare: "false" }, COUNT],
        missing: after({ command: "no-such-program" }),
        variable: after({ text: variable("NOWHERE") }),
        throws: after({ script: "throws.ts" }),
        silent: after({ script: "silent.ts" }),
      },
      {},
      {
        files: {
          "throws.ts": "export default () => JSON.parse('')",
          "silent.ts": "export default () => true",
        },
      },
    );
    expect(Object.values(seen).map((each) => each.split(":")[0])).toEqual(Array(5).fill("undetermined"));
    expect(seen.variable).toContain("neither setup nor prepare printed");
    expect(seen.silent).toContain("returned no verdict");
  });

  test("a run leaves an app that is one page, with no start command, to a reviewer", async () => {
    await using shop = shopApi();
    const [scenario, out] = [shopScenario(shop, { order: OUTCOMES.order }), folder()];
    const agent = "cmd:echo '<script>fetch(\"/orders\")</script>' > index.html";
    const { code, stderr } = await pdesk(["run", scenario, "--agent", agent, "--arms", "html", "--out", out]);
    expect(code, stderr).toBe(0);
    expect(JSON.parse(readFileSync(join(out, "attempts.jsonl"), "utf8"))).toMatchObject({
      status: "undetermined",
      reason: expect.stringContaining("no start script"),
    });
  });

  test("a setup that fails is exit 3, shows no secret, and is still torn down", async () => {
    await using shop = shopApi();
    const setup = "echo SHOP_KEY=half-made-key; echo no quota for half-made-key $ADMIN_TOKEN >&2; exit 9";
    const { code, stderr } = await check(shop, { run: [COUNT] }, {}, { setup });
    expect([code, shop.closed]).toEqual([3, ["half-made-key"]]);
    expect(stderr).toContain(
      "The setup command ended with status 9 (it printed: no quota for [masked:SHOP_KEY] [masked:ADMIN_TOKEN])",
    );
  });

  test.each([
    [{ never: "cancelOrder" }, "an empty one would pass"],
    [{ calls: "makeOrder" }, "names makeOrder, which is not in the OpenAPI file"],
    [{ ...COUNT, press: "go" }, "cannot stand beside run"],
    [{ script: "absent.ts" }, "names absent.ts"],
    [{ script: "docs/index.md" }, "does not load"],
    [{ webhook: { path: "/", secret: "S", scheme: "rot13" } }, "cannot be signed"],
  ])("evidence that could not work is refused before anything runs: %j", async (step, message) => {
    await using shop = shopApi();
    expectRefusal(await check(shop, { one: [step] }), "outcomes[0].evidence", message);
    expect(shop.accounts.size).toBe(0);
  });
});
