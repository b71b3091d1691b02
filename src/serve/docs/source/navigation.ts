import { posix } from "node:path";
import type { Page } from "../corpus.ts";
import { linkText } from "../markdown-links.ts";
import { titleFromName } from "./page-heading.ts";
import { DOCS_ROOT, hrefOf } from "./routes.ts";

/** A longer sidebar would outweigh the page beside it, and the HTML arm would be charged for that. */
export const LONGEST_SIDEBAR = 60;
const NEIGHBOURS = 15;

export interface NavGroup {
  /** Undefined for the pages at the top. */
  label: string | undefined;
  pages: readonly Page[];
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
