import { isAbsolute, join } from "node:path";
import type { LeftOut } from "../../../record/formats/seal.ts";
import { isInside } from "../../../system/disk-paths.ts";
import { type PdeskError, usageError } from "../../../system/error.ts";
import { dependenciesOf, hasWorkspaces } from "./node.ts";
import { type Part, partsOf } from "./parts.ts";
import type { Recipe } from "./recipe.ts";

/** A shell command line, and the folder of the app that it runs in. */
export interface Task {
  line: string;
  cwd: string;
  /** Whether it downloads packages. */
  fetches?: boolean;
  /** Whether pdesk inferred it from the files, and nobody wrote it down. */
  guessed?: boolean;
}

export interface Plan {
  /** The folder that the app starts in: `.`, or one below. */
  root: string;
  needs: string[];
  install: Task[];
  build: Task[];
  test?: Task;
  start?: Task;
  /** The folders that could each be started, where that is why there is no start command. */
  rivals: string[];
  bins: string[];
}

/** Works out from an app's files how it is installed, built, tested and started. Runs nothing. */
export function planApp(folder: string, leftOut: readonly LeftOut[], start?: string): Plan {
  const { top, root, prepared, startable } = partsOf(folder, leftOut);
  for (const part of prepared) refuseOutsidePackages(folder, part);
  const chosen =
    start === undefined ? root.start && { ...root.start, cwd: root.cwd } : { line: start, cwd: "." };
  const isUsed = ({ install, build, start: stated, guess }: Recipe): unknown =>
    install ?? build ?? (chosen && chosen.line === (stated ?? guess));
  const topBuildsAll = hasWorkspaces(top.project) && top.recipes.some(({ build }) => build);
  return {
    root: root.cwd,
    needs: [
      ...new Set(prepared.flatMap(({ recipes }) => recipes.filter(isUsed).flatMap(({ needs }) => needs))),
    ],
    install: tasksOf(prepared, "install"),
    build: tasksOf(topBuildsAll ? [top] : prepared, "build"),
    test: tasksOf([root], "test")[0],
    start: chosen,
    rivals: startable.map(({ cwd }) => cwd),
    bins: [...new Set([root, ...prepared])].flatMap(({ cwd, recipes }) =>
      recipes.flatMap(({ bin }) => (bin ? join(cwd, bin) : [])),
    ),
  };
}

function tasksOf(parts: Part[], step: "install" | "build" | "test"): Task[] {
  return parts.flatMap(({ cwd, recipes }) =>
    recipes.flatMap((recipe) => {
      const fetches = step === "install" || (step === "build" && recipe.buildFetches);
      return recipe[step] ? { line: recipe[step], cwd, fetches } : [];
    }),
  );
}

/** In a copy such a path leads nowhere, and the failure would be laid at the app's door. */
function refuseOutsidePackages(folder: string, { project }: Part): void {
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
export function noStartCommand({ rivals }: Plan): PdeskError {
  const problem =
    rivals.length > 1
      ? `More than one folder of the app could be started: ${rivals.join(", ")}.`
      : "The app has no start script, launcher or usual entry file.";
  return usageError("no_start_command", problem, "Pass --start with the command that starts it.");
}
