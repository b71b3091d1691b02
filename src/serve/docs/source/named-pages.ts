import { posix } from "node:path";
import { asText } from "../../../system/json.ts";
import { once } from "../../../system/once.ts";
import { type Document, MARKDOWN_FILE } from "./documents.ts";

/** ReadMe's links, such as `doc:keys`, with the folder that holds each kind of page and the path that it is served under. */
const README_KINDS = new Map([
  ["doc", { folder: "docs", path: "docs" }],
  ["ref", { folder: "reference", path: "reference" }],
  ["page", { folder: "custom_pages", path: "page" }],
  ["changelog", { folder: "changelogs", path: "changelog" }],
  ["blog", { folder: "changelogs", path: "changelog" }],
  ["recipe", { folder: "recipes", path: "recipes" }],
]);

/** Finds the file of a page that a link gives by name, wherever that lies. Each gives a path from the docs' root. */
export interface NamedPages {
  /** For a link of ReadMe's, and undefined for any other. Where no page has the slug, the path that it would have. */
  bySlug(link: string, from: string): string | undefined;
  /** For Hugo's `ref`, which may give only the end of a path. */
  byEnding(path: string, from: string): string | undefined;
}

export function namedPages(pages: readonly Document[]): NamedPages {
  const bySlug = once(() => Map.groupBy(pages, slugOf));
  const byName = once(() => Map.groupBy(pages, ({ name }) => posix.basename(stemOf(name))));
  return {
    bySlug(link, from) {
      const [, scheme = "", slug = ""] = /^([a-z]+):([^/]+)\/?$/.exec(link) ?? [];
      const kind = README_KINDS.get(scheme);
      if (!kind) return undefined;
      const same = bySlug().get(slug.toLowerCase()) ?? [];
      const ofKind = same.filter(({ name }) => kindOf(name)?.folder === kind.folder);
      const [page] = nearestFirst(ofKind.length > 0 ? ofKind : same, from);
      return page ? `/${page.name}` : `/${kind.path}/${slug}`;
    },
    byEnding(path, from) {
      const ending = stemOf(path);
      const same = byName().get(posix.basename(ending)) ?? [];
      const [page, next] = nearestFirst(
        same.filter(({ name }) => stemOf(name).endsWith(ending)),
        from,
      );
      const isAmbiguous = page && next && sharedDepth(page.name, from) === sharedDepth(next.name, from);
      return page && !isAmbiguous ? `/${page.name}` : undefined;
    },
  };
}

/** ReadMe serves a page at its slug, however deep its file lies. */
export function readmePathOf(page: Document): string | undefined {
  const kind = kindOf(page.name);
  return kind && `/${kind.path}/${slugOf(page)}`;
}

function kindOf(name: string): { folder: string; path: string } | undefined {
  const kinds = [...README_KINDS.values()];
  return name.split("/").flatMap((step) => kinds.find(({ folder }) => folder === step) ?? [])[0];
}

function slugOf({ name, data }: Document): string {
  return asText(data.slug)?.toLowerCase() ?? posix.basename(stemOf(name));
}

function stemOf(name: string): string {
  return posix.join("/", name.toLowerCase().replace(MARKDOWN_FILE, "")).replace(/\/(_?index)?$/, "");
}

/** Each language or version of the docs has a page of the same name, and a link means its own. */
function nearestFirst(pages: readonly Document[], from: string): Document[] {
  return pages.toSorted((a, b) => sharedDepth(b.name, from) - sharedDepth(a.name, from));
}

function sharedDepth(name: string, other: string): number {
  const steps = other.split("/");
  return [...name.split("/").slice(0, -1), ""].findIndex((step, at) => step !== steps[at]);
}
