import { describe, expect, test } from "bun:test";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { programs } from "./support/agents.ts";
import { expectRefusal } from "./support/own-docs.ts";
import { CONFINES, folder, pdesk } from "./support/pdesk.ts";
import { shopApi, shopScenario, variable, writing } from "./support/shop.ts";

const NO_BROWSER = { PDESK_BROWSER: "/no/such/browser" };
const LAMPS = ["Cheap lamp", "Dear lamp"];

const PROGRAM = `
const fs = require("fs");
const lamps = [{ name: "Cheap lamp", price: 5 }, { name: "Dear lamp", price: 90 }];
const tasks = {
  list: () => lamps.forEach(({ name }) => console.log(name)),
  unsorted() {
    lamps.forEach(({ name }) => console.error(name));
    lamps.reverse().forEach(({ name }) => console.log(name));
  },
  json: () => console.log(JSON.stringify({ hits: lamps })),
  save: () => fs.writeFileSync("out.json", "\\ufeff" + JSON.stringify(lamps)),
  shout: () => console.log(fs.readFileSync(0, "utf8").toUpperCase().replace("A", "4")),
  refuse() {
    console.error("No such lamp");
    process.exit(2);
  },
  crash: () => ({ client: {} }).client.waitForTask(),
  caught: () => Promise.resolve({}).then((client) => client.waitForTask()).catch(console.error),
  hang: () => setInterval(() => {}, 1000),
};
tasks[process.argv[2]]();`;

const SERVER = `
const { SHOP_URL, SHOP_KEY } = process.env;
const headers = { authorization: "Bearer " + SHOP_KEY };
require("http").createServer(async (request, answer) => {
  let body = "";
  for await (const chunk of request) body += chunk;
  const send = (status, value) => answer.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(value));
  if (request.url === "/later") return send(202, {}), setTimeout(() => fetch(SHOP_URL + "/v1/orders", { headers }), 200);
  if (request.url === "/broken") return console.error(new TypeError("client.waitForTask is not a function")), send(500, "Oops");
  if (request.url === "/silent") return;
  if (request.headers["x-user"] !== "ann") return send(401, { error: "Who?" });
  if (request.method === "GET") return send(200, { path: request.url });
  send(201, await (await fetch(SHOP_URL + "/v1/orders", { method: "POST", headers, body })).json());
}).listen(3000);`;

const HIDDEN = {
  "hidden/test/total.test.js": `const { test } = require("node:test");
const assert = require("node:assert");
const { total } = require("../total.js");
test("adds up", () => {
  assert.ok(total([3, 4, 1000]) === 1007);
});`,
  "hidden/test/plain.js": `const secretPrices = [31, 41];
if (require("../total.js").total(secretPrices) !== 72) throw new Error("The total is wrong");`,
};
const TESTS = { hidden: "hidden", run: "node --test test/total.test.js" };

/** Checks an app with no browser on the machine. Each outcome is one step, or a list of them. */
async function check(outcomes, app, files) {
  await using shop = shopApi();
  const steps = Object.entries(outcomes).map(([title, evidence]) => [title, [evidence].flat()]);
  const scenario = shopScenario(shop, Object.fromEntries(steps), { files });
  const at = typeof app === "string" ? app : folder(app);
  const run = await pdesk(["check", scenario, at, "--port", "0", "--json"], { env: NO_BROWSER });
  const checks = run.stdout ? run.json().checks : [];
  return {
    ...run,
    seen: Object.fromEntries(checks.map(({ name, status, observed }) => [name, `${status}: ${observed}`])),
  };
}

describe.concurrent("a program", () => {
  test("passes by its status, order, JSON, files and input, and hands its output to commands and scripts", async () => {
    const script = `export default ({ output }) => ({ status: "pass", observed: JSON.stringify(output) });`;
    const { code, seen, stderr } = await check(
      {
        order: { run: "node shop.js list", exit: 0, inOrder: LAMPS },
        json: { run: "node shop.js json", json: { hits: [{ price: 5 }, "..."] } },
        file: [{ run: "node shop.js save" }, { file: "out.json", json: ["*", { name: "Dear lamp" }] }],
        stdin: { run: "node shop.js shout", stdin: `a ${variable("PDESK_UNIQUE")}`, text: "4 " },
        command: [
          { run: "node shop.js refuse", exit: "nonzero", text: "no such lamp" },
          { command: 'test "$PDESK_STATUS" = 2 && grep -q "No such" "$PDESK_STDERR_FILE"' },
          { run: "node shop.js list", command: "grep -q 'Dear lamp'" },
        ],
        script: { run: "node shop.js refuse", exit: [1, 2], script: "shows.ts" },
      },
      { "shop.js": PROGRAM, "src/index.js": "" },
      { "shows.ts": script },
    );
    expect(code, stderr + JSON.stringify(seen)).toBe(0);
    expect(seen.order).toEndWith('It showed "Cheap lamp", "Dear lamp" in that order.');
    expect(seen.script).toEndWith(
      '{"text":"","stderr":"No such lamp\\n","status":2,"headers":{},"isCut":false}',
    );
  });

  test("that fails is told what was expected and what was seen, with its own error", async () => {
    const { seen } = await check(
      {
        order: { run: "node shop.js unsorted", inOrder: LAMPS },
        exit: { run: "node shop.js list", exit: 2 },
        json: { run: "node shop.js json", json: { hits: [{ price: 90 }, "..."] } },
        prose: { run: "node shop.js list", json: [] },
        unwritten: { run: "node shop.js list", file: "new.json" },
        shipped: { run: "true", file: "out.json" },
        link: { run: "ln -s /etc/passwd users", file: "users", text: "root" },
        crash: { run: "node shop.js crash" },
        caught: { run: "node shop.js caught", text: "lamp" },
      },
      { "shop.js": PROGRAM, "out.json": "[]" },
    );
    expect(seen).toEqual({
      order: 'fail: It did not show "Dear lamp" after "Cheap lamp". It printed "Dear lamp | Cheap lamp".',
      exit: "fail: `node shop.js list` ended with status 0, and not 2. It printed: Cheap lamp | Dear lamp",
      json: "fail: In its JSON, hits[0].price is 5, and not 90.",
      prose: 'fail: It gave no JSON. It printed "Cheap lamp | Dear lamp".',
      unwritten: 'fail: It wrote no file new.json. It printed "Cheap lamp | Dear lamp".',
      shipped: "fail: It left out.json as it came with the app. It printed nothing.",
      link: "fail: users is reached by a link that leaves the workspace.",
      crash: expect.stringMatching(
        /^fail: .* status 1\. It printed: TypeError: .*waitForTask is not a function$/,
      ),
      caught: 'fail: It never showed "lamp". It reported: TypeError: client.waitForTask is not a function',
    });
  });

  test("that hangs or is missing fails, and what cannot be decided is undetermined", async () => {
    const flood = "echo first; head -c 20000000 /dev/zero | tr '\\0' x; echo last";
    const { seen } = await check(
      {
        hang: { run: "node shop.js hang", timeoutSeconds: 1 },
        endless: { run: "yes", timeoutSeconds: 1 },
        noFile: { run: "node absent.js", exit: 1 },
        noProgram: { run: "./shop", exit: "nonzero" },
        noTool: { run: "node shop.js json | no-such-tool | cat", text: "lamp" },
        early: { run: flood, text: "first" },
        late: { run: flood, text: "last" },
        unwanted: { run: flood, absent: "first" },
        unread: { run: flood, absent: "last" },
      },
      { "shop.js": PROGRAM },
    );
    expect(seen).toEqual({
      hang: "fail: `node shop.js hang` did not end within 1 s.",
      endless: expect.stringMatching(/^fail: `yes` did not end within 1 s/),
      noFile: expect.stringMatching(/^fail: .*Cannot find module '\.\/absent\.js'/),
      noProgram: expect.stringMatching(/^fail: .* status 127, and not nonzero/),
      noTool: expect.stringMatching(/^undetermined: .* needs no-such-tool/),
      early: expect.stringMatching(/^pass/),
      late: expect.stringMatching(/^undetermined: .*limit of 16 MiB/),
      unwanted: expect.stringMatching(/^fail: It showed "first"/),
      unread: expect.stringMatching(/^undetermined: .*limit of 16 MiB/),
    });
  });
});

describe.concurrent("hidden tests", () => {
  const WRONG = { "total.js": "exports.total = () => 0;" };

  test("pass a right app, and are gone for the next step", async () => {
    const app = { "total.js": "exports.total = (all) => all.reduce((a, b) => a + b);" };
    const { code, seen } = await check({ tests: [TESTS, { run: "test ! -e test" }] }, app, HIDDEN);
    expect(code, seen.tests).toBe(0);
  });

  test.if(Bun.which("python3") !== null)("whose runner is not installed are undetermined", async () => {
    const { seen } = await check({ tests: { hidden: "hidden", run: "python3 -m no_runner" } }, WRONG, HIDDEN);
    expect(seen.tests).toMatch(/^undetermined: .* needs no_runner/);
  });

  test("replace the app's files of the same name, and are not written through its links", async () => {
    const linked = folder({ ...WRONG, "kept/total.test.js": "" });
    symlinkSync("kept", join(linked, "test"));
    const untouched = { hidden: "hidden", run: "test ! -s kept/total.test.js" };
    const [own, link] = await Promise.all([
      check({ tests: TESTS }, { ...WRONG, "test/total.test.js": "" }, HIDDEN),
      check({ tests: TESTS, untouched }, linked, HIDDEN),
    ]);
    expect([own.seen.tests, link.seen.tests, link.seen.untouched]).toEqual([
      expect.stringMatching(/^fail: .*adds up/),
      expect.stringMatching(/^fail: .*adds up/),
      expect.stringMatching(/^pass/),
    ]);
  });

  test.if(CONFINES)("reach the agent only as the message of their failure", async () => {
    await using shop = shopApi();
    const outcomes = {
      runner: [TESTS],
      plain: [{ hidden: "hidden", run: "node test/plain.js" }],
      echoed: [{ hidden: "hidden", run: "cat test/plain.js", text: "passed" }],
      last: [{ hidden: "hidden", run: "cat test/plain.js; false" }],
    };
    const scenario = shopScenario(shop, outcomes, { files: HIDDEN });
    const script = `#!/bin/sh\ncat; cat ${scenario}/hidden/test/* test/*\n${writing(WRONG)}`;
    const [agent, out] = [`cmd:${programs({ "agent.sh": script })}/agent.sh`, folder()];
    const flags = ["--agent", agent, "--arms", "html", "--repairs", "1", "--out", out];
    const { stderr } = await pdesk(["run", scenario, ...flags], { env: NO_BROWSER });
    const heard = readFileSync(join(out, "trials/html-1.trial/transcript/2/stdout.txt"), "utf8");
    expect(heard, stderr).toContain("adds up");
    expect(heard).toContain("Error: The total is wrong");
    expect(heard).not.toMatch(/1007|secretPrices/);
  });
});

test.concurrent("a back end is graded by requests, with no browser", async () => {
  const [headers, item] = [{ "x-user": "ann" }, `Lamp ${variable("PDESK_UNIQUE")}`];
  const { seen } = await check(
    {
      orders: [
        {
          request: "POST /orders",
          headers,
          body: { item },
          status: 201,
          calls: "createOrder",
          keep: "order",
        },
        { json: { id: variable("order_id"), item } },
        { request: `get /orders/${variable("order_id")}`, headers, json: { path: "/orders/1" } },
      ],
      refuses: { request: "GET /orders", status: "4xx", text: "who" },
      later: { request: "POST /later", calls: "listOrders" },
      forbidden: { request: "POST /later", never: "listOrders" },
      broken: { request: "GET /broken" },
      silent: { request: "GET /silent", timeoutSeconds: 1 },
    },
    { "server.js": SERVER },
  );
  expect(seen).toEqual({
    orders: expect.stringMatching(
      /^pass: POST \/orders got 201\. It called createOrder\..* GET \/orders\/1 got 200/,
    ),
    refuses: 'pass: GET /orders got 401. It showed "who".',
    later: "pass: POST /later got 202. It called listOrders.",
    forbidden: expect.stringMatching(/^fail: It called listOrders/),
    broken:
      'fail: GET /broken got 500, and not 2xx. It answered ""Oops"". Its server reported: TypeError: client.waitForTask is not a function',
    silent: "fail: GET /silent got no whole answer within 1 s.",
  });
});

test.concurrent.each([
  [{ text: "a", exit: 1 }, "has no run beside it"],
  [{ run: "a", request: "GET /" }, "cannot stand beside run"],
  [{ request: "/orders" }, "is not a verb and a path"],
  [{ request: "GET /", body: "a" }, "cannot be sent with a GET"],
  [{ open: "/", json: [] }, "has no output to read"],
  [{ run: "a", file: "../a" }, "leads out of the app's folder"],
  [{ run: "a", hidden: "absent" }, "there is no such folder"],
  [{ run: "a", hidden: "." }, "holds the scenario itself"],
  [{ run: "a", hidden: "docs" }, "among the files that the agent is given"],
])("the step %j is refused", async (step, message) => {
  expectRefusal(await check({ one: step }, {}), "outcomes[0].evidence", message);
});
