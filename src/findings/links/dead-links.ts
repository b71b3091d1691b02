import { posix } from "node:path";
import type { CheckResult } from "../../record/formats/audit.ts";
import type { Finding } from "../../record/formats/finding.ts";
import type { Absence, LinkUnchecked } from "../../record/formats/link-evidence.ts";
import type { Corpus, DocsLink, Page } from "../../serve/docs/corpus.ts";
import { encodePath, isExternal, isWithin, pathOfTarget, splitTarget } from "../../serve/docs/paths.ts";
import { MARKDOWN_FILE } from "../../serve/docs/source/documents.ts";
import { type CheckedItem, checkResult } from "../check-result.ts";
import { byEdit, type LinkPlaces } from "./link-places.ts";
import { nearlyTheSame } from "./nearly-the-same.ts";

/** With this many different links into it, a folder that the docs lack is one that a generator fills. */
const LINKS_INTO_A_SECTION = 3;

/** The links that lead nowhere. `strict` is the scenario's word that pdesk has every page. */
export function deadLinks(
  corpus: Corpus,
  links: readonly DocsLink[],
  placesOf: LinkPlaces,
  strict: boolean,
): CheckResult<LinkUnchecked> {
  const isLost = ({ end }: DocsLink): boolean => end !== "found" && end !== "external" && end !== "unseen";
  const lost = links.filter(isLost);
  const meant = pageMeant(corpus.pages);
  const absentSectionOf = absentSections(corpus.pages);
  const intoSection = Map.groupBy(new Set(lost.map(({ path }) => path)), absentSectionOf);

  const judge = (same: DocsLink[]): CheckedItem<LinkUnchecked>[] => {
    const [link] = same;
    if (!link) return [];
    const { target, path, end } = link;
    const page = meant(path);
    const section = absentSectionOf(path);
    const isGenerated =
      section !== undefined && (intoSection.get(section)?.length ?? 0) >= LINKS_INTO_A_SECTION;
    const isGuess = end === "unresolved" || (end === "no_file" && corpus.rendered && !page);
    if (isGuess && isGenerated && !strict) return same.map(() => "absent_section");
    const code = (end === "unresolved" && strict ? "no_route" : end) as Absence;
    const findings = placesOf(same).map(
      (place): Finding => ({
        ...place,
        kind: "wrong",
        status: code === "unresolved" ? "lead" : "confirmed",
        wrong: target,
        instead: page ? respelled(link, page, corpus) : null,
        evidence: [{ by: "link", code, target }],
      }),
    );
    return same.map((_link, index) => (index === 0 ? findings : []));
  };
  const others = links.filter((link) => !isLost(link));
  return checkResult([
    ...others.map(({ end }) => (end === "external" || end === "unseen" ? end : [])),
    ...byEdit(lost).flatMap(judge),
  ]);
}

function stemOf(path: string): string {
  return path.replace(/\/(index\.html?)?$|\.(html?|mdx?)$/i, "").toLowerCase();
}

/** The highest folder on the way to a path in which the docs have no written page. */
function absentSections(pages: readonly Page[]): (path: string) => string | undefined {
  const foldersOf = (path: string): string[] => {
    const steps = stemOf(path).split("/");
    return steps.slice(1, -1).map((_step, at) => steps.slice(0, at + 2).join("/"));
  };
  const known = new Set(pages.flatMap(({ path, source }) => (source === null ? [] : foldersOf(path))));
  return (path) => foldersOf(path).find((folder) => !known.has(folder));
}

/** The page that has moved to another folder, or else the one in the same folder whose name was mistyped. */
function pageMeant(all: readonly Page[]): (path: string) => Page | undefined {
  const pages = all.filter(({ supplement }) => !supplement);
  const nameOf = (path: string): string => posix.basename(stemOf(path)).replaceAll("_", "-");
  const byName = Map.groupBy(pages, ({ path }) => nameOf(path));
  const folderOf = (path: string): string => posix.dirname(stemOf(path));
  const byFolder = new Map<string, Map<string, Page>>();
  for (const page of pages) byFolder.getOrInsert(folderOf(page.path), new Map()).set(nameOf(page.path), page);
  const find = (path: string): Page | undefined => {
    const namesakes = byName.get(nameOf(path)) ?? [];
    if (namesakes.length === 1) return namesakes[0];
    const neighbours = byFolder.get(folderOf(path));
    return neighbours?.get(nearlyTheSame(nameOf(path), neighbours) ?? "/");
  };
  const found = new Map<string, Page | undefined>();
  return (path) => found.getOrInsertComputed(path, find);
}

/** A link to a page, in the manner of the link that it is to replace. */
function respelled({ target, file, path }: DocsLink, page: Page, { rendered, root }: Corpus): string {
  const [written, suffix] = splitTarget(target);
  if (!rendered) return encodePath(page.path) + suffix;
  const extension = MARKDOWN_FILE.test(written) && page.source ? posix.extname(page.source) : "";
  const below = extension ? `/${page.source}` : page.path.slice(root.length);
  if (!isExternal(written) && !written.startsWith("/")) {
    const relative = posix.relative(posix.dirname(`/${file}`), below);
    return (
      (written.startsWith("./") && !relative.startsWith(".") ? "./" : "") + encodePath(relative) + suffix
    );
  }
  // What stands before the path within the docs, such as a host or /docs, stays.
  const plain = pathOfTarget(written).replace(/\/$|\.mdx?$/i, "");
  const within = isWithin(path, root) ? path.slice(root.length).replace(/\/$/, "") : path;
  const prefix = plain.endsWith(within) ? plain.slice(0, plain.length - within.length) : "";
  return prefix + encodePath(below) + (written.endsWith("/") ? "/" : "") + suffix;
}
