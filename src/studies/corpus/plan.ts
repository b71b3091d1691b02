import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { version } from "../../../package.json";
import type { CheckResult } from "../../record/formats/check.ts";
import { openDraft } from "../../record/seals/ledger.ts";
import { writeStored } from "../../record/stored-json.ts";
import {
  type Outcome,
  type Plan,
  type RunRequest,
  type TrialSetting,
  withComparison,
} from "../../run/plan.ts";
import { runRounds } from "../../run/rounds.ts";
import { sealWorkspace } from "../../run/seal-workspace.ts";
import { usageError } from "../../system/error.ts";
import { judgeTask } from "./checks.ts";
import { loadTaskCorpus, promptOf, type Task } from "./load.ts";
import { requireCorpusTools, seedWorkspace } from "./workspace.ts";

export function planCorpus(name: string, request: RunRequest): Plan {
  const corpus = loadTaskCorpus(name);
  const ids = corpus.tasks.map(({ id }) => id);
  const unknown = request.only?.find((id) => !ids.includes(id));
  if (unknown !== undefined)
    throw usageError(
      "unknown_task",
      `The corpus has no task "${unknown}".`,
      `It has ${ids.slice(0, 20).join(", ")}.`,
    );
  const tasks = new Map(
    corpus.tasks.filter(({ id }) => request.only?.includes(id) ?? true).map((task) => [task.id, task]),
  );
  return {
    kind: "corpus",
    name: corpus.name,
    arms: withComparison([{ name: "baseline", mode: null, env: {} }], request.compare),
    tasks: Array.from(tasks.values(), (task) => ({ id: task.id, title: task.title, prompt: promptOf(task) })),
    digests: { corpus: corpus.digest },
    timeoutMs: request.timeoutMs ?? null,
    taskTimeoutsMs: new Map(Array.from(tasks, ([id, { timeoutMs }]) => [id, timeoutMs])),
    k: request.k ?? corpus.attempts,
    sources: corpus.file ? [corpus.file] : [],
    warnings: corpus.warnings,
    requireTools: () => requireCorpusTools([...tasks.values()]),
    runTrial: (setting) =>
      corpusTrial(setting, tasks.get(setting.slot.task) as Task, corpus.name, request.timeoutMs),
    [Symbol.asyncDispose]: async () => undefined,
  };
}

async function corpusTrial(
  setting: TrialSetting,
  task: Task,
  corpus: string,
  timeoutMs = task.timeoutMs,
): Promise<Outcome> {
  const { workspace, confinement, signal, now } = setting;
  const folder = `${setting.stem}.trial`;
  mkdirSync(folder);
  const seeded = await seedWorkspace(task, workspace);
  return runRounds(setting, {
    timeoutMs,
    async stage(work) {
      await work(promptOf(task));
      return [];
    },
    async judge() {
      const { submission, key, flags: unsealed } = await sealWorkspace(setting);
      const { status, checks, flags } = await judgeTask(task, workspace, seeded, { confinement, signal });
      const result: CheckResult = {
        ...{
          format: 1,
          passed: status === "pass",
          scenario: corpus,
          checkedAt: now(),
          version,
          warnings: flags,
        },
        checks: checks.map((check, index) => ({ id: index + 1, ...check, screenshot: null })),
        submission: submission && { number: submission.number, seal: submission.digest },
      };
      using draft = openDraft(folder, "checks");
      writeStored(join(draft.folder, "result.json"), result);
      await draft.seal(key, now());
      return { status, checks, flags: [...flags, ...unsealed] };
    },
  });
}
