import * as v from "valibot";
import type { JsonObject } from "../../system/json.ts";

/** One page or snippet as its writer sees it. Findings are placed in these. */
export const DocsText = v.object({
  /** The file to edit, from the docs folder. Null for a page of a site, and for a generated one. */
  source: v.nullable(v.string()),
  /** The paths of the pages that show it. A snippet may have many, or none. */
  pages: v.array(v.string()),
  /** The whole file, front matter included, so that lines count as in an editor. Without a file, the page's Markdown. */
  text: v.string(),
  /** pdesk wrote it, from the OpenAPI file or as a list of pages. */
  generated: v.optional(v.literal(true)),
  /** Those of `pages` of which pdesk knew that it served only a part. */
  partial: v.optional(v.array(v.string())),
});

export type DocsText = v.InferOutput<typeof DocsText>;

/** What the requests in the docs are held against. */
export interface DescribedApi {
  /** The OpenAPI file. */
  spec: JsonObject;
  /** The production URLs that the scenario gives for the API, besides the file's own `servers`. */
  hosts: readonly string[];
  /** Where the scenario puts the file's paths, if not where its `servers` do. */
  basePath?: string;
  /** The prefixes of paths that the scenario gives as the API's, though the file lacks them. */
  otherPaths?: readonly string[];
  /** The file was made from the mock that answers, so where a page disagrees with it the page is wrong. */
  isMock: boolean;
}

/** What a trial keeps of its docs: the texts of the pages that it was given, one for each file. */
export interface DocsCopy {
  texts: DocsText[];
  api?: DescribedApi;
}

/** One text for each file, with all the pages that show it. The first version of a file is the one that is kept. */
export function joinedByFile(texts: Iterable<DocsText>): DocsText[] {
  const byFile = Map.groupBy(texts, ({ source, pages }) => source ?? `\0${pages[0]}`);
  return [...byFile.values()].flatMap((same) => {
    const all = (key: "pages" | "partial"): string[] => [...new Set(same.flatMap((text) => text[key] ?? []))];
    const partial = all("partial");
    return same[0] ? { ...same[0], pages: all("pages"), ...(partial.length > 0 && { partial }) } : [];
  });
}
