import { existsSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import type { ScenarioConfig } from "../../record/formats/scenario.ts";
import { parseScenario } from "../../record/formats/scenario-parser.ts";
import type { DocsPlaces, LoadedScenario } from "../../serve/scenario/load.ts";
import { locateScenario, pathFrom } from "../../serve/scenario/scenario-file.ts";
import { realPathToBe } from "../../system/disk-paths.ts";
import { PdeskError } from "../../system/error.ts";
import { readTextFile } from "../../system/text/text-file.ts";
import type { Replaced } from "./other-version.ts";

/**
 * Where the earlier scenario.yaml had the docs and how it published them, if today's differs. A change may move them,
 * exclude a page, or add a llms.txt or skills. An OpenAPI file that is newly named serves both versions,
 * or each old fault that it shows would be new.
 */
export function earlierPlaces(
  name: string,
  { source: { config, folder } }: LoadedScenario,
  earlier: Replaced,
): DocsPlaces | undefined {
  const own = realPathToBe(folder);
  const file = join(own, basename(locateScenario(name)));
  const isNew = earlier.get(file) === null;
  const moved = [...earlier.keys()].filter((path) => basename(path) === basename(file) && !existsSync(path));
  const [found] = (isNew ? moved : [file]).flatMap((path) => {
    const then = configIn(earlier.get(path));
    return then?.docs && (!isNew || then.name === config.name) ? { docs: then.docs, at: dirname(path) } : [];
  });
  const now = config.docs;
  if (!found || !now) return undefined;

  const { docs, at } = found;
  const here = (path: string): string => (at === own ? path : relative(own, pathFrom(at, path)) || ".");
  const places: DocsPlaces = {
    folder: now.folder && docs.folder ? here(docs.folder) : now.folder,
    openapi: now.openapi && docs.openapi ? here(docs.openapi) : now.openapi,
    llms: docs.llms && here(docs.llms),
    skills: Array.isArray(docs.skills) ? docs.skills.map(here) : docs.skills && here(docs.skills),
    assets: docs.assets.map(here),
    exclude: docs.exclude,
    redirects: docs.redirects,
    nav: docs.nav,
  };
  return Bun.deepEquals({ ...now, ...places }, now) ? undefined : places;
}

function configIn(copy: string | null | undefined): ScenarioConfig | undefined {
  try {
    return copy ? parseScenario(readTextFile(copy, "the scenario", 1), copy).config : undefined;
  } catch (error) {
    if (error instanceof PdeskError) return undefined;
    throw error;
  }
}
