import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expectRefusal } from "./support/own-docs.ts";
import { folder, launch, pdesk, serve, until } from "./support/pdesk.ts";
import { attemptsIn, puppet } from "./support/puppet.ts";
import { shopApi, shopApp, shopScenario, writing } from "./support/shop.ts";

const COUNTS = { "Counts the orders": [{ run: "node count.cjs", calls: "listOrders", text: "0 orders" }] };
const EDITS = { "new/orders.md": "# Orders\n\nCount them with GET /v1/orders.\n" };
const urlIn = (prompt) => /http:\/\/127\.0\.0\.1:\d+/.exec(prompt)[0];
/** Builds the app only if the page on orders tells it how. */
const reading = ({ prompt }) =>
  `if curl -fsS ${urlIn(prompt)}/docs/orders | grep -q 'GET /v1/orders'; then\n${writing(shopApp())}fi`;

async function run(scenario, agent, flags, cwd = folder()) {
  const ran = await pdesk(["run", scenario, ...agent.flag, "--out", "out", "--json", ...flags], { cwd });
  return { ...ran, cwd };
}

describe.concurrent("arms", () => {
  test("each differs from the control as declared, and the report says how", async () => {
    await using shop = shopApi();
    await using agent = puppet(reading);
    const arms = ["ship", "llms-hint", "without:orders.md", { name: "after", edits: "new" }, "none"];
    const scenario = shopScenario(shop, COUNTS, { arms, files: EDITS });
    const { code, stderr, json, cwd } = await run(scenario, agent, ["--jobs", "2"]);
    expect(code, stderr).toBe(0);
    const report = json();
    expect(report.arms.map(({ name, passes }) => `${name} ${passes}`)).toEqual([
      ...["html 1", "html+llms 1", "html+mcp 1", "llms-hint 1"],
      ...["without:orders.md 0", "after 1", "none 0"],
    ]);
    const hint = 'is also told "The docs have an index for agents at {url}/llms.txt."';
    expect(
      report.comparisons.map(({ base, differences }) => [base, ...differences.map(({ text }) => text)]),
    ).toEqual([
      ["html", "adds llms"],
      ["html", "adds mcp"],
      ["html", "adds llms", hint],
      ["html", "withholds /docs/orders"],
      ["html", "changes /docs/orders"],
      ["html", "serves no docs"],
    ]);
    expect(report.warnings.join()).toContain("--base html+llms --candidate llms-hint");
    expect(report.withoutDocs).toMatchObject([{ arm: "none", testsDocs: "yes" }]);
    expect(report.arms.at(-1).outcomes).toMatchObject([{ title: "Counts the orders", pass: 0, fail: 1 }]);
    // The only failures are those that the experiment caused, and no page is to blame for them.
    expect(report.pagesToFix).toEqual([]);

    const prompts = new Set(agent.heard.map(({ prompt }) => prompt.replaceAll(urlIn(prompt), "URL")));
    const told = (prompt) =>
      ["URL/llms.txt", "SHOP_URL", "no docs"].filter((words) => prompt.includes(words));
    expect([...prompts].map((prompt) => told(prompt).join()).toSorted()).toEqual([
      "SHOP_URL",
      "SHOP_URL,no docs",
      "URL/llms.txt,SHOP_URL",
    ]);
    expect(shop.closed.toSorted()).toEqual([...shop.accounts.keys()].toSorted());
    expect(shop.closed.length).toBe(7);

    const shown = await pdesk(["report", "out", "--html", "report.html"], { cwd });
    for (const text of [shown.stdout, readFileSync(join(cwd, "report.html"), "utf8")])
      expect(text).toContain("Against html, without:orders.md withholds /docs/orders.");
  });

  test("a task that is passed with no docs is said not to test them, and a pasted key is masked yet works", async () => {
    await using shop = shopApi();
    const pasting = `echo '{"faults":[],"key":"'$SHOP_KEY'"}' > faults.json; echo $SHOP_SECRET`;
    await using agent = puppet(() => writing(shopApp()) + pasting);
    const { json, cwd } = await run(shopScenario(shop, COUNTS), agent, ["--arms", "html,none"]);
    expect(json().withoutDocs).toMatchObject([{ testsDocs: "no", outcomes: [1] }]);
    expect(json().sentences.at(-1)).toBe(
      "On these attempts the task does not test the docs: 1 of 1 attempt passed with no docs, against 1 of 1 attempt passed in html.",
    );
    const secrets = [...shop.accounts.values()].flatMap(({ SHOP_KEY, SHOP_SECRET }) => [
      "-e",
      SHOP_KEY,
      "-e",
      SHOP_SECRET,
    ]);
    expect(Bun.spawnSync(["grep", "-rl", ...secrets, "out"], { cwd })).toMatchObject({ exitCode: 1 });
  });

  test("a trial whose API comes to refuse everyone is undetermined, and none begins while that lasts", async () => {
    await using shop = shopApi();
    await using agent = puppet(({ prompt }) => {
      shop.trouble = 429;
      return `curl -s ${urlIn(prompt)}/v1/orders\n${writing(shopApp())}`;
    });
    const { cwd, code } = await run(shopScenario(shop, COUNTS), agent, ["--arms", "html", "--k", "2"]);
    expect(attemptsIn(cwd)).toMatchObject([
      { status: "undetermined", reason: expect.stringContaining("429") },
      ...Array(3).fill({ status: "void", reason: expect.stringContaining("rate-limited") }),
    ]);
    expect([code, shop.closed.length]).toEqual([3, 1]);
  });

  test("a withheld page is on no surface, and serve hands over the account's variables", async () => {
    await using shop = shopApi();
    const arms = [{ name: "thin", mode: "full", withhold: "keys.md" }];
    await using sandbox = await serve([shopScenario(shop, COUNTS, { arms }), "--arm", "thin"]);
    const read = async (path) => (await sandbox.get(path)).text();
    for (const path of ["/docs/keys", "/docs/keys.md"]) expect((await sandbox.get(path)).status).toBe(404);
    for (const path of ["/docs/orders", "/llms.txt", "/llms-full.txt"]) {
      expect(await read(path)).toContain("Orders");
      expect(await read(path)).not.toMatch(/bearer token|Keys/);
    }
    const [key] = shop.accounts.keys();
    expect(readFileSync(sandbox.variables, "utf8")).toContain(key);
    expect(sandbox.output.stdout + sandbox.output.stderr).not.toContain(key);
  });

  test("teardown runs even if pdesk is killed outright", async () => {
    await using shop = shopApi();
    await using agent = puppet(() => "sleep 50");
    const child = launch(["run", shopScenario(shop, COUNTS), ...agent.flag, "--out", "out"]);
    await until(() => agent.heard.length);
    child.kill("SIGKILL");
    await until(() => shop.closed.length);
    expect(shop.closed).toEqual([...shop.accounts.keys()]);
  });

  test.each([
    [["html", "wide"], 'arms[1] is "wide", which is no arm'],
    [["ship", "html"], "repeats the arm html"],
    [[{ name: "full", mode: "html" }], "already means something"],
    [["without:absent.md"], "absent.md, which is no page"],
    [["without:index.md"], "the home page"],
    [[{ name: "after", edits: "absent" }], "arms[0].edits names absent"],
  ])("arms that cannot be served are refused: %j", async (arms, message) => {
    const scenario = shopScenario({ url: "http://127.0.0.1:1" }, COUNTS, { arms });
    expectRefusal(await pdesk(["run", scenario, "--agent", "cmd:true", "--dry-run"]), message);
  });
});
