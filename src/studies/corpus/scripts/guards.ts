import { isTestMaterial, looksLikeTest, refersTo } from "../../../grade/starter/file-names.ts";
import { followCommand, type UsedFile } from "../../../grade/starter/follow-command.ts";
import { shellWord } from "../../../system/shell/word.ts";
import { type CorpusTask, type FileCheck, holdsAsSeeded } from "../format.ts";
import { canFail, givesResults, isCode, readsOtherFiles, takesArguments } from "./source-signs.ts";

/**
 * What a file is to a command check. A `judge`, such as a test, decides the result, so the check uses it as it was
 * seeded. A `subject` is what the agent was to work on, so the check uses it as the agent left it.
 */
type FileRole = "judge" | "subject";

/** A file of the workspace by which the agent could change what a command check decides. */
export interface GuardedFile {
  path: string;
  /** Undefined where it cannot be told, and the task is refused. */
  role: FileRole | undefined;
  /** Whether the task itself gives the role. */
  declared: boolean;
  /** For a package.json, the only parts that matter. */
  keys?: string[][];
}

interface CheckDependencies {
  guards: GuardedFile[];
  /** Seeded files that are no code, and that a judge names. */
  inputs: string[];
  /** The programs that the commands and their judges may call. */
  programs: string[];
}

type Texts = ReadonlyMap<string, string>;

/** A file that a command comes to, directly or through a judge. */
interface Reached extends GuardedFile {
  /** Each way in which it is used. */
  as: UsedFile["as"][];
}

const known = new WeakMap<CorpusTask, CheckDependencies>();

/** What a task's commands rely on. It is worked out once for a task, and never from its prompt. */
export function dependenciesOfChecks(task: CorpusTask): CheckDependencies {
  return known.getOrInsertComputed(task, findDependencies);
}

function findDependencies(task: CorpusTask): CheckDependencies {
  const texts = new Map(Object.entries({ ...task.files, ...task.checkFiles }));
  const lines = task.checks.flatMap((check) => (check.type === "command" ? check.command : []));
  const commands = lines.map((line) => followCommand(line, texts));
  const { reached, inputs } = followJudges(
    task,
    texts,
    commands.flatMap(({ files }) => files),
  );
  const hasInput =
    inputs.length > 0 ||
    [...texts].some(([path, text]) => !isCode(path, text) && lines.some((line) => refersTo(line, path)));
  if (task.editable.length === 0 && !hasInput) settleByWhatIsLeft(reached, texts);

  // A program that the agent's own script lacks may be the very fault that it was to mend.
  const isJudge = (file: string): boolean =>
    reached.some(({ path, role }) => path === file && role === "judge");
  const programs = commands
    .flatMap((command) => command.programs)
    .filter(({ from }) => !from || isJudge(from));
  return {
    guards: reached.filter(({ path }) => !Object.hasOwn(task.checkFiles, path)),
    inputs: inputs.filter((path) => Object.hasOwn(task.files, path)),
    programs: [...new Set(programs.map(({ name }) => name))],
  };
}

/** Goes on from each judge to the files that it names. What only the work loads is the work too, as the agent could as well copy it in. */
function followJudges(
  task: CorpusTask,
  texts: Texts,
  first: UsedFile[],
): { reached: Reached[]; inputs: string[] } {
  const reached = new Map<string, Reached>();
  const unnamed = new Set(texts.keys());
  const inputs: string[] = [];
  const take = (files: UsedFile[]): void => {
    for (const [path, uses] of Map.groupBy(files, (file) => file.path)) {
      if (reached.has(path)) continue;
      const keys = uses.every((use) => use.keys) ? uses.flatMap((use) => use.keys ?? []) : undefined;
      const file = { path, keys, as: uses.map(({ as }) => as) };
      const stated = statedRole(task, file);
      reached.set(path, {
        ...file,
        declared: stated !== undefined,
        role: stated ?? plainRole(task, file, texts),
      });
      unnamed.delete(path);
    }
  };
  take(first);
  for (const { path, role, as } of reached.values()) {
    const text = texts.get(path) ?? "";
    if (role !== "judge" || !isCode(path, text)) continue;
    // The commands were followed as far as the scripts that they run themselves.
    if (as.every((use) => use === "named")) take(followCommand(`sh ${shellWord(`./${path}`)}`, texts).files);
    for (const name of unnamed) {
      if (!refersTo(text, name)) continue;
      unnamed.delete(name);
      if (isCode(name, texts.get(name) ?? "")) take([{ path: name, as: "named" }]);
      else inputs.push(name);
    }
  }
  const isOpen = (path: string): boolean =>
    !reached.has(path) && !task.checks.some((check) => pins(check, path));
  return { reached: [...reached.values()], inputs: inputs.filter(isOpen) };
}

function pins(check: CorpusTask["checks"][number], path: string): boolean {
  return check.type === "file-unchanged" && check.path === path;
}

function checksOn(task: CorpusTask, path: string): FileCheck[] {
  return task.checks.filter((check): check is FileCheck => check.type !== "command" && check.path === path);
}

type Use = Pick<Reached, "path" | "keys" | "as">;

/** The role that the task gives a file. */
function statedRole(task: CorpusTask, { path, keys }: Use): FileRole | undefined {
  if (
    task.expectNoChange ||
    Object.hasOwn(task.checkFiles, path) ||
    task.checks.some((check) => pins(check, path))
  )
    return "judge";
  // A package.json may need a new version while the script that runs the tests must stay.
  const isAboutIt = (check: FileCheck): boolean =>
    !keys || ("text" in check && keys.some((key) => check.text.includes(`"${key.at(-1)}"`)));
  const mustChange = checksOn(task, path).some((check) => !holdsAsSeeded(check, task) && isAboutIt(check));
  return mustChange || task.editable.includes(path) ? "subject" : undefined;
}

/** Where a task lists the work, all else is a judge. Where it does not, only a file that can be nothing else has a role. */
function plainRole(task: CorpusTask, { path, as }: Use, texts: Texts): FileRole | undefined {
  if (task.editable.length > 0 || as.includes("test") || as.includes("setting")) return "judge";
  const text = texts.get(path) ?? "";
  const isRunDirectly = as.some((use) => use !== "named");
  if (isRunDirectly && looksLikeTest(path)) return "judge";
  const decides =
    canFail(path, text) || [...texts.keys()].some((each) => isTestMaterial(each) && refersTo(text, each));
  // A check on a part of a file leaves the rest of it to the agent.
  if (checksOn(task, path).some(({ type }) => type === "file-contains"))
    return isRunDirectly || decides ? undefined : "subject";
  return decides && !takesArguments(text) && (as.includes("script") || !givesResults(text))
    ? "judge"
    : undefined;
}

/**
 * Some file that the commands depend on must be the agent's to change. Where they depend on nothing but the files in
 * `reached`, the one file that a judge loads must be that file. With none, a script that looks like a judge may be it.
 */
function settleByWhatIsLeft(reached: Reached[], texts: Texts): void {
  const paths = [...texts.keys()];
  const [open, ...others] = reached.filter(({ role }) => role !== "judge");
  if (others.length > 0 || open?.role === "subject") return;
  const isSeeded = (name: string): boolean => paths.some((path) => refersTo(name, path));
  if (reached.some(({ path }) => readsOtherFiles(texts.get(path) ?? "", isSeeded))) return;
  const isTold = ({ declared, as }: Reached): boolean =>
    declared || as.includes("test") || as.includes("setting");
  if (!open) {
    // A runner may compile source that no test names.
    if (reached.some(({ as }) => as.includes("test"))) return;
    for (const file of reached) if (!isTold(file)) file.role = undefined;
    return;
  }
  const isLoaded = ({ as }: Reached): boolean => as.every((use) => use === "named");
  const namesOthers = paths.some((path) => path !== open.path && refersTo(texts.get(open.path) ?? "", path));
  const isAlone = reached.every((file) => file === open || isTold(file) || !isLoaded(file));
  if (isLoaded(open) && isAlone && !namesOthers) open.role = "subject";
}
