import type { Task } from "../format.ts";
import { holdsAsSeeded, seededText } from "../seeded-state.ts";
import { CODE, looksLikeTest, mentionOf } from "./names.ts";
import type { Reached } from "./reach.ts";

/** A judge is used as it was seeded. A subject is the agent's work, and is used as the agent left it. */
export type Role = "judge" | "subject";

const CHANGE =
  "fix|repair|correct|edit|change|modify|update|rewrite|implement|complete|finish|extend|refactor|create|add|write";
const FORBIDDING =
  /(\b(do|must|should|may) not|n['’]t|\bnever|\bwithout)( \w+)? (chang|modif|edit|touch|alter|delet|remov|rewrit|updat)|\b(unchanged|untouched|alone|as it is|off.limits)\b/i;
const ABOUT_JUDGING = /\b(run|pass|succeed|check|verif|test|confirm|validat|grad)/i;
const CAN_JUDGE =
  /\bassert|\bexit(Code)?\s*[( =]\s*[^\s0)]|\b(throw|raise)\b|\bexpect\(|\b(test|grep|diff|cmp) |\[ |^\s*(set -e|node |npm |python3? )/m;

/** What the task says of a file in so many words. */
export function declaredRole(task: Task, path: string): Role | undefined {
  const pinned = task.checks.some((check) => check.type === "file-unchanged" && check.path === path);
  if (pinned || task.expectNoChange) return "judge";
  return task.editable.includes(path) ? "subject" : undefined;
}

/** The surest signs come first. Where none tells, the file is a judge, as an edit must not be a way to pass. */
export function inferredRole(task: Task, path: string, uses: readonly Reached[]): Role {
  const name = `[\`"']?${mentionOf(path)}`;
  const clauses = task.prompt
    .split(/[.!?;,:]\s|\n\n|\b(?:but |so |until |(?=without |and (?:do|leave|keep)))/)
    .filter((clause) => new RegExp(name).test(clause));
  const says = (before: string): boolean =>
    clauses.some((clause) => !FORBIDDING.test(clause) && new RegExp(`\\b${before}${name}`, "i").test(clause));

  // Much of a package.json may be the agent's to change while the script that runs the tests is not.
  if (uses.every(({ keys }) => keys)) return says(`(${CHANGE}) .*\\bscripts?\\b.*`) ? "subject" : "judge";
  const mustChange = task.checks.some(
    (check) => check.type !== "command" && check.path === path && !holdsAsSeeded(check, task),
  );
  if (mustChange || says(`((${CHANGE}) (the |a )?(script |file )?|(bug|typo|mistake)s? in |add .* to )`))
    return "subject";
  // "Fix the failure in test.js" seldom means that the test is at fault.
  if (clauses.some((clause) => FORBIDDING.test(clause))) return "judge";
  if (looksLikeTest(path) || uses.some(({ as }) => as === "test")) return "judge";
  if (says(`(${CHANGE}) .*\\b(in|of) (the )?`)) return "subject";
  if (uses.some(({ as }) => as === "setting")) return "judge";
  if (uses.every(({ as }) => as === "output") || !CAN_JUDGE.test(seededText(task, path) ?? ""))
    return "subject";
  const asCommand = new RegExp(String.raw`(\b(node|sh|bash|python3?|ruby) |\./)${name}`);
  if (
    clauses.some(
      (clause) => !asCommand.test(clause) && !ABOUT_JUDGING.test(clause.replace(new RegExp(name), "")),
    )
  )
    return "subject";
  return clauses.length > 0 && isOnlyCandidate(task, path) ? "subject" : "judge";
}

/** No other code is seeded, and the prompt names no file to be made. */
function isOnlyCandidate({ files, prompt }: Task, path: string): boolean {
  const others = [...Object.keys(files), ...(prompt.match(/[\w/-]+\.[a-z]\w*/g) ?? [])];
  return others.every((other) => path.endsWith(other) || (Object.hasOwn(files, other) && !CODE.test(other)));
}
