import {
  constants,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
} from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { SNAPSHOT_FILE } from "../../serve/docs/load-corpus.ts";
import { type FolderListing, listFolder } from "../../serve/docs/source/files.ts";
import {
  type DocsPlaces,
  type LoadedScenario,
  type LoadOptions,
  loadScenario,
  withPlaces,
} from "../../serve/scenario/load.ts";
import { namesDocs, sharedPaths } from "../../serve/scenario/named-paths.ts";
import { pathFrom } from "../../serve/scenario/scenario-file.ts";
import { isFolder, isInside, realPathToBe } from "../../system/disk-paths.ts";
import { PdeskError, usageError } from "../../system/error.ts";

const FILE_REF = /\$ref["']?\s*:\s*["']?([^\s#"',}]+)/g;
const MOST_LINKS = 40;
const NO_FILES: FolderListing = { files: new Map(), outside: [] };

/** For the real path of a file, the file to read in its place. Null takes it away. */
export type Replaced = ReadonlyMap<string, string | null>;

export interface OtherVersion {
  scenario: LoadedScenario;
  /** The real paths of the user's files that it was copied from, or lacks. */
  files: Set<string>;
}

/** The files and folders that hold a scenario's docs, those of its arms included. */
export function docsPathsOf({ source }: LoadedScenario, places?: DocsPlaces): string[] {
  const config = withPlaces(source.config, places);
  const named = sharedPaths(config).flatMap(({ key, path }) => (namesDocs(key) ? path : []));
  const site = config.docs?.site;
  const ofSite = site === undefined ? [] : [SNAPSHOT_FILE, ...(/^https?:\/\//i.test(site) ? [] : [site])];
  return [...named, ...ofSite].map((path) => pathFrom(source.folder, path));
}

/** What pdesk writes must not become pages, or an agent could read earlier attempts there. */
export function refuseInsideDocs(scenario: LoadedScenario, out: string): void {
  const [real, own] = [realPathToBe(resolve(out)), realPathToBe(scenario.source.folder)];
  const holder = docsPathsOf(scenario)
    .map(realPathToBe)
    .find((docs) => isInside(docs, real) && !(isInside(own, real) && !isInside(own, docs)));
  if (holder)
    throw usageError("bad_out", `${out} lies in ${holder}, which is served as docs.`, "Pass another --out.");
}

/**
 * The scenario with some of its docs' files replaced, and with today's tasks and API. The docs are copied below `into`
 * at their own whole paths, so that relative paths between them still hold.
 */
export async function otherVersion(
  scenario: LoadedScenario,
  replaced: Replaced,
  { name, into, ...options }: LoadOptions & { name: string; into: string },
): Promise<OtherVersion> {
  const docsAt = (path: string): string => join(into, path);
  const files = new Set<string>();
  const copied = new Set<string>();

  const contentOf = (path: string, links = 0): string | null => {
    const real = join(realPathToBe(dirname(path)), relative(dirname(path), path));
    files.add(real);
    const other = replaced.get(real);
    const from = other === undefined ? real : other;
    const stats = from === null ? undefined : lstatSync(from, { throwIfNoEntry: false });
    if (from === null || !stats || links > MOST_LINKS) return null;
    if (stats.isSymbolicLink()) return contentOf(resolve(dirname(real), readlinkSync(from)), links + 1);
    return stats.isFile() ? from : null;
  };
  const copy = (path: string, from: string | null): void => {
    if (from === null || copied.has(path)) return;
    copied.add(path);
    mkdirSync(dirname(docsAt(path)), { recursive: true });
    copyFileSync(from, docsAt(path), constants.COPYFILE_FICLONE);
    if (!/\.(json|ya?ml)$/i.test(path)) return;
    for (const [, target = ""] of readFileSync(from, "utf8").matchAll(FILE_REF)) {
      const part = resolve(dirname(path), target);
      if (!copied.has(part) && /\.\w+$/.test(part)) copy(part, contentOf(part));
    }
  };

  for (const root of docsPathsOf(scenario, options.places)) {
    const real = realPathToBe(root);
    const gone = [...replaced.keys()].flatMap((path) =>
      path !== real && isInside(real, path) ? relative(real, path) : [],
    );
    // A file that the scenario names is needed by both versions, even if it is new.
    if (!isFolder(root) && gone.length === 0) copy(root, contentOf(root) ?? (existsSync(root) ? root : null));
    else {
      mkdirSync(docsAt(root), { recursive: true });
      const { files: listed, outside } = isFolder(root) ? listFolder(root) : NO_FILES;
      for (const below of new Set([...listed.keys(), ...gone]).difference(new Set(outside))) {
        const path = join(root, below);
        // A name on disk may spell its accents in another way than the listing does.
        const onDisk = existsSync(path) ? path : (listed.get(below) ?? path);
        copy(path, contentOf(onDisk));
      }
    }
  }

  try {
    return { scenario: await loadScenario(name, { ...options, docsAt }), files };
  } catch (error) {
    if (!(error instanceof PdeskError)) throw error;
    throw new PdeskError(error.code, error.message.replaceAll(into, ""), error.remedy, error.exitCode);
  }
}
