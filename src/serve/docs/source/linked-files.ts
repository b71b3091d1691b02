import { statSync } from "node:fs";
import { readTextFile } from "../../../system/text/text-file.ts";
import type { Asset } from "../corpus.ts";
import { encodePath, surfaceOfFile } from "../paths.ts";
import { type Documents, MARKDOWN_FILE } from "./documents.ts";
import type { FolderListing } from "./files.ts";
import { DOCS_ROOT } from "./routes.ts";

export interface LinkedFiles {
  /** Notes that a page links to this path below the docs' root, and gives the file's address if there is one. */
  link(path: string): string | undefined;
  /** Only files that a page links to are served: a docs folder also holds configuration and notes. */
  served: Map<string, Asset>;
}

const MEDIA = /^(image|video|audio|font)\//;
const LARGEST_READ_MIB = 10;
const FEW_FILES = 50;
const WORD = /[\w.-]+/g;

export function linkedFiles(
  listings: readonly FolderListing[],
  /** Files that are served as a surface, by their path on disk. */
  surfaces: ReadonlyMap<string, string>,
): LinkedFiles {
  const served = new Map<string, Asset>();
  return {
    served,
    link(path) {
      const name = path.slice(1);
      const onDisk = listings.map(({ files }) => files.get(name)).find(Boolean);
      if (onDisk === undefined || MARKDOWN_FILE.test(name)) return undefined;
      const asSurface = surfaces.get(onDisk);
      if (asSurface) return asSurface;
      if (!served.has(DOCS_ROOT + path)) {
        const surface = surfaceOfFile(path, () => readTextFile(onDisk, "the linked file", 100));
        served.set(DOCS_ROOT + path, { type: Bun.file(onDisk).type, surface, body: () => Bun.file(onDisk) });
      }
      return encodePath(DOCS_ROOT + path);
    },
  };
}

/**
 * A digest of each file that a page may link to, such as a code sample, by its path below the docs' root.
 * Only converting every page would show the links, which is slow, so a file counts where a page names it.
 */
export function fileDigests(listings: readonly FolderListing[], documents: Documents): Map<string, string> {
  const files = [...new Map(listings.toReversed().flatMap((listing) => [...listing.files]))].filter(
    ([name]) => !MARKDOWN_FILE.test(name) && !MEDIA.test(Bun.file(name).type),
  );
  if (files.length === 0) return new Map();
  const wordOf = (name: string): string => name.match(WORD)?.at(-1) ?? "";
  const unnamed = new Set(files.map(([name]) => wordOf(name)));
  for (const { body } of documents.all.values()) {
    // Searching for a few names is much quicker than splitting a page into words.
    if (unnamed.size <= FEW_FILES && !unnamed.values().some((word) => body.includes(word))) continue;
    for (const word of body.replace(/%[\da-f]{2}/gi, " ").match(WORD) ?? []) unnamed.delete(word);
  }
  return new Map(
    files
      .filter(([name]) => !unnamed.has(wordOf(name)))
      .toSorted(([one], [other]) => (one < other ? -1 : 1))
      .map(([name, onDisk]) => [name, digestOf(onDisk)]),
  );
}

/** As text, so that a checkout with other line ends has the same digest. A large file goes by its size. */
function digestOf(path: string): string {
  const { size } = statSync(path);
  if (size > LARGEST_READ_MIB * 1024 * 1024) return String(size);
  return Bun.SHA256.hash(readTextFile(path, "the linked file", LARGEST_READ_MIB), "hex");
}
