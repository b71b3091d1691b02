import { join } from "node:path";
import { listFolder } from "../../serve/docs/source/files.ts";
import type { LoadedScenario } from "../../serve/scenario/load.ts";
import type { FileSet } from "./file-set.ts";

/** The built-in graders are tested with these. */
const BUILT_IN = new Map([
  ["parts-desk", "reference"],
  ["team-room", "app"],
]);

/** The files of an app that passes, where the scenario has one. */
export function referenceApp({ name, reference, source }: LoadedScenario): FileSet | undefined {
  const own = source.builtIn ? BUILT_IN.get(name) : undefined;
  const folder = reference ?? (own && join(source.folder, own));
  if (!folder) return undefined;
  return new Map(Array.from(listFolder(folder).files, ([path, from]) => [path, { from }]));
}
