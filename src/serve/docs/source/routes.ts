import { posix } from "node:path";
import type { Page } from "../corpus.ts";
import { encodePath, MOST_REDIRECTS, pathOfTarget } from "../paths.ts";
import type { Redirects } from "../redirects.ts";
import { MARKDOWN_FILE } from "./documents.ts";

export const DOCS_ROOT = "/docs";
const INDEX = /(^|\/)(_?index|readme)$/i;

/** Which page of a source folder stands at which path. */
export interface Routes {
  pages: Map<string, Page>;
  /** Gives a page the first of these paths that is free. The others, and `aliases`, lead links to it. */
  claim(paths: readonly string[], aliases: readonly string[], make: (path: string) => Page): Page;
  /** Leads links for one more path to a page. */
  alias(path: string, page: Page): void;
  /** What a link means. It forgives what site generators differ on, which a request from an agent does not. */
  resolve(path: string, redirects?: Redirects): Page | string | undefined;
  /** A page whose path ends as this one does. It is a hint for a person, and never served in its place. */
  namesake(path: string): Page | undefined;
}

export function createRoutes(): Routes {
  const pages = new Map<string, Page>();
  const loose = new Map<string, Page>();
  const byName = new Map<string, Page>();
  const nameOf = (path: string): string => looseKey(posix.basename(path));
  return {
    pages,
    namesake: (path) => byName.get(nameOf(path)),
    claim(paths, aliases, make) {
      let path = paths.find((candidate) => !pages.has(candidate));
      for (let number = 1; path === undefined || pages.has(path); number++) path = `${paths[0]}-${number}`;
      const page = make(path);
      pages.set(path, page);
      if (!page.supplement && !byName.has(nameOf(path))) byName.set(nameOf(path), page);
      // A file's own name is exact, so that it wins over a neighbour that differs only by case or number.
      for (const alias of aliases) if (!loose.has(`=${alias}`)) loose.set(`=${alias}`, page);
      for (const key of [path, ...aliases].map(looseKey)) if (!loose.has(key)) loose.set(key, page);
      return page;
    },
    alias: (path, page) => void loose.getOrInsert(looseKey(path), page),
    resolve(path, redirects) {
      let current = path;
      for (let hops = 0; hops < MOST_REDIRECTS; hops++) {
        const page = loose.get(`=${current}`) ?? pages.get(current) ?? loose.get(looseKey(current));
        if (page) return page;
        const next = redirects?.(current.replace(/\.mdx?$/i, ""));
        if (!next?.startsWith("/")) return next;
        current = pathOfTarget(next);
      }
      return undefined;
    },
  };
}

/** Where a file would be served, best first: `guides/index.md` is `/docs/guides` unless `guides.md` is. */
export function pathsOfFile(name: string, slug: string | undefined, id: string | undefined): string[] {
  const stem = name.replace(MARKDOWN_FILE, "");
  const folder = posix.dirname(stem);
  const own = slug ?? id;
  const chosen = own === undefined ? [] : [posix.join("/", own.startsWith("/") ? "" : folder, own)];
  return [...chosen, `/${stem.replace(INDEX, "")}`, `/${stem}`].map((path) => underRoot(path));
}

export function underRoot(path: string): string {
  const below = posix.join("/", path).replace(/\/$/, "");
  return DOCS_ROOT + (below || "/index");
}

export function hrefOf(page: Page): string {
  return encodePath(page.path);
}

/** Generators leave an order number and a folder in brackets out of a path. */
function looseKey(path: string): string {
  return path
    .toLowerCase()
    .replace(/\/$|\.(mdx?|markdown|html?)$/, "")
    .replace(INDEX, "")
    .replace(/\/\([^/()]*\)(?=\/|$)/g, "")
    .replace(/(?<=\/)\d+[-_. ]+(?=\p{L})/gu, "")
    .replaceAll(" ", "-");
}
