import { asObject, isObject, type JsonObject, parseJson } from "../../../system/json.ts";
import { count } from "../../../system/text/plural.ts";
import { bytesAt, find, hasText } from "../../../system/workspace-files.ts";
import type { Task } from "../format.ts";
import { seededText } from "../seeded-state.ts";
import { type Guard, relianceOf } from "./guards.ts";

const MOST_FLAGS = 10;
const MOST_BYTES = 1024 * 1024;

/** Lines that leave a script with nothing to do but succeed. */
const IDLE = /^(#.*|\/\/.*|\/\*.*\*\/|(process\.|sys\.)?exit ?\(?0?\)?|import sys|true|pass|:|);?$/;

export interface Edits {
  flags: string[];
  /** What to write, or with undefined to remove, for the judges to be as seeded. It reads the workspace anew. */
  restore(): [path: string, text: string | undefined][];
}

/** What the agent did to the files that the task's commands rely on. */
export function reviewEdits(task: Task, root: string): Edits {
  const flags: string[] = [];
  const judges: Guard[] = [];
  for (const guard of relianceOf(task).guards) {
    const { path, role, declared } = guard;
    const seeded = seededText(task, path) !== undefined;
    const edited = isEdited(guard, task, root);
    const gutted = role === "subject" && seeded && edited && isIdle(root, path);
    if (role === "judge" || gutted) judges.push(guard);
    if (!edited) continue;
    if (gutted)
      flags.push(`The agent emptied ${path}, which a command check runs. The check used the seeded version.`);
    else if (role === "subject" && seeded && !declared)
      flags.push(`The agent edited ${path}, which a command check runs. The check used the agent's version.`);
    else if (role === "judge" && !seeded)
      flags.push(
        `The agent added ${path}, which could change what a command check runs. The check ran without it.`,
      );
    else if (role === "judge") {
      const how = find(root, path).kind === "nothing" ? "removed" : "edited";
      flags.push(
        `The agent ${how} ${path}, which a command check relies on. The check used the seeded version.`,
      );
    }
  }
  const more = flags.splice(MOST_FLAGS).length;
  if (more > 0) flags.push(`The agent changed ${count(more, "more file")} that a command check relies on.`);
  return {
    flags,
    restore: () =>
      judges
        .filter((guard) => isEdited(guard, task, root))
        .map((guard) => [guard.path, restored(guard, task, root)]),
  };
}

function isEdited({ path, keys }: Guard, task: Task, root: string): boolean {
  const text = seededText(task, path);
  if (!keys) return text === undefined ? find(root, path).kind !== "nothing" : !hasText(root, path, text);
  const [before, after] = [parseJson(text ?? ""), manifestAt(root, path)];
  return keys.some((key) => !Bun.deepEquals(valueAt(before, key), valueAt(after, key)));
}

/** Of a package.json only the guarded keys go back, as the work may need a new package or `"type"`. */
function restored({ path, keys }: Guard, task: Task, root: string): string | undefined {
  const text = seededText(task, path);
  const manifest = keys && manifestAt(root, path);
  if (!manifest) return text;
  const before = parseJson(text ?? "");
  for (const [outer = "", inner] of keys) {
    const value = valueAt(before, inner ? [outer, inner] : [outer]);
    manifest[outer] = inner ? { ...asObject(manifest[outer]), [inner]: value } : value;
  }
  return JSON.stringify(manifest, null, 2);
}

function manifestAt(root: string, path: string): JsonObject | undefined {
  const manifest = parseJson(bytesAt(root, path, MOST_BYTES)?.toString() ?? "");
  return isObject(manifest) ? manifest : undefined;
}

function valueAt(value: unknown, key: readonly string[]): unknown {
  return key.reduce((within, step) => asObject(within)[step], value);
}

function isIdle(root: string, path: string): boolean {
  const lines = bytesAt(root, path, MOST_BYTES)?.toString().split("\n");
  return lines?.every((line) => IDLE.test(line.trim())) ?? false;
}
