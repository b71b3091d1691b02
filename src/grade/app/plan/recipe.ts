import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { LeftOut } from "../../../record/formats/seal.ts";
import { isExecutable } from "../../../record/seals/entries.ts";
import { orElse } from "../../../system/or-else.ts";
import { readTextFile } from "../../../system/text/text-file.ts";

const LARGEST_MIB = 2;

/** How one language's project is run, as shell command lines for the project's own folder. */
export interface Recipe {
  /** Programs that must be on the PATH. */
  needs: string[];
  install?: string;
  /** Whether the install also runs or copies the project's own code, so that an edit to any file may change what it makes. */
  installsOwnCode?: boolean;
  build?: string;
  /** Whether the build downloads packages, and so needs the registry's settings. */
  buildFetches?: boolean;
  test?: string;
  /** A start command that the project states. */
  start?: string;
  /** One that is inferred from its files, which a launcher script overrides. */
  guess?: string;
  /** A folder of programs to put first on the PATH. */
  bin?: string;
}

/** A folder of the app, for a recipe to look at. */
export interface Project {
  folder: string;
  /** The files directly in it, or in one of its folders. */
  files(under?: string): string[];
  folders(under?: string): string[];
  /** The first of these that is a file. */
  first(...paths: string[]): string | undefined;
  /** Empty where there is no such file, or it is too large to be source. */
  text(path: string): string;
  isProgram(path: string): boolean;
  /** The virtualenv that it had before it was sealed. */
  virtualenv?: LeftOut;
}

export function openProject(folder: string, virtualenv?: LeftOut): Project {
  const stat = (path: string): ReturnType<typeof statSync> =>
    orElse(() => statSync(join(folder, path)), undefined);
  const names = (under: string): string[] =>
    stat(under)?.isDirectory()
      ? readdirSync(join(folder, under))
          .filter((name) => !name.startsWith("."))
          .sort()
      : [];
  return {
    folder,
    virtualenv,
    files: (under = ".") => names(under).filter((name) => stat(join(under, name))?.isFile()),
    folders: (under = ".") => names(under).filter((name) => stat(join(under, name))?.isDirectory()),
    first: (...paths) => paths.find((path) => stat(path)?.isFile()),
    text(path) {
      const stats = stat(path);
      const readable = stats?.isFile() && stats.size <= LARGEST_MIB * 1024 * 1024;
      return readable ? readTextFile(join(folder, path), "the app's file", LARGEST_MIB) : "";
    },
    isProgram: (path) => isExecutable(Number(stat(path)?.mode ?? 0)),
  };
}

/** The one item, where there is no choice to be made. */
export function only<Item>(items: readonly Item[]): Item | undefined {
  return items.length === 1 ? items[0] : undefined;
}

/** A manifest that does not parse is for its own tool to complain about. */
export function parseToml(text: string): unknown {
  return orElse(() => Bun.TOML.parse(text), undefined);
}
