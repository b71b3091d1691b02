// A corpus run starts here. load.ts reads the tasks, workspace.ts seeds a repository for each attempt, and checks.ts
// grades what the agent left. scripts/ keeps an edit to a check's own script from being a way to pass.

import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { version } from "../../../package.json";
import type { CheckResult } from "../../record/formats/check.ts";
import { openDraft } from "../../record/seals/ledger.ts";
import { writeStored } from "../../record/stored-json.ts";
import { type Plan, type RunRequest, withComparison } from "../../run/plan.ts";
import type { SealedWork } from "../../run/seal-workspace.ts";
import { type Grade, ownFaults, type Task, type Trial } from "../../run/task.ts";
import { usageError } from "../../system/error.ts";
import { scratchFolder } from "../../system/process/scratch-folder.ts";
import { judgeTask } from "./checks.ts";
import type { CorpusTask } from "./format.ts";
import { loadTaskCorpus, promptOf } from "./load.ts";
import { requireCorpusTools, seedWorkspace, starterOf } from "./workspace.ts";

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
  return {
    kind: "corpus",
    name: corpus.name,
    arms: withComparison([{ name: "baseline", mode: null, env: {} }], request.compare),
    tasks: corpus.tasks
      .filter(({ id }) => request.only?.includes(id) ?? true)
      .map((task) => taskFor(task, corpus.name, request.timeoutMs)),
    digests: { corpus: corpus.digest },
    timeoutMs: request.timeoutMs ?? null,
    k: request.k ?? corpus.attempts,
    sources: corpus.file ? [corpus.file] : [],
    warnings: corpus.warnings.map((text) => ({ code: "study", text })),
  };
}

function taskFor(task: CorpusTask, corpus: string, timeoutMs = task.timeoutMs): Task {
  const prompt = promptOf(task);
  return {
    ...{ id: task.id, title: task.title, prompt, timeoutMs },
    requireTools: () => requireCorpusTools([task]),
    async open(trial, held) {
      mkdirSync(trial.folder);
      const seeded = await seedWorkspace(task, trial.workspace);
      return {
        starter: starterOf(task, held.use(scratchFolder()).path),
        startRound: async () => ({ assignment: { prompt }, finish: async (run) => ownFaults(run) }),
        async grade(sealed) {
          const grade = await judgeTask(task, trial.workspace, seeded, trial);
          await storeResult(grade, corpus, sealed, trial);
          return grade;
        },
      };
    },
  };
}

/** Seals the checks into the trial, as `pdesk check` does for an app. */
async function storeResult(
  { status, checks, flags }: Grade,
  corpus: string,
  { submission, key }: SealedWork,
  { folder, now }: Trial,
): Promise<void> {
  const result: CheckResult = {
    format: 1,
    passed: status === "pass",
    scenario: corpus,
    checkedAt: now(),
    version,
    warnings: flags,
    checks: checks.map((check, index) => ({ id: index + 1, ...check, screenshot: null })),
    submission: submission && { number: submission.number, seal: submission.digest },
  };
  using draft = openDraft(folder, "checks");
  writeStored(join(draft.folder, "result.json"), result);
  await draft.seal(key, now());
}
