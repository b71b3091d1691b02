import type { AttemptCheck } from "../../record/formats/attempt.ts";
import { environmentError, PdeskError, reasonOf } from "../../system/error.ts";
import type { Confinement } from "../../system/process/confinement.ts";
import { checkCommand, nameOfCommand } from "./command-check.ts";
import { checkFile, checkNoChange } from "./file-checks.ts";
import type { CommandCheck, Task, TaskCheck } from "./format.ts";
import { reviewEdits } from "./scripts/edits.ts";
import { standIn } from "./stand-in.ts";
import { listed } from "./wording.ts";
import type { Seeded } from "./workspace.ts";

export interface Judgement {
  status: "pass" | "fail";
  /** In the task's own order, and then `no change` where the task expects none. */
  checks: AttemptCheck[];
  flags: string[];
}

export interface JudgeOptions {
  confinement: Confinement;
  signal: AbortSignal;
}

/**
 * Leaves the workspace as the agent left it, so it can be judged again after a repair. Commands need a folder
 * beside it for a while. Throws exit 3 where the machine is at fault.
 */
export async function judgeTask(
  task: Task,
  folder: string,
  seeded: Seeded,
  options: JudgeOptions,
): Promise<Judgement> {
  options.signal.throwIfAborted();
  try {
    const { results, flags } = await runCommands(task, seeded, options);
    const checks = task.checks.flatMap((check) =>
      check.type === "command" ? (results.get(check) ?? []) : checkFile(check, task, seeded.root),
    );
    if (task.expectNoChange) checks.push(checkNoChange(task, seeded.root));
    return { status: checks.every(({ status }) => status === "pass") ? "pass" : "fail", checks, flags };
  } catch (error) {
    if (error instanceof PdeskError || options.signal.aborted) throw error;
    const problem = `Cannot run the checks of task ${task.id} in ${folder}: ${reasonOf(error)}.`;
    throw environmentError("checks_not_run", problem, "Check that TMPDIR has room and can be written to.");
  }
}

async function runCommands(
  task: Task,
  seeded: Seeded,
  options: JudgeOptions,
): Promise<{ results: Map<TaskCheck, AttemptCheck>; flags: string[] }> {
  const commands = task.checks.filter((check): check is CommandCheck => check.type === "command");
  const results = new Map<TaskCheck, AttemptCheck>();
  if (commands.length === 0) return { results, flags: [] };

  const { flags, restore } = reviewEdits(task, seeded.root);
  const made = standIn(seeded);
  if (typeof made === "string") {
    for (const check of commands)
      results.set(check, {
        name: nameOfCommand(check),
        status: "fail",
        observed: `It was not run: ${made}.`,
      });
    return { results, flags };
  }
  using copy = made;
  if (copy.outward.length > 0)
    flags.push(`Command checks ran without the links that leave the workspace: ${listed(copy.outward)}.`);
  for (const check of commands) {
    // Each time, since one command runs code of the agent's that could rewrite the next one's script.
    for (const [path, text] of [...restore(), ...Object.entries(task.checkFiles)]) copy.put(path, text);
    results.set(check, await checkCommand(check, task, { ...options, root: seeded.root, home: copy.home }));
  }
  return { results, flags };
}
