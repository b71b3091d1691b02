import { statSync } from "node:fs";
import { readTextFile } from "../../../system/text/text-file.ts";
import { type Documents, MARKDOWN_FILE } from "./documents.ts";
import type { FolderListing } from "./files.ts";

const MEDIA = /^(image|video|audio|font)\//;
const LARGEST_READ_MIB = 10;
const WORD = /[\w.-]+/g;

/**
 * A digest of each file that a page may link to, such as a code sample, by its path below the docs' root.
 * Only converting every page would show the links, which is slow, so a file counts where a page names it.
 */
export function fileDigests(listings: readonly FolderListing[], documents: Documents): Map<string, string> {
  const files = [...new Map(listings.toReversed().flatMap((listing) => [...listing.files]))].filter(
    ([name]) => !MARKDOWN_FILE.test(name) && !MEDIA.test(Bun.file(name).type),
  );
  if (files.length === 0) return new Map();
  const named = new Set(
    documents.all.values().flatMap(({ body }) => body.replace(/%[\da-f]{2}/gi, " ").match(WORD) ?? []),
  );
  return new Map(
    files
      .filter(([name]) => named.has(name.match(WORD)?.at(-1) ?? ""))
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
