import { readTextFile } from "../../../system/text/text-file.ts";
import type { Asset } from "../corpus.ts";
import { encodePath, surfaceOfFile } from "../paths.ts";
import { MARKDOWN_FILE } from "./documents.ts";
import type { FolderListing } from "./files.ts";
import { DOCS_ROOT } from "./routes.ts";

export interface LinkedFiles {
  /** Notes that a page links to this path below the docs' root, and gives the file's address if there is one. */
  link(path: string): string | undefined;
  /** Only files that a page links to are served: a docs folder also holds configuration and notes. */
  served: Map<string, Asset>;
}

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
