import { join, posix } from "node:path";
import type { LeftOut } from "../../../record/formats/seal.ts";
import { goRecipe, javaRecipe, rustRecipe } from "./compiled.ts";
import { phpRecipe, rubyRecipe } from "./interpreted.ts";
import { launcherOf, prebuiltOf } from "./launchers.ts";
import { denoRecipe, hasWorkspaces, nodeRecipe } from "./node.ts";
import { pythonRecipe } from "./python.ts";
import { only, openProject, type Project, type Recipe } from "./recipe.ts";

/** The first with a start command gives it. A compiled server's package.json is for its page. */
const RECIPES = [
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
export interface Part {
  cwd: string;
  project: Project;
  recipes: Recipe[];
  start?: { line: string; guessed: boolean };
}

export interface Parts {
  top: Part;
  /** The one that the app starts in. */
  root: Part;
  /** All that are installed and built, in that order. */
  prepared: Part[];
  /** The folders below that have a start command. */
  startable: Part[];
}

export function partsOf(folder: string, leftOut: readonly LeftOut[]): Parts {
  const top = partAt(folder, ".", leftOut);
  const below = top.project
    .folders()
    .filter((name) => !NOT_THE_APP.test(name) && !leftOut.some(({ path }) => path === name))
    .map((name) => partAt(folder, name, leftOut));
  const startable = below.filter((part) => part.start);
  const rootBelow = startable.length > 0 || hasWork(top) ? only(startable) : only(below.filter(hasWork));
  const root = top.start ? top : (rootBelow ?? top);
  // A client or a server in a folder of its own comes first, unless the top folder's tools see to it.
  const others = hasWorkspaces(top.project) ? [] : below.filter((part) => part !== root && hasManifest(part));
  return { top, root, prepared: [...new Set([...others, top, root])], startable };
}

function partAt(folder: string, cwd: string, leftOut: readonly LeftOut[]): Part {
  const found = leftOut.find(({ path, why }) => why === "virtualenv" && posix.dirname(path) === cwd);
  const project = openProject(join(folder, cwd), found && { ...found, path: posix.basename(found.path) });
  const recipes = RECIPES.flatMap((recipe) => recipe(project) ?? []);
  const stated = recipes.find(({ start }) => start)?.start ?? launcherOf(project);
  const line = stated ?? recipes.find(({ guess }) => guess)?.guess ?? prebuiltOf(project);
  return { cwd, project, recipes, start: line === undefined ? undefined : { line, guessed: !stated } };
}

function hasWork({ recipes }: Part): boolean {
  return recipes.some(({ install, build }) => install ?? build);
}

function hasManifest({ project }: Part): boolean {
  return Boolean(project.first("package.json", "requirements.txt", "pyproject.toml") ?? project.virtualenv);
}
