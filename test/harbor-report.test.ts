import { expect, test } from "bun:test";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { exportedTask, harborJob, reply, trajectory } from "./support/harbor-job.ts";
import { folder, pdesk } from "./support/pdesk.ts";

const [PASS, FAIL] = [{ reward: 1 }, { reward: 0 }];
const MCP = "pdesk/shop-html_mcp";
const graded = (grade) => ({ "verifier/pdesk/grade.json": { format: 1, ...grade } });
const collected = (name, docs) => ({ "artifacts/var/lib/pdesk/pdesk-task.json": exportedTask(name, docs) });
const lines = (...rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");
/** A failed command, which Harbor names by the words in its output. */
const byWords = (exception_type, files) => ({
  rewards: FAIL,
  result: { exception_info: { exception_type, exception_message: "Command failed (exit 1): agent" } },
  files,
});
const claudeEnded = (more) => ({
  "agent/claude-code.txt": lines({ type: "result", subtype: "success", is_error: true, ...more }),
});
const codexEnded = (codex_error_info) => ({
  "agent/codex.txt": lines({ type: "turn.failed", error: { message: "No." } }),
  "agent/sessions/2027/01/15/rollout.jsonl": lines({
    payload: { error: { message: "No.", codex_error_info } },
  }),
});
const NOT_BEGUN = { agent_execution: null };
const report = (...paths) => pdesk(["report", ...paths, "--json"]);

test.each([
  ["a reward of 1", { rewards: PASS }, "passes"],
  ["a reward of 0", { rewards: FAIL }, "fails"],
  ["a part of a reward", { rewards: { reward: 0.5 } }, "fails"],
  ["no reward", {}, "undetermined", "There is no reward."],
  ["no reward file", { error: "RewardFileNotFoundError" }, "undetermined", "RewardFileNotFoundError"],
  [
    "an app that hangs the verifier",
    { error: "VerifierTimeoutError" },
    "undetermined",
    "VerifierTimeoutError",
  ],
  [
    "an image that did not come",
    { error: "EnvironmentStartTimeoutError", result: NOT_BEGUN },
    "voids",
    "TimeoutError: It broke.",
  ],
  ["the words of a rate limit in the agent's output", byWords("ApiRateLimitError"), "undetermined"],
  [
    "those words, and a 429 that ended Claude Code",
    byWords("ApiRateLimitError", claudeEnded({ api_error_status: 429 })),
    "voids",
  ],
  [
    "those words, and its limit of turns",
    byWords("ApiRateLimitError", claudeEnded({ subtype: "error_max_turns" })),
    "fails",
  ],
  [
    "a spent plan of Codex's, in words that Harbor does not know",
    byWords("NonZeroAgentExitCodeError", codexEnded("usage_limit_exceeded")),
    "voids",
  ],
  [
    "a full context of Codex's, after its app met a quota",
    byWords("ApiUsageLimitError", codexEnded("context_window_exceeded")),
    "fails",
  ],
  [
    "a failure after a fault that the work may have caused",
    { rewards: FAIL, files: graded({ status: "fail", doubt: "It was down." }) },
    "undetermined",
    "It was down.",
  ],
  [
    "a rate limit that left a reward of 0",
    { error: "ApiRateLimitError", rewards: FAIL },
    "voids",
    "ApiRateLimitError",
  ],
  ["an unknown fault, with a pass", { error: "KeyError", rewards: PASS }, "passes"],
  ["an unknown fault, with a failure", { error: "KeyError", rewards: FAIL }, "undetermined", "KeyError"],
  ["a trial that never ended", { files: { "result.json": null } }, "voids", "no result.json"],
  ["a time-out whose app passes", { error: "AgentTimeoutError", rewards: PASS }, "fails"],
  ["a time-out with no reward", { error: "AgentTimeoutError" }, "fails"],
  ["a context that ran over", { error: "ContextWindowExceededError", rewards: FAIL }, "fails"],
  [
    "a time-out in which the model never spoke",
    { error: "AgentTimeoutError", rewards: FAIL, files: { "agent/trajectory.json": trajectory() } },
    "voids",
    "before its model said anything",
  ],
  [
    "a void that an older verifier stored",
    { error: "RewardFileNotFoundError", files: graded({ status: "void", reason: "Upstream down." }) },
    "voids",
    "Upstream down.",
  ],
  ["an MCP that was never reached", { rewards: { ...FAIL, mcp_connected: 0 } }, "voids", "Docs MCP"],
  ["an agent with no MCP client", { agent: "terminus-2", rewards: { ...FAIL, mcp_connected: 0 } }, "fails"],
  ["a grader in doubt", { rewards: { undetermined: 1, outcome_1: 1 } }, "undetermined"],
  ["a grader in doubt of everything", { rewards: { undetermined: 1 } }, "undetermined"],
])("%s", async (_, trial, counted, ...[reason]) => {
  const [arm, another] = (await report(harborJob([{ agent: trial.agent, rewards: PASS }, trial]))).json()
    .arms;
  const counts = { passes: 1, fails: 0, undetermined: 0, voids: 0 };
  counts[counted]++;
  expect(another).toBeUndefined();
  expect(arm).toMatchObject({ name: "html", ...counts });
  if (reason) expect([...arm.voidReasons, ...arm.undeterminedReasons][0].text).toContain(reason);
});

test("the export's arms are tested against its control, also where a trial collected nothing", async () => {
  const edited = (rewards, more) => ({ task: "pdesk/shop-edited", rewards, ...more });
  const job = harborJob(
    [
      ...[edited(PASS), edited(PASS), edited(undefined, { error: "RuntimeError", result: NOT_BEGUN })],
      ...[FAIL, FAIL, PASS].map((rewards) => ({ rewards, files: collected("shop-html") })),
    ],
    { n_attempts: 3 },
  );
  const { json, stderr } = await report(job);
  expect(json()).toMatchObject({
    arms: [
      { name: "html", scored: 3, passes: 1, columns: { agentMs: { mean: 30_000 } } },
      { name: "edited", scored: 2, voids: 1 },
    ],
    comparisons: [{ base: "html", candidate: "edited" }],
    runs: [{ experiment: { name: "shop", planned: 6, done: 5, harbor: "docker", agent: "claude-code 2.1" } }],
  });
  expect(stderr).toContain("5 of 6 attempts scored");
  expect((await pdesk(["compare", job, "--json"])).json().verdict).toBe("improved");
  const page = join(folder(), "report.html");
  expect((await pdesk(["report", job, "--html", page])).stdout).toContain("Run by Harbor from 2027-01-15");
  expect(await Bun.file(page).text()).toContain("edited");
});

test("tokens come from the trajectory, else from Harbor's totals, and a cut-off run gives none", async () => {
  const agent_result = { n_input_tokens: 500, n_cache_tokens: 400, n_output_tokens: 50 };
  const job = harborJob([
    {
      rewards: PASS,
      result: { agent_result },
      files: { "agent/trajectory.json": trajectory(reply(1000, 10), reply(2000, 20)) },
    },
    { rewards: PASS, result: { agent_result } },
    { rewards: PASS, result: { agent_result }, error: "AgentTimeoutError" },
    { rewards: PASS },
  ]);
  expect((await report(job)).json().arms[0].columns.tokens).toMatchObject({
    n: 2,
    missing: 2,
    min: 550,
    max: 3030,
  });
});

test("the oracle is named in its arms, and each agent is a run of its own", async () => {
  const job = harborJob(
    ["oracle", "codex"].flatMap((agent) => [
      { agent, rewards: PASS },
      { agent, task: MCP, rewards: PASS },
    ]),
  );
  const { json, stderr } = await report(job);
  expect(
    json()
      .comparisons.map(({ base, candidate }) => [base, candidate])
      .sort(),
  ).toEqual(
    [
      ["html (oracle)", "html+mcp (oracle)"],
      ["html", "html+mcp"],
    ].sort(),
  );
  expect(stderr).toContain("Harbor's oracle tests the tasks");
  expect((await pdesk(["report", job, "--pool"])).code).toBe(2);
  expect((await pdesk(["compare", job])).stderr).toContain("several scenarios or agents");
});

test("the agents of any other job are its arms", async () => {
  const job = harborJob(
    ["bench/render-html", "bench/sort"].flatMap((task) => [
      { task, agent: "aider", rewards: { accuracy: 0 } },
      { task, agent: "codex", rewards: PASS },
    ]),
  );
  expect((await report(job)).json().arms).toMatchObject([
    { name: "aider", fails: 2, tasks: { length: 2 } },
    { name: "codex", passes: 2 },
  ]);
});

test("a copy of a job counts once, and the folder above jobs names them", async () => {
  const job = harborJob([{ rewards: PASS }, { error: "RuntimeError", result: NOT_BEGUN }]);
  const jobs = folder();
  cpSync(job, join(jobs, "monday"), { recursive: true });
  expect((await report(job, join(jobs, "monday"))).json().arms).toMatchObject([{ scored: 1, voids: 1 }]);
  expect((await report(jobs)).stderr).toMatch(/Name the folder that you mean: .*monday/);
});

test.each([
  ["different versions of the task", { result: { task_checksum: "c2" } }],
  ["come from exports that differ", { task: MCP, files: collected("shop-html_mcp", "d2") }],
  ["result.json is damaged", { files: { "result.json": '{"task_name": "pde' } }],
])("a job is refused where it says: %s", async (problem, trial) => {
  const { code, stderr } = await report(
    harborJob([
      { rewards: PASS, files: collected("shop-html") },
      { rewards: PASS, ...trial },
    ]),
  );
  expect(stderr).toContain(problem);
  expect(code).toBe(2);
});
