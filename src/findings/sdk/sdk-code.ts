import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { isFolder, isInside } from "../../system/disk-paths.ts";
import type { Sdk } from "./install.ts";

const LARGEST_FILE = 20 * 2 ** 20;

/** The text of each of an SDK's own files with one of these endings. */
export function* filesOf(sdk: Sdk, ending: RegExp): Generator<{ path: string; text: string }> {
  function* below(path: string): Generator<string> {
    if (!isFolder(path)) return yield path;
    for (const entry of readdirSync(path, { withFileTypes: true }))
      if (!entry.isSymbolicLink() && !/^(\.|node_modules$)/.test(entry.name))
        yield* below(join(path, entry.name));
  }
  for (const path of sdk.own.values().flatMap(below)) {
    const stats = ending.test(path) ? statSync(path) : undefined;
    if (stats?.isFile() && stats.size <= LARGEST_FILE) yield { path, text: readFileSync(path, "utf8") };
  }
}

/** The SDK that a file belongs to, or was installed for. */
export function sdkWithFile(sdks: readonly Sdk[], file: string): Sdk | undefined {
  return (
    sdks.find(({ own }) => own.some((path) => isInside(path, file))) ??
    sdks.find(({ base }) => isInside(base, file))
  );
}
