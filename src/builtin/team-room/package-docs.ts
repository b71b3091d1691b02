import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { isFolder, isInside } from "../../system/disk-paths.ts";
import { PdeskError, reasonOf, usageError } from "../../system/error.ts";
import { asObject, parseJson } from "../../system/json.ts";

const MOST_FILES = 5000;
const MOST_MIB = 100;

export interface PackageDocs {
  /** Read once, so that an edit during the run reaches no trial. */
  files: Map<string, Buffer>;
  digest: string;
}

/** All of a folder but its hidden files, which may hold secrets, and its installed packages. */
export function readPackageDocs(folder: string, packageName: string): PackageDocs {
  const refuse = (why: string, remedy: string): PdeskError =>
    usageError("bad_docs", `--docs ${folder} ${why}.`, remedy);
  const files = new Map<string, Buffer>();
  let bytes = 0;
  const visit = (under: string, above: readonly string[]): void => {
    for (const name of readdirSync(join(folder, under)).sort()) {
      if (name.startsWith(".") || name === "node_modules") continue;
      const path = join(under, name);
      const real = realpathSync(join(folder, path));
      if (!isInside(above[0] ?? "", real))
        throw refuse(`has a link that leaves it: ${path}`, "Put a copy in the link's place.");
      const stats = statSync(real);
      if (stats.isDirectory() && !above.includes(real)) visit(path, [...above, real]);
      if (!stats.isFile()) continue;
      bytes += stats.size;
      if (files.size >= MOST_FILES || bytes > MOST_MIB * 2 ** 20)
        throw refuse(`is over the limit of ${MOST_FILES} files or ${MOST_MIB} MiB`, "Give only the pages.");
      files.set(path, readFileSync(real));
    }
  };

  if (!isFolder(folder))
    throw refuse("is not a folder", "Give a local folder, or leave --docs out to use the public docs.");
  try {
    visit("", [realpathSync(folder)]);
  } catch (error) {
    throw error instanceof PdeskError
      ? error
      : refuse(`cannot be read: ${reasonOf(error)}`, "Check its links and permissions.");
  }
  if (files.size === 0) throw refuse("holds no files", "Give the folder that has the pages.");
  if (asObject(parseJson(files.get("package.json")?.toString() ?? "")).name === packageName)
    throw refuse(
      "is the package's own folder, so the agent would get its source",
      "Give a folder of docs alone.",
    );
  const listing = [...files].map(([path, content]) => [path, Bun.SHA256.hash(content, "hex")]);
  return { files, digest: Bun.SHA256.hash(JSON.stringify(listing), "hex") };
}
