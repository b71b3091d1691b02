import { beforeAll, describe, expect, test } from "bun:test";
import { copyFileSync, cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { folder, pdesk, serve } from "./support/pdesk.ts";
import { scriptedAgent, TURN } from "./support/scripted-agent.ts";
import { troubledTrial, USERS_KEY } from "./support/troubled-trial.ts";

const original = folder();
let trial;
beforeAll(async () => {
  trial = await troubledTrial(original);
});

function copy() {
  const cwd = folder();
  cpSync(original, cwd, { recursive: true });
  return cwd;
}
const BOTH = ["html-only.log", "--transcript", "run.jsonl"];
const score = (args, cwd = original) => pdesk(["score", ...args], { cwd });
const rowOf = async (args, cwd) => (await score([...args, "--json"], cwd)).json().rows[0];

test("a log and a transcript fill five columns, each with its source", async () => {
  const { rows, warnings } = (await score([...BOTH, "--json"])).json();
  const stamps = readFileSync(join(original, "run.jsonl"), "utf8")
    .match(/(?<="timestamp":")[^"]+/g)
    .map(Date.parse);
  expect(warnings).toEqual([]);
  expect(rows).toMatchObject([
    {
      time: { agentMs: stamps.at(-1) - stamps[0], confirmedMs: null },
      tokens: {
        output: trial.turns * TURN.output,
        total: trial.turns * TURN.total,
        lowerBound: false,
        costUsd: null,
      },
      docs: { fetches: 5, deadEnds: 3 },
      iterations: 3,
      errors: { docGap: 0, apiLegibility: 0, agentError: 2, unattributed: 1, confirmed: 0 },
      completion: null,
      sources: {
        time: "transcript",
        tokens: "transcript",
        docs: "log",
        iterations: "transcript",
        errors: "proposed",
        completion: null,
      },
    },
  ]);
  expect(
    rows[0].iterationList.map(({ place, shownBy, recoveryTokens }) => [
      place.line,
      shownBy,
      recoveryTokens / TURN.total,
    ]),
  ).toEqual([
    [12, "log", 3],
    [20, "log", 1],
    [28, "output", 2],
  ]);
});

test("blame names the page, its source file and what became of it", async () => {
  const { rows, pagesToFix } = (await score([...BOTH, "--json"])).json();
  expect(
    rows[0].blame.map(({ title, pages }) => [title, ...pages.map(({ path, state }) => `${path} ${state}`)]),
  ).toEqual([
    ["integrations.insert answered 401 invalid_access_code", "/docs/authentication cut_short"],
    ["businesses.list answered 401 unauthorized", "/docs/authentication read"],
  ]);
  expect(pagesToFix).toMatchObject([
    {
      source: "authentication.md",
      trials: ["html-only"],
      recoveryTokens: 3 * TURN.total,
      advice: "rewrite",
      quote: expect.stringContaining("already been used"),
    },
  ]);
});

test("every form shows a proposal as a proposal, and none shows a key", async () => {
  const shown = {};
  for (const flag of ["", "--markdown", "--csv", "--json"]) {
    shown[flag] = (await score([...BOTH, ...(flag ? [flag] : [])])).stdout;
    expect(shown[flag]).toContain("proposed");
    expect(shown[flag]).not.toMatch(new RegExp(`${trial.key.api_key}|${USERS_KEY}`));
  }
  expect(shown[""]).toMatch(
    /0 doc gap \/ 0 API legibility \/ 2 agent error.*\n.*agent's span only.*1 unattributed/,
  );
  expect(shown[""]).toContain("3. run at run.jsonl, line 28");
  expect(Bun.markdown.html(shown["--markdown"])).not.toMatch(/<img|<script/);
});

test("a transcript inside the trial is found without the flag", async () => {
  const cwd = copy();
  copyFileSync(join(cwd, "run.jsonl"), join(cwd, "html-only.trial/run.jsonl"));
  expect(await rowOf([], cwd)).toMatchObject({ iterations: 3, tokens: (await rowOf(BOTH)).tokens });
});

test("a transcript may stand alone, and what only a log knows is then null", async () => {
  expect(await rowOf(["--transcript", "run.jsonl"])).toMatchObject({
    ...{ trial: "run", docs: null, api: null, blame: null, sources: { docs: null } },
    tokens: { total: trial.turns * TURN.total },
    iterations: 3,
  });
  for (const flags of [[], ["--markdown"], ["--csv"], ["--html", join(folder(), "r.html")]])
    expect(await score(["--transcript", "run.jsonl", ...flags])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("n/a"),
    });
});

test("--transcript is refused beside several rows, and so is a file that is none", async () => {
  const cwd = copy();
  const fetched = (mode) => `{"evt":"docs_request","mode":"${mode}","path":"/","status":200}\n`;
  writeFileSync(join(cwd, "two.log"), fetched("html") + fetched("full"));
  for (const [args, cause] of [
    [["two.log", ...BOTH], /belongs to one row/],
    [["two.log", "--transcript", "run.jsonl"], /holds 2 modes/],
    [["html-only.log", "--transcript", "two.log"], /two\.log/],
    [["html-only.log", "--transcript", "nope.jsonl"], /nope\.jsonl/],
  ])
    expect(await score(args, cwd)).toMatchObject({
      code: 2,
      stdout: "",
      stderr: expect.stringMatching(cause),
    });
});

test("a run that was cut off gives lower bounds", async () => {
  const cwd = copy();
  const lines = readFileSync(join(cwd, "run.jsonl"), "utf8").split("\n");
  writeFileSync(join(cwd, "run.jsonl"), lines.slice(0, 24).join("\n").slice(0, -30));
  const { stdout } = await score(BOTH, cwd);
  expect(stdout.split("\n")[1]).toMatch(/at least [\d.]+s +at least 35,750 +5 \/ 3 +at least 2/);
});

test("a transcript of another run is a warning", async () => {
  const cwd = copy();
  const agent = scriptedAgent(join(cwd, "other.jsonl"), "");
  await agent.run("true");
  agent.finish();
  expect((await score(["html-only.log", "--transcript", "other.jsonl"], cwd)).stderr).toContain(
    "may be of different runs",
  );
});

test("a trial with no coverage file is still blamed, from its manifest", async () => {
  const cwd = copy();
  rmSync(join(cwd, "html-only.trial/coverage.json"));
  const review = {
    format: 1,
    outcomes: { 5: { status: "fail", note: "" } },
    causes: {},
    clockStoppedAt: null,
    people: { built: "", ran: "", judged: "" },
    caveats: "",
    probes: null,
  };
  writeFileSync(join(cwd, "html-only.trial/review.json"), JSON.stringify(review));
  expect((await rowOf(BOTH, cwd)).blame[0].pages).toMatchObject([
    { path: "/docs/webhooks", source: "webhooks.md", state: "dead_end" },
  ]);
});

test("in a team's own docs, a fact that a page lacks is a doc gap, and an unlisted operation falls to its reference", async () => {
  using upstream = Bun.serve({
    port: 0,
    hostname: "127.0.0.1",
    fetch: ({ headers }) => new Response("{}", { status: headers.has("x-shop") ? 200 : 400 }),
  });
  const operation = (operationId) => ({ post: { operationId, summary: operationId, responses: {} } });
  const cwd = folder({
    "shop/docs/index.md": "# Shop\n\nSee [orders](orders.md).",
    "shop/docs/orders.md": "# Orders\n\nPOST /orders",
    "shop/api.json": JSON.stringify({
      openapi: "3.1.0",
      info: {},
      paths: { "/orders": operation("createOrder"), "/refunds": operation("refund") },
    }),
    "shop/scenario.yaml": `name: shop\nprompt: Go\ndocs: {folder: docs, openapi: api.json}\napi: {upstream: "${upstream.url.origin}"}
outcomes: [{title: Orders, operations: [POST /orders], pages: [orders.md], facts: [X-Shop]}]`,
  });
  {
    await using sandbox = await serve(["shop", "--docs-mode", "html"], { cwd });
    const agent = scriptedAgent(join(cwd, "run.jsonl"), sandbox.url);
    for (const call of [
      "$BASE/docs/orders",
      "-d {} $BASE/orders",
      "-d {} -H 'X-Shop: 1' $BASE/orders",
      "-d {} $BASE/refunds",
    ])
      await agent.run(`curl -s ${call}`);
    agent.finish();
  }
  const { rows, pagesToFix } = (await score([...BOTH, "--json"], cwd)).json();
  expect(rows[0].errors).toMatchObject({ docGap: 1, unattributed: 0 });
  expect(rows[0].blame.map(({ pages }) => pages.map(({ path }) => path))).toEqual([
    ["/docs/orders"],
    ["/docs/api-reference/refund"],
  ]);
  expect(pagesToFix.map(({ path, advice }) => [path, advice])).toEqual([["/docs/orders", "add"]]);
});

test("a log too long to follow keeps its counts, and says why it has no blame", async () => {
  const stdin = '{"evt":"api_request","method":"x","status":400,"ts":1}\n'.repeat(100_001);
  const { rows, warnings } = (await pdesk(["score", "-", "--json"], { stdin })).json();
  expect(rows).toMatchObject([{ api: { errors: 100_001 }, blame: null }]);
  expect(warnings).toContainEqual(expect.stringContaining("too many to follow"));
});

describe.skipIf(!process.env.PDESK_SAMPLES)("the public samples", () => {
  const sample = (name) => rowOf(["--transcript", join(process.env.PDESK_SAMPLES, "transcripts", name)]);

  test("every transcript gives its expected tokens", async () => {
    const { transcripts } = await Bun.file(join(process.env.PDESK_SAMPLES, "expected.json")).json();
    expect(transcripts).not.toBeEmptyObject();
    for (const [name, total] of Object.entries(transcripts))
      expect([name, (await sample(name)).tokens.total]).toEqual([name, total]);
  });

  test.each([
    [
      "claude-session-build-with-failures.jsonl",
      ["cd /path/to/Demo/todo-app && npx tsc --noEmit --skipLibCheck"],
    ],
    ["codex-rollout-repeated-token-count.jsonl", ["python hoge.py", "python hoge.py"]],
    ["gemini-session-legacy.json", ["cd myapp && python hoge.py"]],
    ["codex-exec-failed-command.jsonl", []],
  ])("the iterations of %s", async (name, commands) => {
    expect((await sample(name)).iterationList.map(({ command }) => command)).toEqual(commands);
  });
});
