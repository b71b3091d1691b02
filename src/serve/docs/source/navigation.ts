import { posix } from "node:path";
import type { DocsConfig } from "../../../record/formats/scenario.ts";
import type { Page } from "../corpus.ts";
import { findLinks, linkText } from "../markdown-links.ts";
import { pathOfTarget } from "../paths.ts";
import type { Document } from "./documents.ts";
import { titleFromName } from "./page-heading.ts";
import { DOCS_ROOT, hrefOf, type Routes, underRoot } from "./routes.ts";
import type { SiteConfig } from "./site-config.ts";

/** A longer sidebar would outweigh the page beside it, and the HTML arm would be charged for that. */
export const LONGEST_SIDEBAR = 60;
const NEIGHBOURS = 15;

export interface NavGroup {
  /** Undefined for the pages at the top. */
  label: string | undefined;
  pages: readonly Page[];
}

interface ListingParts {
  nav: DocsConfig["nav"];
  home: Page;
  written: ReadonlyMap<Page, Document>;
  generated: readonly Page[];
  site: SiteConfig;
  routes: Routes;
}

/** A small corpus gets every page. A large one gets the home page, the contents page and a page's neighbours. */
export function sidebars(
  listed: readonly Page[],
  home: Page,
  contents: Page | undefined,
): (page: Page) => NavGroup[] {
  const folders = byFolder(listed);
  const everything = [...folders].map(([folder, pages]) => ({ label: labelOf(folder), pages }));
  if (listed.length <= LONGEST_SIDEBAR || !contents) return () => everything;

  const always: NavGroup = { label: undefined, pages: [...new Set([home, contents])] };
  const others = byFolder(listed.filter((page) => !always.pages.includes(page)));
  const places = new Map(
    [...others.values()].flatMap((pages) => pages.map((page, at) => [page, at] as const)),
  );
  return (page) => {
    const folder = posix.dirname(page.path);
    const siblings = others.get(folder) ?? [];
    const from = Math.max(0, (places.get(page) ?? 0) - NEIGHBOURS);
    const pages = siblings.slice(from, from + 2 * NEIGHBOURS + 1);
    return pages.length > 0 ? [always, { label: labelOf(folder) ?? "Pages", pages }] : [always];
  };
}

export function contentsMarkdown(title: string, listed: readonly Page[]): string {
  const sections = [...byFolder(listed)].flatMap(([folder, pages]) => [
    folder === DOCS_ROOT ? [] : [`## ${labelOf(folder)}`],
    pages.map((page) => `- [${linkText(page.title)}](${hrefOf(page)})`).join("\n"),
  ]);
  return `${[`# ${title}`, ...sections.flat()].join("\n\n")}\n`;
}

function byFolder(pages: readonly Page[]): Map<string, Page[]> {
  const groups = [...Map.groupBy(pages, (page) => posix.dirname(page.path))];
  return new Map(groups.sort(([a], [b]) => Number(b === DOCS_ROOT) - Number(a === DOCS_ROOT)));
}

function labelOf(folder: string): string | undefined {
  const steps = folder.slice(DOCS_ROOT.length).split("/").filter(Boolean);
  return steps.map((step) => titleFromName(`${step}.md`)).join(" / ") || undefined;
}

/** The pages that navigation shows, in order. A page that the team's own site hides stays hidden. */
export function listedPages({ nav, home, written, generated, site, routes }: ListingParts): Page[] {
  if (nav === "index" && home.source !== null) {
    const linked: Page[] = [];
    findLinks(home.markdown(), (target) => {
      const page = routes.pages.get(pathOfTarget(target));
      if (page) linked.push(page);
    });
    return [...new Set([home, ...linked])];
  }

  const named = site.navigation.flatMap((name) => {
    const found = routes.resolve(underRoot(name));
    return typeof found === "object" ? [found] : [];
  });
  const position = ([, { data }]: [Page, Document]): number =>
    Number(data.sidebar_position ?? data.weight ?? data.order) || 1e9;
  const byPosition = [...written]
    .filter(([page]) => !page.hidden)
    .sort((a, b) => position(a) - position(b) || (a[0].path < b[0].path ? -1 : 1))
    .map(([page]) => page);
  const references = generated.filter((page) => !page.supplement);
  return [...new Set([home, ...(named.length > 0 ? named : byPosition), ...references])];
}
