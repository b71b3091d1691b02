import { existsSync, statSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { HARBOR_FILES } from "../../record/formats/harbor.ts";
import type { ScenarioConfig } from "../../record/formats/scenario.ts";
import { RESULTS_FILES, trialFolderOf } from "../../record/trial-paths.ts";
import { SNAPSHOT_FILE } from "../../serve/docs/load-corpus.ts";
import { loadOpenApi } from "../../serve/docs/openapi/load.ts";
import { listFolder } from "../../serve/docs/source/files.ts";
import { type LoadedScenario, SCENARIO_FILE } from "../../serve/scenario/load.ts";
import { isInside } from "../../system/disk-paths.ts";
import { usageError } from "../../system/error.ts";
import type { KeyPath } from "../../system/text/yaml-file.ts";
import type { FileSet } from "./file-set.ts";

const FILES = "files";
const MOST_MIB = 2048;
/** A folder that holds one of these is the output of pdesk or of Harbor. */
const SIGNS_OF_OUTPUT = [RESULTS_FILES.experiment, "job.log", `tests/${HARBOR_FILES.task}`];

export interface Carried {
  /** What loads it: a built-in name, or a path among the files. */
  name: string;
  files: FileSet;
  /** The docs among them, each by its path here or else by its text. */
  published: Set<string>;
  /** Every file in a folder of docs, by its path here. */
  docs: Set<string>;
}

/** A scenario's folder and all that its keys name, laid out as they lie here. Hidden files such as `.env` stay behind. */
export async function carry({ source, reference }: LoadedScenario): Promise<Carried> {
  const { folder, builtIn, onDisk } = source;
  if (builtIn) return { name: basename(folder), files: new Map(), published: new Set(), docs: new Set() };
  const named = new Set([folder]);
  const specs = new Set<string>();
  const docs = new Set<string>();
  const config = portable(source.config, (key, path, kind) => {
    const full = onDisk(key, path, kind);
    (key.at(-1) === "openapi" ? specs : named).add(full);
    if (key.includes("docs") || key.includes("edits")) docs.add(full);
    return relative(folder, full).replaceAll(sep, "/") || ".";
  });

  let root = folder;
  while (![...named, ...specs].every((path) => isInside(root, path)) && root !== dirname(root))
    root = dirname(root);
  const placeOf = (path: string): string => join(FILES, relative(root, path)).replaceAll(sep, "/");
  const isLeft = (path: string): boolean =>
    path === reference ||
    path.endsWith(".checks") ||
    (dirname(path) === folder && /^scenario\.(ya?ml|json)$/.test(basename(path))) ||
    (path.endsWith(".log") && existsSync(trialFolderOf(path))) ||
    SIGNS_OF_OUTPUT.some((sign) => existsSync(join(path, sign)));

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
  // The files that it refers to may lie anywhere, so they go along inside it.
  for (const spec of specs) {
    const text = JSON.stringify(await loadOpenApi(spec));
    files.set(placeOf(spec), text);
    published.add(text);
  }
  files.set(placeOf(join(folder, SCENARIO_FILE)), JSON.stringify(config, null, 2));
  return { name: placeOf(folder), files, published, docs: inDocs };
}

type Move = (key: KeyPath, path: string, kind: "file" | "folder") => string;

/** With every path relative, and without what neither the sidecar nor the verifier needs. A site goes as its snapshot. */
function portable(original: ScenarioConfig, move: Move): ScenarioConfig {
  const config = structuredClone(original);
  const moveIn = <Name extends string>(
    owner: Partial<Record<NoInfer<Name>, string>> | undefined,
    key: KeyPath,
    kinds: Record<Name, "file" | "folder">,
  ): void => {
    for (const name of Object.keys(kinds) as Name[]) {
      const path = owner?.[name];
      if (owner && path !== undefined) owner[name] = move([...key, name], path, kinds[name]);
    }
  };
  const DOCS = { folder: "folder", openapi: "file", llms: "file" } as const;
  moveIn(config.docs, ["docs"], DOCS);
  if (config.docs)
    config.docs.assets = config.docs.assets.map((path, index) =>
      move(["docs", "assets", index], path, "folder"),
    );
  moveIn(config.api, ["api"], { files: "folder" });
  for (const [index, arm] of (config.arms ?? []).entries()) {
    if (typeof arm === "string") continue;
    moveIn(arm, ["arms", index], { edits: "folder" });
    moveIn(arm.docs, ["arms", index, "docs"], DOCS);
    arm.env = undefined;
  }
  for (const [index, { evidence = [] }] of config.outcomes.entries())
    for (const [at, step] of evidence.entries())
      moveIn(step, ["outcomes", index, "evidence", at], { script: "file", hidden: "folder" });
  return { ...config, reference: undefined };
}
