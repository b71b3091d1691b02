import { asObject, asText, type JsonObject, parseJson } from "../../../system/json.ts";
import { shellWord } from "../../../system/shell/word.ts";
import type { Project, Recipe } from "./recipe.ts";

const INSTALLS = {
  npm: "npm install --include=dev --no-audit --no-fund",
  pnpm: "pnpm install --no-frozen-lockfile",
  yarn: "yarn install",
  bun: "bun install",
};
type Manager = keyof typeof INSTALLS;

const LOCKFILES: Record<string, Manager> = {
  "package-lock.json": "npm",
  "pnpm-lock.yaml": "pnpm",
  "yarn.lock": "yarn",
  "bun.lock": "bun",
  "bun.lockb": "bun",
};
const PACKAGE_LISTS = ["dependencies", "devDependencies", "optionalDependencies"];
const INSTALL_SCRIPTS = ["preinstall", "install", "postinstall", "prepare"];

/** `sources` is one more folder that may hold the entry file of the project's package.json. */
export function nodeRecipe(project: Project, sources?: string): Recipe | undefined {
  const manifest = packageOf(project);
  const scripts = asObject(manifest.scripts);
  const entry = entryOf(project, manifest, project.first("package.json") && sources);
  if (!project.first("package.json")) return entry && { needs: [entry.runtime], guess: entry.line };

  const manager = managerOf(project, manifest);
  const script = (...names: string[]): string | undefined => {
    const name = names.find((candidate) => asText(scripts[candidate]));
    return name && `${manager} run ${name}`;
  };
  const nothingToInstall =
    Object.keys(manifest).length > 0 &&
    Object.keys(dependenciesOf(project)).length === 0 &&
    !hasWorkspaces(project) &&
    !script(...INSTALL_SCRIPTS);
  return {
    needs: manager === "bun" ? ["bun"] : ["node", manager],
    install: nothingToInstall ? undefined : INSTALLS[manager],
    // npm links to a package that is a folder, and the others copy it.
    installsOwnCode:
      script(...INSTALL_SCRIPTS) !== undefined ||
      hasWorkspaces(project) ||
      (manager !== "npm" &&
        Object.values(dependenciesOf(project)).some((range) => /^(file:|\.)/.test(String(range)))),
    build: script("build"),
    test: /no test specified/.test(String(scripts.test)) ? undefined : script("test"),
    start: script("start"),
    guess: script("dev", "serve") ?? entry?.line,
    bin: "node_modules/.bin",
  };
}

export function denoRecipe(project: Project): Recipe | undefined {
  const task = /"(start|dev)"\s*:/.exec(project.text(project.first("deno.json", "deno.jsonc") ?? ""))?.[1];
  return task ? { needs: ["deno"], start: `deno task ${task}` } : undefined;
}

export function hasWorkspaces(project: Project): boolean {
  return Boolean(packageOf(project).workspaces ?? project.first("pnpm-workspace.yaml"));
}

export function dependenciesOf(project: Project): JsonObject {
  const manifest = packageOf(project);
  return Object.assign({}, ...PACKAGE_LISTS.map((list) => asObject(manifest[list])));
}

function packageOf(project: Project): JsonObject {
  return asObject(parseJson(project.text("package.json")));
}

function managerOf(project: Project, manifest: JsonObject): Manager {
  const named = asText(manifest.packageManager)?.split("@")[0];
  if (named && Object.hasOwn(INSTALLS, named)) return named as Manager;
  return LOCKFILES[project.first(...Object.keys(LOCKFILES)) ?? ""] ?? "npm";
}

function entriesIn(...folders: string[]): string[] {
  return ["js", "mjs", "cjs", "ts", "mts"].flatMap((ending) =>
    folders.flatMap((folder) =>
      ["server", "app", "index", "main"].map((name) => `${folder}${name}.${ending}`),
    ),
  );
}

/** A script for the browser often has an entry file's name too, so an entry must be seen to be a server. */
function entryOf(
  project: Project,
  manifest: JsonObject,
  sources?: string,
): { runtime: string; line: string } | undefined {
  const main = asText(manifest.main);
  const builtLater = main !== undefined && !project.first(main) && asText(asObject(manifest.scripts).build);
  const forBrowser = (source: string): boolean =>
    /\b(document|window)\.\w/.test(source) && !/\b(listen|serve|createServer)\(/.test(source);
  const file = builtLater
    ? main
    : [
        ...(main ? [main] : []),
        ...entriesIn("", "src/"),
        ...(sources ? entriesIn(`${sources}/`, `${sources}/src/`) : []),
      ].find((path) => project.first(path) && !forBrowser(project.text(path)));
  if (file === undefined) return undefined;
  const source = project.text(file);
  const run = (runtime: string, words = runtime): { runtime: string; line: string } => ({
    runtime,
    line: `${words} ${shellWord(file)}`,
  });
  if (/\bBun\.serve\b/.test(source) || managerOf(project, manifest) === "bun") return run("bun");
  if (/\bDeno\.serve\b/.test(source)) return run("deno", "deno run --allow-all");
  const loader = ["tsx", "ts-node"].find((name) => name in dependenciesOf(project));
  return run("node", (/\.m?ts$/.test(file) && loader) || "node");
}
