import { keysDiffer, withSeededKeys } from "../../../grade/starter/seeded-keys.ts";
import { bytesAt, find, hasText } from "../../../system/workspace-files.ts";
import { type CorpusTask, seededText } from "../format.ts";
import type { AttemptFlag } from "../messages.ts";
import { dependenciesOfChecks, type GuardedFile } from "./guards.ts";

const MOST_FLAGS = 10;
const MOST_BYTES = 1024 * 1024;

/** Lines that leave a script with nothing to do but succeed. */
const EMPTY_LINE = /^(#.*|\/\/.*|\/\*.*\*\/|(process\.|sys\.)?exit ?\(?0?\)?|import sys|true|pass|:|);?$/;

interface ScriptEdits {
  flags: AttemptFlag[];
  /** What to write, or with undefined to remove, for the judges to be as seeded. It reads the workspace anew. */
  restore(): [path: string, text: string | undefined][];
}

/** What the agent did to the files that the task's commands rely on. */
export function reviewEdits(task: CorpusTask, root: string): ScriptEdits {
  const flags: AttemptFlag[] = [];
  const judges: GuardedFile[] = [];
  const { guards, inputs } = dependenciesOfChecks(task);
  for (const guard of guards) {
    const { path, role } = guard;
    const seeded = seededText(task, path) !== undefined;
    const edited = isEdited(guard, task, root);
    const emptied = role === "subject" && seeded && edited && doesNothing(root, path);
    if (role === "judge" || emptied) judges.push(guard);
    if (!edited) continue;
    if (emptied) flags.push({ code: "subject_emptied", path });
    else if (role === "judge") flags.push({ code: judgeEditOf(path, seeded, root), path });
  }
  for (const path of task.editable.length > 0 ? inputs : []) {
    const isWork =
      task.editable.includes(path) || task.checks.some((check) => "path" in check && check.path === path);
    if (!isWork && isEdited({ path }, task, root)) flags.push({ code: "input_edited", path });
  }
  const more = flags.splice(MOST_FLAGS).length;
  if (more > 0) flags.push({ code: "more_edits", files: more });
  return {
    flags,
    restore: () =>
      judges
        .filter((guard) => isEdited(guard, task, root))
        .map((guard) => [guard.path, restored(guard, task, root)]),
  };
}

function judgeEditOf(path: string, seeded: boolean, root: string): `judge_${"added" | "removed" | "edited"}` {
  if (!seeded) return "judge_added";
  return find(root, path).kind === "nothing" ? "judge_removed" : "judge_edited";
}

function isEdited(
  { path, keys }: Pick<GuardedFile, "path" | "keys">,
  task: CorpusTask,
  root: string,
): boolean {
  const text = seededText(task, path);
  if (keys) return keysDiffer(keys, text, root, path);
  return text === undefined ? find(root, path).kind !== "nothing" : !hasText(root, path, text);
}

function restored({ path, keys }: GuardedFile, task: CorpusTask, root: string): string | undefined {
  const text = seededText(task, path);
  return keys ? withSeededKeys(keys, text, root, path) : text;
}

function doesNothing(root: string, path: string): boolean {
  const lines = bytesAt(root, path, MOST_BYTES)?.toString().split("\n");
  return lines?.every((line) => EMPTY_LINE.test(line.trim())) ?? false;
}
