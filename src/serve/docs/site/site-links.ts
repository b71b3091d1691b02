import type { Corpus, DocsLink } from "../corpus.ts";
import { rehoster, SANDBOX_ORIGIN } from "../hosts.ts";
import { linksOfHtml } from "../html-reading.ts";
import { decodePath, encodePath, isExternal, MOST_REDIRECTS, pathOfTarget, spellingsOf } from "../paths.ts";
import type { SnapshotEntry } from "./snapshot-file.ts";

type End = Pick<DocsLink, "end" | "path">;

/** The links of a site's pages, each with what the snapshot found at its end. `addresses` are the site's own URLs. */
export function* siteLinks(
  { pages, root, at }: Pick<Corpus, "pages" | "root" | "at">,
  entries: ReadonlyMap<string, SnapshotEntry>,
  addresses: readonly string[],
): Generator<DocsLink> {
  const rehost = rehoster(addresses.map((url) => ({ url, to: encodePath(root) })));
  const sectionOf = (path: string): string => path.split("/")[1] ?? "";
  const sections = new Set(pages.map(({ path }) => sectionOf(path)));
  const endOf = (path: string, hops = 0): End => {
    const entry = at(path);
    if (entry && "page" in entry) return { end: "found", path: entry.page.path };
    if (entry && "asset" in entry) return { end: "found", path };
    if (entry && "redirect" in entry) {
      if (isExternal(entry.redirect)) return { end: "external", path: "" };
      if (hops < MOST_REDIRECTS) return endOf(pathOfTarget(entry.redirect), hops + 1);
    }
    const stored = spellingsOf(path).flatMap((spelling) => entries.get(spelling) ?? [])[0];
    if (stored?.kind === "missing") return { end: "answered", path };
    if (!stored?.absent) return { end: "unseen", path };
    // At the top of its host, a built folder may stand beside another site, which has /pricing or /login.
    return { end: sections.has(sectionOf(path)) || /\.html?$/.test(path) ? "no_file" : "unresolved", path };
  };

  const ends = new Map<string, End>();
  for (const page of pages) {
    const { anchors, base = "" } = linksOfHtml(page.html());
    const here = SANDBOX_ORIGIN + encodePath(page.path);
    const from = URL.parse(rehost(base, SANDBOX_ORIGIN), here)?.href ?? here;
    for (const target of new Set(anchors)) {
      const url = URL.parse(isExternal(target) ? rehost(target, SANDBOX_ORIGIN) : target, from);
      const end: End =
        url?.origin === SANDBOX_ORIGIN
          ? ends.getOrInsertComputed(decodePath(url.pathname), (path) => endOf(path))
          : { end: "external", path: "" };
      yield { from: page.path, target, ...end };
    }
  }
}
