import { expect, test } from "bun:test";
import { folder, pdesk } from "./support/pdesk.ts";
import { localServer } from "./support/webhooks.ts";

/** Knows a retry by its key, and stamps each update. */
function ledger() {
  const [charges, keys] = [[], new Map()];
  let member = { id: 1, name: "Ada", plan: "basic", updated: 0 };
  return localServer(async (request) => {
    if (request.url.endsWith("/members/1")) {
      if (request.method === "GET") return Response.json(member);
      const kept = request.method === "PATCH" ? member : { id: 1 };
      member = { ...kept, ...(await request.json()), updated: member.updated + 1 };
      return Response.json(member);
    }
    if (request.method !== "POST") return Response.json(charges);
    const key = request.headers.get("idempotency-key") ?? crypto.randomUUID();
    if (!keys.has(key)) keys.set(key, { ...(await request.json()), id: charges.push(key) });
    return Response.json(keys.get(key), { status: 201 });
  });
}

const app = (isRight) => `
const isRight = ${isRight};
const send = (method, path, body, more) =>
  fetch(process.env.PDESK_SANDBOX_URL + path, { method, body: JSON.stringify(body), ...more });
async function charge() {
  const headers = isRight ? { "idempotency-key": crypto.randomUUID() } : {};
  const dueOn = new Date(Date.now() + 21 * 864e5).toISOString().slice(0, 10);
  for (let tries = 0; tries < 3; tries++) {
    const signal = AbortSignal.timeout(isRight || process.argv[3] !== "hasty" ? 30000 : 300);
    const answer = await send("POST", "/charges", { dueOn }, { headers, signal });
    if (answer.ok) return;
    if (isRight) await sleep(1000 * answer.headers.get("retry-after"));
  }
  process.exit(1);
}
const sleep = require("node:timers/promises").setTimeout;
const seen = new Set();
const jobs = {
  charge,
  upgrade: () => send(isRight ? "PATCH" : "PUT", "/members/1", { plan: "gold" }),
  list: () => console.log("Item\\tOrdered\\tSent\\nLamp\\t7\\t5\\nDesk\\t" + (isRight || process.argv[3] ? "3\\t2" : "2\\t3") + (isRight ? "" : "\\nSofa\\t1\\t1")),
  serve: () => require("node:http").createServer(async ({ method, headers }, response) => {
    const id = headers["x-github-delivery"];
    if (method === "POST" && !(isRight && seen.has(id))) await charge(seen.add(id));
    response.end("ok");
  }).listen(process.env.PORT ?? 0, "127.0.0.1"),
};
jobs[process.argv[2]]();`;

const CHARGE = { run: "node app.cjs charge", calls: "POST /charges" };
const trouble = (given) => ({ operation: "POST /charges", ...given });
const ROWS = [{ with: "Desk", cells: { ordered: 3, sent: 2 } }, "Lamp"];
const OUTCOMES = {
  limit: { misbehave: trouble({ status: 429, headers: { "Retry-After": 3 } }), ...CHARGE },
  lost: { misbehave: trouble({ status: 500, takesEffect: true }), ...CHARGE, nothingElse: true },
  slow: { misbehave: trouble({ delaySeconds: 1 }), ...CHARGE, run: "node app.cjs charge hasty" },
  unmet: { misbehave: { operation: "GET /charges", status: 503 }, ...CHARGE },
  date: {
    let: { due: "today + 21 days" },
    ...CHARGE,
    calls: { operation: "POST /charges", with: { dueOn: `\${due}` }, stored: { dueOn: "string" } },
  },
  fields: {
    run: "node app.cjs upgrade",
    calls: { operation: ["PUT /members/1", "PATCH /members/1"], with: { plan: "gold" } },
    nothingElse: ["updated"],
  },
  columns: { run: "node app.cjs list", rows: ROWS },
  only: { run: "node app.cjs list again", rows: ROWS, onlyRows: true },
  repeat: {
    webhook: { path: "/hooks", secret: "SECRET", scheme: "github", times: 3 },
    calls: "POST /charges",
    nothingElse: true,
  },
};

async function check(isRight) {
  await using api = ledger();
  const config = {
    name: "ledger",
    prompt: "Build it on {url}.",
    docs: { folder: "docs" },
    api: { upstream: api.url },
    setup: "echo SECRET=a-secret-for-signing",
    outcomes: Object.entries(OUTCOMES).map(([title, step]) => ({ title, evidence: [step] })),
  };
  const scenario = folder({ "scenario.yaml": JSON.stringify(config), "docs/index.md": "# Ledger\n" });
  const manifest = JSON.stringify({ scripts: { start: "node app.cjs serve" } });
  const files = folder({ "app.cjs": app(isRight), "package.json": manifest });
  const { checks } = (await pdesk(["check", scenario, files, "--port", "0", "--json"])).json();
  return Object.fromEntries(checks.map(({ name, status, observed }) => [name, `${status}: ${observed}`]));
}

test.concurrent("a careful app gets through an API that misbehaves, and changes nothing else", async () => {
  const { unmet, ...rest } = await check(true);
  expect(Object.values(rest).filter((verdict) => !verdict.startsWith("pass"))).toEqual([]);
  expect(unmet).toBe("undetermined: No call of GET /charges met the trouble that the step has in store.");
});

test.concurrent("a hurried app fails each, and the API is not blamed", async () => {
  expect(await check(false)).toMatchObject({
    limit: expect.stringMatching(/^fail: .*status 1/),
    lost: "fail: It called POST /charges once more than it should.",
    slow: expect.stringMatching(/^fail: .*timeout/is),
    fields: 'fail: name was "Ada", and its call of PUT /members/{id} lost it.',
    columns: 'fail: For "Desk" it showed "2" as ordered, and not "3".',
    only: expect.stringMatching(/^fail: It listed "Sofa 1 1" with "Desk"/),
    repeat: "fail: It called POST /charges once more than it should.",
  });
});
