import { readdirSync } from "node:fs";
import { isAbsolute, join, posix } from "node:path";
import type { LeftOut } from "../../../record/formats/seal.ts";
import { isInside } from "../../../system/disk-paths.ts";
import { type PdeskError, usageError } from "../../../system/error.ts";
import { launcherOf, prebuiltOf } from "./launchers.ts";
import { denoRecipe, dependenciesOf, hasWorkspaces, nodeRecipe } from "./node.ts";
import { goRecipe, javaRecipe, phpRecipe, rubyRecipe, rustRecipe } from "./other-languages.ts";
import { pythonRecipe } from "./python.ts";
import { only, openProject, type Project, type Recipe } from "./recipe.ts";

/** A shell command line, and the folder of the app that it runs in. */
export interface AppCommand {
  line: string;
  cwd: string;
  /** Whether it downloads packages. */
  fetches?: boolean;
  /** Whether pdesk inferred it from the files, and nobody wrote it down. */
  guessed?: boolean;
}

export interface AppPlan {
  /** The folder of the app's main manifest: `.`, or one below. */
  root: string;
  /** The folder that a scenario's commands run in: `.`, or `root` where the top folder holds only that and notes. */
  top: string;
  needs: string[];
  install: AppCommand[];
  /** Whether an edit to any file, and not only to a list of packages, may change what the install makes. */
  installsOwnCode: boolean;
  build: AppCommand[];
  test?: AppCommand;
  start?: AppCommand;
  /** The folders that could each be started, where that is why there is no start command. */
  rivals: string[];
  bins: string[];
}

/** The first with a start command gives it. A compiled server's package.json is for its page. */
const RECIPES: ((project: Project, sources?: string) => Recipe | undefined)[] = [
  denoRecipe,
  goRecipe,
  rustRecipe,
  javaRecipe,
  nodeRecipe,
  pythonRecipe,
  rubyRecipe,
  phpRecipe,
];
const NOT_THE_APP =
  /^(node_modules|vendor|target|dist|build|public|static|assets|templates|docs?|examples?|samples?|tests?|e2e|scripts|tools|tmp)$/;

/** The app's top folder, or one directly below it. */
interface AppFolder {
  cwd: string;
  project: Project;
  recipes: Recipe[];
  start?: { line: string; guessed: boolean };
}

interface AppFolders {
  top: AppFolder;
  root: AppFolder;
  start?: AppCommand;
  /** All that are installed and built, in that order. */
  prepared: AppFolder[];
  /** The folders below that have a start command. */
  startable: AppFolder[];
}

/** Works out from an app's files how it is installed, built, tested and started. Runs nothing. */
export function planApp(folder: string, leftOut: readonly LeftOut[], start?: string): AppPlan {
  const { top, root, start: found, prepared, startable } = foldersOf(folder, leftOut);
  for (const part of prepared) refuseOutsidePackages(folder, part);
  const chosen = start === undefined ? found : { line: start, cwd: "." };
  const isUsed = ({ install, build, start: stated, guess }: Recipe): unknown =>
    install ?? build ?? (chosen && chosen.line === (stated ?? guess));
  const topBuildsAll = hasWorkspaces(top.project) && top.recipes.some(({ build }) => build);
  return {
    root: root.cwd,
    top: holdsOnly(top, root) ? root.cwd : ".",
    needs: [
      ...new Set(prepared.flatMap(({ recipes }) => recipes.filter(isUsed).flatMap(({ needs }) => needs))),
    ],
    install: commandsOf(prepared, "install", root),
    installsOwnCode: prepared.some(({ recipes }) => recipes.some((recipe) => recipe.installsOwnCode)),
    build: commandsOf(topBuildsAll ? [top] : prepared, "build", root),
    test: commandsOf([root, ...prepared.filter(({ cwd }) => cwd === found?.cwd)], "test", root)[0],
    start: chosen,
    rivals: startable.map(({ cwd }) => cwd),
    bins: [...new Set([root, ...prepared])].flatMap(({ cwd, recipes }) =>
      recipes.flatMap(({ bin }) => (bin ? join(cwd, bin) : [])),
    ),
  };
}

/** An agent may put the whole app in a folder of its own. A lone `src` is rather a part of the folder above it. */
function holdsOnly({ project }: AppFolder, { cwd }: AppFolder): boolean {
  const isNote = (name: string): boolean => /^\.|\.(md|txt|log)$|^licen[cs]e$/i.test(name);
  return cwd !== "src" && readdirSync(project.folder).every((name) => name === cwd || isNote(name));
}

/** That the app needs a folder other than `root` is a guess. */
function commandsOf(parts: AppFolder[], step: "install" | "build" | "test", root: AppFolder): AppCommand[] {
  return parts.flatMap(({ cwd, recipes }) =>
    recipes.flatMap((recipe) => {
      const fetches = step === "install" || (step === "build" && recipe.buildFetches);
      return recipe[step] ? { line: recipe[step], cwd, fetches, guessed: cwd !== root.cwd } : [];
    }),
  );
}

/** In a copy such a path leads nowhere, and the failure would be laid at the app's door. */
function refuseOutsidePackages(folder: string, { project }: AppFolder): void {
  for (const [name, range] of Object.entries(dependenciesOf(project))) {
    const path = /^(?:file:|link:|(?=\.\.\/))(.+)/.exec(String(range))?.[1];
    if (path === undefined || isAbsolute(path) || isInside(folder, join(project.folder, path))) continue;
    const problem = `The app takes the package ${name} from ${path}, outside its folder, so a copy cannot be installed.`;
    throw usageError(
      "outside_package",
      problem,
      "Move the package into the app's folder, or give the folder above.",
    );
  }
}

/** Not knowing how to start an app is no verdict on it. */
export function noStartCommand({ rivals }: AppPlan): PdeskError {
  const problem =
    rivals.length > 1
      ? `More than one folder of the app could be started: ${rivals.join(", ")}.`
      : "The app has no start script, launcher or usual entry file.";
  return usageError("no_start_command", problem, "Pass --start with the command that starts it.");
}

function foldersOf(folder: string, leftOut: readonly LeftOut[]): AppFolders {
  const below = openProject(folder)
    .folders()
    .filter((name) => !NOT_THE_APP.test(name) && !leftOut.some(({ path }) => path === name))
    .map((name) => folderAt(folder, name, leftOut));
  // A folder with no manifest of its own holds source of the top folder's, which is run from there.
  const sources = only(below.filter((part) => part.start?.guessed && !hasManifest(part)))?.cwd;
  const top = folderAt(folder, ".", leftOut, sources);
  const startable = below.filter((part) => part.start);
  const rootBelow = startable.length > 0 || hasWork(top) ? only(startable) : only(below.filter(hasWork));
  const started = top.start ? top : (rootBelow ?? top);
  // A manifest at the top says what the app is, unless it only lists packages and a folder below has its own.
  const topLeads =
    hasManifest(top) && (!hasManifest(started) || top.recipes.some(({ build, test }) => build ?? test));
  const root = topLeads ? top : started;
  const start = started.start && {
    line: started.start.line,
    cwd: started.cwd,
    guessed: started.start.guessed || started !== root,
  };
  // A client or a server in a folder of its own comes first, unless the top folder's tools see to it.
  const others = hasWorkspaces(top.project)
    ? []
    : below.filter((part) => part !== started && hasManifest(part));
  return { top, root, start, prepared: [...new Set([...others, top, started])], startable };
}

function folderAt(folder: string, cwd: string, leftOut: readonly LeftOut[], sources?: string): AppFolder {
  const found = leftOut.find(({ path, why }) => why === "virtualenv" && posix.dirname(path) === cwd);
  const project = openProject(join(folder, cwd), found && { ...found, path: posix.basename(found.path) });
  const recipes = RECIPES.flatMap((recipe) => recipe(project, sources) ?? []);
  const stated = recipes.find(({ start }) => start)?.start ?? launcherOf(project);
  const line = stated ?? recipes.find(({ guess }) => guess)?.guess ?? prebuiltOf(project);
  return { cwd, project, recipes, start: line === undefined ? undefined : { line, guessed: !stated } };
}

function hasWork({ recipes }: AppFolder): boolean {
  return recipes.some(({ install, build }) => install ?? build);
}

function hasManifest({ project }: AppFolder): boolean {
  return Boolean(project.first("package.json", "requirements.txt", "pyproject.toml") ?? project.virtualenv);
}
