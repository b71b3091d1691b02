import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { hiddenTestPaths } from "../../grade/steps/hidden-tests.ts";
import { isOutputFolder } from "../../record/starter.ts";
import { trialFolderOf } from "../../record/trial-paths.ts";
import { SNAPSHOT_FILE } from "../../serve/docs/load-corpus.ts";
import { loadOpenApi } from "../../serve/docs/openapi/load.ts";
import { listFolder } from "../../serve/docs/source/files.ts";
import type { LoadedScenario } from "../../serve/scenario/load.ts";
import { type NamedPath, sharedPaths, taskPaths } from "../../serve/scenario/named-paths.ts";
import type { ScenarioSource } from "../../serve/scenario/scenario-file.ts";
import { SCENARIO_FILE } from "../../serve/scenario/scenario-file.ts";
import { isInside } from "../../system/disk-paths.ts";
import { usageError } from "../../system/error.ts";
import type { KeyPath } from "../../system/json.ts";
import { type FileSet, filesOfApp, within } from "./file-set.ts";

const FILES = "files";
const MOST_MIB = 2048;

export interface Carried {
  /** What loads it: a built-in name, or a path among the files. */
  name: string;
  files: FileSet;
  /** The docs among them, each by its path here or else by its text. */
  published: Set<string>;
  /** Every file in a folder of docs, by its path here. */
  docs: Set<string>;
}

/** A scenario's folder and all that its keys name, laid out as they lie here. Hidden files such as `.env` stay behind, except a starter's. */
export async function carry({ source, tasks }: LoadedScenario): Promise<Carried> {
  const { folder, builtIn } = source;
  if (builtIn) return { name: basename(folder), files: new Map(), published: new Set(), docs: new Set() };
  const named = new Set([folder]);
  const specs = new Set<string>();
  const docs = new Set<string>();
  const starters = new Set<string>();
  const tests = new Set<string>();
  const written = portable(source, (key, full) => {
    (key[0] === "starter" ? starters : key.at(-1) === "openapi" ? specs : named).add(full);
    if (key.at(-1) === "hidden") tests.add(full);
    if (key.includes("docs") || key.includes("edits")) docs.add(full);
  });
  const apps = new Set(tasks.flatMap(({ reference, wrong }) => [reference, ...wrong]));

  let root = folder;
  while (![...named, ...specs, ...starters].every((path) => isInside(root, path)) && root !== dirname(root))
    root = dirname(root);
  const placeOf = (path: string): string => join(FILES, relative(root, path)).replaceAll(sep, "/");
  const isLeft = (path: string): boolean =>
    apps.has(path) ||
    starters.has(path) ||
    path.endsWith(".checks") ||
    (dirname(path) === folder && /^scenario\.(ya?ml|json)$/.test(basename(path))) ||
    (path.endsWith(".log") && existsSync(trialFolderOf(path))) ||
    isOutputFolder(path);

  const files: FileSet = new Map();
  const published = new Set<string>();
  const inDocs = new Set<string>();
  let bytes = 0;
  for (const path of named) {
    const listed = statSync(path).isDirectory()
      ? listFolder(path, (name) => isLeft(join(path, name))).files
      : new Map([["", path]]);
    for (const [name, from] of listed) {
      if (!files.has(placeOf(join(path, name)))) bytes += statSync(from).size;
      if (bytes > MOST_MIB * 2 ** 20) {
        const problem = `The scenario's files are over ${MOST_MIB} MiB, reached at ${from}.`;
        throw usageError("scenario_too_large", problem, `Give ${SCENARIO_FILE} a folder of its own.`);
      }
      files.set(placeOf(join(path, name)), { from });
      if (docs.has(path) && path !== folder) inDocs.add(from);
      const isPage = docs.has(path) && (name === "" || /\.mdx?$/i.test(name));
      if (isPage || name.startsWith(SNAPSHOT_FILE)) published.add(from);
    }
  }
  // A test runner's settings are often in a file such as .mocharc.json.
  for (const path of tests)
    for (const name of hiddenTestPaths(path))
      files.set(placeOf(join(path, name)), { from: join(path, name) });
  // The files that it refers to may lie anywhere, so they go along inside it.
  for (const spec of specs) {
    const text = JSON.stringify(await loadOpenApi(spec));
    files.set(placeOf(spec), text);
    published.add(text);
  }
  for (const path of starters) {
    const starter = await tasks.find((task) => task.starter?.folder === realpathSync(path))?.starter?.read();
    // One that every task replaces must still be there to be loaded.
    const own: FileSet = starter ? filesOfApp(starter) : new Map([[".keep", ""]]);
    for (const [name, file] of within(placeOf(path), own)) files.set(name, file);
  }
  for (const [path, config] of written) files.set(placeOf(path), JSON.stringify(config, null, 2));
  return { name: placeOf(folder), files, published, docs: inDocs };
}

/**
 * The scenario.yaml and each task.yaml by their paths, with every path in them relative, and without what neither the
 * sidecar nor the verifier needs. A site goes as its snapshot. `onPath` hears of each path that stays.
 */
function portable(source: ScenarioSource, onPath: (key: KeyPath, full: string) => void): Map<string, object> {
  const move = (paths: NamedPath[], { folder, onDisk }: Pick<ScenarioSource, "folder" | "onDisk">): void => {
    for (const { key, path, kind, set } of paths) {
      const full = onDisk(key, path, kind);
      onPath(key, full);
      set(relative(folder, full).replaceAll(sep, "/") || ".");
    }
  };
  const config = structuredClone(source.config);
  move(sharedPaths(config), source);
  for (const arm of config.arms ?? []) if (typeof arm !== "string") arm.env = undefined;

  const files = new Map<string, object>();
  const inline = source.tasks.flatMap((task) => {
    const own = { ...structuredClone(task.config), reference: undefined, wrong: undefined };
    move(taskPaths(own), task);
    if (task.file === undefined) return own;
    files.set(task.file, own);
    return [];
  });
  if (typeof config.tasks === "string")
    move(
      [
        {
          key: ["tasks"],
          path: config.tasks,
          kind: "folder",
          set: (tasks) => Object.assign(config, { tasks }),
        },
      ],
      source,
    );
  const tasks = config.tasks === undefined ? inline[0] : inline.length > 0 && { tasks: inline };
  return files.set(join(source.folder, SCENARIO_FILE), { ...config, ...tasks });
}
