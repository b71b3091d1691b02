import { afterAll, expect, test } from "bun:test";
import { mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { faultRemedy } from "../show/fault.ts";
import { environmentError } from "../system/error.ts";
import { faultOf } from "./agents/ending.ts";
import { ownFaults } from "./task.ts";
import { runTrial } from "./trial.ts";

const root = mkdtempSync(join(tmpdir(), "pdesk-trial-test-"));
const configHome = process.env.XDG_CONFIG_HOME;
process.env.XDG_CONFIG_HOME = root;
afterAll(() => {
  if (configHome === undefined) delete process.env.XDG_CONFIG_HOME;
  else process.env.XDG_CONFIG_HOME = configHome;
  rmSync(root, { recursive: true, force: true });
});

const RUN = { startedAt: 0, endedAt: 40, tokens: { total: 900 }, costUsd: 0.5, contamination: [] };
const SPENT = { tokens: 900, costUsd: 0.5, agentMs: 40 };
const UNEXPLAINED = faultOf({ name: "It" }, "unexplained", "400");
const FAILED = {
  status: "fail",
  checks: [{ name: "Sorts", status: "fail", observed: "It did not." }],
  flags: [],
};
const broken = async () => {
  throw environmentError("broken", "It broke.", "Mend it.");
};

/** `faults` holds the agent's fault in each round. `steps` is what happened, in order. */
async function trialOf({ faults = [], checkLogin, repairs = 0, finish = ownFaults, ...setup }) {
  const [stem, steps, prompts] = [join(root, crypto.randomUUID()), [], []];
  const agent = {
    checkLogin,
    async run({ prompt }) {
      steps.push("work");
      return { ...RUN, fault: faults[prompts.push(prompt) - 1] };
    },
  };
  const task = {
    async open({ folder }, held) {
      mkdirSync(folder);
      held.defer(() => void steps.push("close"));
      return {
        async startRound(running) {
          running.defer(() => void steps.push("stop"));
          return { assignment: { prompt: "Build it." }, finish };
        },
        async grade({ submission }) {
          steps.push(`grade ${submission.number}`);
          return FAILED;
        },
        ...setup,
      };
    },
  };
  const row = await runTrial(task, {
    ...{ agent, repairs, slot: { arm: {} }, confinement: { kind: "none" } },
    ...{ now: Date.now, signal: new AbortController().signal },
    results: { stemFor: () => stem, record: (_slot, _stem, outcome) => steps.push("row") && outcome },
  });
  return { ...row, steps: steps.join(", "), prompts, folder: `${stem}.trial` };
}

test("each round is stopped and sealed before it is graded, and the row is written last", async () => {
  const { steps, prompts, repairs } = await trialOf({ repairs: 1 });
  expect(steps).toBe("work, stop, grade 1, work, stop, grade 2, close, row");
  expect(prompts).toEqual(["Build it.", expect.stringMatching(/- Sorts: It did not\..*Build it\.$/s)]);
  expect(repairs).toMatchObject({ firstPass: "fail", rounds: 1, final: "fail" });
});

test("a repair that is cut off is sealed, and is neither graded nor void", async () => {
  const row = await trialOf({ repairs: 2, faults: [undefined, faultOf({ name: "It" }, "connection")] });
  expect(row).toMatchObject({
    status: "undetermined",
    reason: "Its repair was cut off. It could not reach its model.",
    steps: "work, stop, grade 1, work, stop, close, row",
  });
  expect(readdirSync(join(row.folder, "submissions")).sort()).toEqual(["1", "2"]);
});

test("a round that cannot be started is void, but one that breaks during the work is undetermined", async () => {
  expect(await trialOf({ startRound: broken })).toMatchObject({
    status: "void",
    reason: "It broke.",
    tokens: null,
  });
  expect(await trialOf({ finish: broken })).toMatchObject({
    status: "undetermined",
    reason: "It broke.",
    ...SPENT,
  });
});

test("checks that cannot be made void nothing", async () => {
  expect(await trialOf({ grade: broken })).toMatchObject({ status: "undetermined", reason: "It broke." });
});

test("an error of unknown cause is void only if a greeting is refused too, and what was spent still counts", async () => {
  expect(await trialOf({ faults: [UNEXPLAINED], checkLogin: async () => {} })).toMatchObject({
    status: "undetermined",
    reason: "It ended on an error that its work may have caused: 400.",
  });
  const refused = await trialOf({ faults: [UNEXPLAINED], checkLogin: broken });
  expect(refused).toMatchObject({ status: "void", ...SPENT });
  expect(faultRemedy(refused.fault)).toBe("Mend it.");
});
