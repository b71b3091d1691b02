import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { experiment, jsonl, review, rows } from "./attempts.ts";
import { exportedTask, harborJob, reply, trajectory } from "./harbor-job.ts";
import { folder, PROJECT } from "./pdesk.ts";

const RELEASED = join(PROJECT, "test/fixtures/released");
const T0 = Date.UTC(2026, 0, 1);

const start = (mode, more) => ({ evt: "start", mode, scenario: "parts-desk", access: "local", ...more });
const docs = (path, status = 200, more = {}) => ({
  ...{ evt: "docs_request", mode: "html", path, format: "html", status },
  ...more,
});
const api = (method, status, error, more) => ({ evt: "api_request", method, status, error, ...more });

/** A Claude Code session and the log beside it. Each step is a command, its output, its exit code and its events. */
function trial(steps) {
  const [session, log] = [[], [start("html", { ts: T0 })]];
  const write = (type, ms, message) =>
    session.push({
      ...{ type, uuid: `u${session.length}`, sessionId: "s", version: "2.1.0" },
      ...{ timestamp: new Date(T0 + ms).toISOString(), message: { role: type, ...message } },
    });
  const say = (ms, block, stop_reason) =>
    write("assistant", ms, {
      ...{ id: `m${ms}`, model: "scripted", content: [block], stop_reason },
      usage: { input_tokens: 10, cache_read_input_tokens: 3000, output_tokens: 40 },
    });
  write("user", 0, { content: "Build it." });
  for (const [index, [command, output = "", code = 0, ...events]] of steps.entries()) {
    const [id, ms] = [`t${index + 1}`, (index + 1) * 2000];
    const [name, input] = command ? ["Bash", { command }] : ["Write", { file_path: "app.py", content: "" }];
    say(ms, { type: "tool_use", id, name, input }, "tool_use");
    log.push(...events.map((event) => ({ ...event, ts: ms + T0 + 100 })));
    const content = code ? `Exit code ${code}\n${output}` : output;
    write("user", ms + 900, {
      content: [{ type: "tool_result", tool_use_id: id, content, is_error: code > 0 }],
    });
  }
  say(60_000, { type: "text", text: "Stuck." }, "end_turn");
  write("user", 80_000, { content: "Go on." });
  say(81_000, { type: "text", text: "Done." }, "end_turn");
  log.push({ ...api("repairer.jobs.get", 404, "not_found"), ts: T0 + 70_000 });
  return [jsonl(session), jsonl(log)];
}

const EDIT = [null, "Written"];
const curl = (path) => `curl -s http://127.0.0.1:8787${path}`;
const call = (method, status, error) => [
  curl(`/api/2026-01/${method} -d {}`),
  JSON.stringify(error ? { type: error } : {}),
  0,
  api(method, status, error),
];
const [SESSION, LOG] = trial([
  [curl("/llms.txt"), "", 0, docs("/llms.txt", 404, { format: "llms" })],
  [curl("/docs/webhooks.md"), "", 0, docs("/docs/webhooks.md", 404, { format: "markdown" })],
  [
    curl("/docs/authentication | head -c 9"),
    "<!doctype",
    0,
    docs("/docs/authentication", 200, { bytes: 9000 }),
  ],
  call("integrations.insert", 401, "invalid_access_code"),
  call("integrations.insert", 200),
  call("repairer.jobs.insert", 400, "bad_request"),
  call("repairer.jobs.insert", 200),
  ["npm run build", "error TS2322: <b>a</b> | b", 2],
  EDIT,
  ["npm run build"],
  [
    "MAIL_PASSWORD=hunter2hunter2 python3 app.py | tail -3",
    "Traceback (most recent call last):\nSyntaxError: no",
  ],
  EDIT,
  ["python3 app.py", "1"],
  ["npm test", "1 failing", 1],
]);

const ODD_LOG = [
  start("html", { docsDigest: "a" }),
  start("html", { docsDigest: "b", access: "tunnel" }),
  docs("/docs/=1+1|<i>\u001b[2J", 404),
  { evt: "unresolved_link", path: "/docs/gone", status: 404 },
  { evt: "environment_fault", reason: "upstream_down", source: "api_command" },
  api("orders.list", 502, undefined, { fault: "upstream_down" }),
  api("GET /what", 404, undefined, { unclear: true }),
  api("orders.list", 200, undefined, { namesUpstream: true }),
  { evt: "from_the_future" },
  docs("/docs/a", 200, { mode: "braille" }),
].map((event, index) => ({ ...event, ts: T0 + index }));

const arm = (name, mode, more) => ({ name, mode, env: {}, ...more });
const PAGES = { "/docs/a": "1", "/docs/b": "1", "/docs/c": "1" };
const ARMS = [
  arm("html", "html", { docs: PAGES, env: { OLD: "1" } }),
  arm("edited", "html+llms", {
    ...{ docs: { "/docs/a": "2", "/docs/d": "1" }, withheld: ["/docs/b"] },
    ...{ prompt: "Build it. Start at /llms.txt.", env: { NEW: "2" } },
  }),
  arm("none", "none", { env: { OLD: "1" } }),
];
const spent = (tokens) => (row, at) => ({
  ...{ tokens: tokens + at * 7, costUsd: tokens / 1e5, agentMs: tokens * 9 + at, claim: "done" },
  checks: [
    { name: "Lists orders", status: "pass", observed: "It listed them." },
    {
      name: "Places an order",
      status: row.status === "pass" ? "pass" : "fail",
      observed: "It sent <nothing>.",
    },
  ],
});
const pair = (base, candidate, tokens = [1000, 900]) => [
  ...rows("baseline", base, spent(tokens[0])),
  ...rows("candidate", candidate, spent(tokens[1])),
];
const WEAK = { a: "PFF", b: "PFF" };
const STRONG = { a: "PPP", b: "PPP" };

const TROUBLES = [
  ...rows("baseline", { boasts: "FF" }, spent(500)),
  ...rows("baseline", { modest: "PVP" }, () => ({ claim: "failed", reason: "The quota was spent." })),
  ...rows("baseline", { slow: "FU" }, () => ({ timedOut: true, tokens: 9, tokensLowerBound: true })),
  ...rows("baseline", { alone: "FFF" }, () => ({ claim: "failed", refusedHosts: ["cdn.example"] })),
  ...rows("candidate", { boasts: "PP" }, () => ({ flags: ["check.js was edited"], confinement: "none" })),
  ...rows("candidate", { modest: "PF" }, () => ({ contamination: ["It read the reference app."] })),
  ...rows("candidate", { slow: "P" }, () => ({
    repairs: { firstPass: "fail", rounds: 2, ownAttempts: 3, final: "pass" },
  })),
];

function job() {
  const files = (task, more) => ({
    "artifacts/var/lib/pdesk/pdesk-task.json": exportedTask(task),
    "agent/trajectory.json": trajectory(reply(1000, 50)),
    ...more,
  });
  const doubted = { "verifier/pdesk/grade.json": { format: 1, status: "fail", doubt: "It was down." } };
  const task = "pdesk/shop-html_mcp";
  const trials = [
    { rewards: { reward: 0.5 }, files: files("shop-html") },
    { rewards: { reward: 0 }, files: files("shop-html", doubted) },
    { error: "EnvironmentStartTimeoutError", result: { agent_execution: null } },
    { task, rewards: { reward: 1 }, files: files("shop-html_mcp") },
    { task, error: "RewardFileNotFoundError", files: files("shop-html_mcp") },
  ];
  return harborJob(trials, {}, "job-1");
}

/** A folder with the released fixtures and the made inputs. No time or count in it depends on when it is made. */
export function pinnedInputs() {
  const scenario = { kind: "scenario", name: "shop", arms: ARMS, sharedUpstream: true };
  const cwd = folder({
    "troubled.log": LOG,
    "troubled.trial/transcript/session.jsonl": SESSION,
    "cut.jsonl": SESSION.split("\n").slice(0, 10).join("\n").slice(0, -30),
    "odd.log": `${jsonl(ODD_LOG)}not an event\n{"evt":"docs_req`,
    "filtered.log": jsonl([api("orders.list", 200)]),
    "voids.jsonl": jsonl(rows("x", { a: "VV" }, () => ({ reason: "The key was refused." }))),
    "old.jsonl": jsonl(rows(undefined, { a: "PPP", b: "PFF", c: "PP", hard: "F" }, spent(100))),
    "new.jsonl": jsonl(rows(undefined, { a: "PPF", b: "PPP", c: "P", easy: "P" }, spent(400))),
    ...experiment(
      "arms",
      [
        ...rows("html", { shop: "PFFFFF" }, spent(2000)),
        ...rows("edited", { shop: "PPPPPP" }, spent(900)),
        ...rows("none", { shop: "PPFFFF" }, spent(4000)),
      ],
      { inputs: { ...scenario, tasks: [{ id: "shop", title: "Shop", prompt: "Build it. Be brief." }] } },
    ),
    ...experiment("troubles", TROUBLES, { k: 2 }),
    ...experiment("better", pair(WEAK, STRONG)),
    ...experiment("copy", pair(WEAK, STRONG), { id: "better" }),
    ...experiment("again", pair(WEAK, STRONG, [1010, 910])),
    ...experiment("dearer", pair({ a: "FFF" }, { a: "PPP" }, [100, 9000])),
    ...experiment("worse", pair({ a: "PPPP", b: "PPPP" }, { a: "FFFF", b: "PFFF" })),
    ...experiment("changed", pair(WEAK, STRONG, [1020, 920]), {
      inputs: {
        agent: { name: "codex" },
        digests: { corpus: "2" },
        timeoutMs: 1000,
        repairs: 1,
        env: { A: "1" },
      },
    }),
  });
  cpSync(RELEASED, cwd, { recursive: true });
  cpSync(job(), join(cwd, "job"), { recursive: true });
  for (const name of ["manifest.json", "coverage.json"])
    cpSync(join(RELEASED, "desk.trial", name), join(cwd, "troubled.trial", name));
  const causes = JSON.parse(readFileSync(join(RELEASED, "desk.trial/review.json"), "utf8")).causes;
  review(join(cwd, "troubled.log"), { 1: "pass", 5: "fail" }, { causes, clockStoppedAt: T0 + 50_000 });
  return cwd;
}
