import {
  chmodSync,
  constants,
  copyFileSync,
  existsSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";

/** Large, and only read once they are installed, so copies share their files. */
function holdsPackages(folder: string, name: string): boolean {
  return (
    name === "node_modules" || ["pyvenv.cfg", "CACHEDIR.TAG"].some((sign) => existsSync(join(folder, sign)))
  );
}

/** A copy that can be written to. `without` are paths from `from`. */
export function copyFolder(from: string, to: string, without: readonly string[] = []): void {
  const left = new Set(without.map((path) => join(from, path)));
  const copy = (source: string, target: string, share: boolean): void => {
    mkdirSync(target, { recursive: true });
    for (const entry of readdirSync(source, { withFileTypes: true })) {
      const [original, duplicate] = [join(source, entry.name), join(target, entry.name)];
      if (left.has(original)) continue;
      if (entry.isDirectory()) copy(original, duplicate, share || holdsPackages(original, entry.name));
      else if (entry.isSymbolicLink()) symlinkSync(readlinkSync(original), duplicate);
      else if (entry.isFile() && share) linkSync(original, duplicate);
      else if (entry.isFile()) {
        copyFileSync(original, duplicate, constants.COPYFILE_FICLONE);
        chmodSync(duplicate, lstatSync(original).mode | 0o200);
      }
    }
  };
  copy(from, to, false);
}
