import { CODE, looksLikeTest, mentionOf } from "../../../grade/starter/file-names.ts";
import { followCommand, type UsedFile } from "../../../grade/starter/follow-command.ts";
import { type CorpusTask, holdsAsSeeded, seededText } from "../format.ts";

/** A file of the workspace by which the agent could change what a command check decides. */
export interface GuardedFile {
  path: string;
  role: FileRole;
  /** Whether the task says so itself. Otherwise pdesk has inferred the role. */
  declared: boolean;
  /** For a package.json, the only parts that matter. */
  keys?: string[][];
}

interface CheckDependencies {
  guards: GuardedFile[];
  /** The programs that the commands and their judges may call. */
  programs: string[];
}

const known = new WeakMap<CorpusTask, CheckDependencies>();

/** What a task's commands rely on. It is worked out once for a task. */
export function dependenciesOfChecks(task: CorpusTask): CheckDependencies {
  const dependencies = known.get(task) ?? findDependencies(task);
  known.set(task, dependencies);
  return dependencies;
}

function findDependencies(task: CorpusTask): CheckDependencies {
  const texts = new Map(Object.entries({ ...task.files, ...task.checkFiles }));
  const commands = task.checks.flatMap((check) =>
    check.type === "command" ? followCommand(check.command, texts) : [],
  );
  const guards = [
    ...Map.groupBy(
      commands.flatMap(({ files }) => files),
      ({ path }) => path,
    ),
  ]
    .filter(([path]) => !Object.hasOwn(task.checkFiles, path))
    .map(([path, uses]): GuardedFile => {
      const declared = declaredRole(task, path);
      return {
        path,
        role: declared ?? inferredRole(task, path, uses),
        declared: declared !== undefined,
        keys: uses.every(({ keys }) => keys) ? uses.flatMap(({ keys }) => keys ?? []) : undefined,
      };
    });
  // A program that the agent's own script lacks may be the very fault that it was to mend.
  const isJudge = (path: string): boolean =>
    Object.hasOwn(task.checkFiles, path) ||
    guards.some((guard) => guard.path === path && guard.role === "judge");
  const programs = commands
    .flatMap((command) => command.programs)
    .filter(({ from }) => !from || isJudge(from));
  return { guards, programs: [...new Set(programs.map(({ name }) => name))] };
}

/**
 * What a file is to a command check. A `judge`, such as a test, decides the result, so the check uses it as it was
 * seeded. A `subject` is what the agent was to work on, so the check uses it as the agent left it.
 */
type FileRole = "judge" | "subject";

const CHANGE =
  "fix|repair|correct|edit|change|modify|update|rewrite|implement|complete|finish|extend|refactor|create|add|write";
const FORBIDDING =
  /(\b(do|must|should|may) not|n['’]t|\bnever|\bwithout)( \w+)? (chang|modif|edit|touch|alter|delet|remov|rewrit|updat)|\b(unchanged|untouched|alone|as it is|off.limits)\b/i;
const ABOUT_JUDGING = /\b(run|pass|succeed|check|verif|test|confirm|validat|grad)/i;
const CAN_JUDGE =
  /\bassert|\bexit(Code)?\s*[( =]\s*[^\s0)]|\b(throw|raise)\b|\bexpect\(|\b(test|grep|diff|cmp) |\[ |^\s*(set -e|node |npm |python3? )/m;

/** The role that the task gives a file by `editable`, `expectNoChange` or a file-unchanged check. */
function declaredRole(task: CorpusTask, path: string): FileRole | undefined {
  const pinned = task.checks.some((check) => check.type === "file-unchanged" && check.path === path);
  if (pinned || task.expectNoChange) return "judge";
  return task.editable.includes(path) ? "subject" : undefined;
}

/**
 * Guesses a role from the prompt and the file, by the surest signs first. In doubt it is a judge, so that
 * editing it is no way to pass.
 */
function inferredRole(task: CorpusTask, path: string, uses: readonly UsedFile[]): FileRole {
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
function isOnlyCandidate({ files, prompt }: CorpusTask, path: string): boolean {
  const others = [...Object.keys(files), ...(prompt.match(/[\w/-]+\.[a-z]\w*/g) ?? [])];
  return others.every((other) => path.endsWith(other) || (Object.hasOwn(files, other) && !CODE.test(other)));
}
