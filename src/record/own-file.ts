import { closeSync, existsSync, openSync, readSync, realpathSync, statSync } from "node:fs";
import { isInside } from "../system/disk-paths.ts";
import { orElse } from "../system/or-else.ts";

/** Whether a path is an ordinary file of this folder, and neither `..` nor a link takes it out. */
export function isOwnFile(folder: string, path: string): boolean {
  return (
    existsSync(path) &&
    orElse(() => isInside(realpathSync(folder), realpathSync(path)) && statSync(path).isFile(), false)
  );
}

/** Up to `most` bytes of such a file, with its whole size. Whatever may be published is read in this way. */
export function readOwnFile(
  folder: string,
  path: string,
  most: number,
  from: "start" | "end" = "start",
): { bytes: Buffer; size: number } | undefined {
  if (!isOwnFile(folder, path)) return undefined;
  return orElse(() => {
    const { size } = statSync(path);
    const bytes = Buffer.alloc(Math.min(size, most));
    using held = new DisposableStack();
    const file = held.adopt(openSync(path, "r"), closeSync);
    readSync(file, bytes, 0, bytes.length, from === "end" ? size - bytes.length : 0);
    return { bytes, size };
  }, undefined);
}
