import { lstatSync, readdirSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import type { Entry } from "../formats/seal.ts";

/** A seal's own two files, which it cannot list. */
export const SEAL_FILES = ["seal.json", "seal.jws"];

/** Everything in a sealed folder, in a fixed order. Nothing is skipped, and no link is followed. */
export async function entriesOf(root: string, under = ""): Promise<Entry[]> {
  const names = readdirSync(join(root, under)).filter((name) => under !== "" || !SEAL_FILES.includes(name));
  if (names.length === 0 && under !== "") return [{ path: under, type: "folder" }];
  const entries: Entry[][] = [];
  for (const name of names.sort()) {
    const path = under === "" ? name : `${under}/${name}`;
    const full = join(root, path);
    const stats = lstatSync(full);
    if (stats.isDirectory()) entries.push(await entriesOf(root, path));
    else if (stats.isSymbolicLink()) entries.push([{ path, type: "link", target: readlinkSync(full) }]);
    else if (!stats.isFile()) entries.push([{ path, type: "special" }]);
    else
      entries.push([
        { path, type: "file", sha256: await digestOf(full), executable: isExecutable(stats.mode) },
      ]);
  }
  return entries.flat();
}

export function isExecutable(mode: number): boolean {
  return (mode & 0o100) !== 0;
}

async function digestOf(path: string): Promise<string> {
  const hash = new Bun.CryptoHasher("sha256");
  for await (const chunk of Bun.file(path).stream()) hash.update(chunk);
  return hash.digest("hex");
}
