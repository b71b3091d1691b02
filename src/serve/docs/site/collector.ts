import { usageError } from "../../../system/error.ts";
import { MIB } from "../../../system/http/body.ts";
import { decodeText } from "../../../system/text/decode.ts";
import { grouped } from "../../../system/text/plural.ts";
import { linksOfHtml } from "../html-reading.ts";
import { findLinks } from "../markdown-links.ts";
import { decodePath, encodePath, isWithin, pagePathOf, prefixOf, spellingsOf } from "../paths.ts";
import { htmlToMarkdown } from "./html-to-markdown.ts";
import type { EntryKind, SnapshotInfo, SnapshotWriter } from "./snapshot-file.ts";

export const LARGEST_FILE = 25 * MIB;
const MOST_PAGES = 10_000;
const MOST_PATHS = 100_000;
const MOST_BYTES = 2048 * MIB;

/** A path that something on the site points at. */
export interface LinkedPath {
  /** The first page that does. Undefined for a path known only from a sitemap or a guess. */
  from: string | undefined;
  /** How many links and images do. */
  links: number;
  /** Whether a page needs it to be drawn, and does not merely link to it. */
  resource: boolean;
}

/** Fills a snapshot, within limits, and keeps track of what its pages point at. */
export interface Collector {
  wanted: Map<string, LinkedPath>;
  kinds: Map<string, EntryKind>;
  want(href: string, base: string, from: string | undefined, resource?: boolean): void;
  /** Keeps a response as a page, a redirect or a file, according to what it is. */
  keep(path: string, type: string, body: Uint8Array, source: string): void;
  /** Takes the site's own Markdown of a page in place of what was made from its HTML. */
  keepTwin(path: string, markdown: string): void;
  /** To be called last: marks what only twins link to. */
  markUncopied(): void;
  mark(path: string, kind: "redirect" | "missing" | "unresolved", detail?: string, absent?: true): void;
  /** An address as the sandbox should have it: from the root if it is on this site. */
  local(href: string, base: string): string;
}

export type CrawlResult = Pick<SnapshotInfo, "url" | "root" | "home"> & { collector: Collector };

export interface SiteAddress {
  /** For messages. */
  site: string;
  origin: string;
  root: string;
  /** Production URLs that stand for `root`, as when a preview is copied. */
  hosts: readonly string[];
}

export function createCollector(
  writer: SnapshotWriter,
  { site, origin, root, hosts }: SiteAddress,
): Collector {
  const wanted = new Map<string, LinkedPath>();
  const kinds = new Map<string, EntryKind>();
  const inTwins = new Set<string>();
  let pages = 0;
  let bytes = 0;
  const refuse = (amount: string): Error =>
    usageError(
      "site_too_large",
      `${site} has more than ${amount}.`,
      "Name the part that holds the docs, such as /docs/.",
    );
  const own = new URL(origin).host;
  const aliases = hosts.map((url) => ({ host: new URL(url).host, prefix: prefixOf(url) }));
  const onSite = (href: string, base: string): URL | undefined => {
    const url = URL.parse(href, new URL(base, origin).href);
    if (!url || !/^https?:$/.test(url.protocol)) return undefined;
    if (url.host === own) return url;
    const alias = aliases.find(({ host, prefix }) => host === url.host && isWithin(url.pathname, prefix));
    if (alias) url.pathname = encodePath(root) + url.pathname.slice(alias.prefix.length);
    return alias && url;
  };

  const collector: Collector = {
    wanted,
    kinds,
    local(href, base) {
      const url = href.startsWith("#") ? undefined : onSite(href, base);
      return url ? encodePath(decodePath(url.pathname)) + url.search + url.hash : href;
    },
    want(href, base, from, resource = false) {
      const url = href === "" || href.startsWith("#") ? undefined : onSite(href, base);
      if (!url) return;
      const path = decodePath(url.pathname);
      const entry = wanted.get(path) ?? { from, links: 0, resource };
      entry.from ??= from;
      entry.resource ||= resource;
      if (from !== undefined) entry.links++;
      if (wanted.set(path, entry).size > MOST_PATHS) throw refuse(`${grouped(MOST_PATHS)} different links`);
    },
    keepTwin(path, markdown) {
      const here = encodePath(path);
      writer.setMarkdown(path, markdown);
      // The twin may link to what the HTML does not, and an agent that follows that is not at a dead end.
      findLinks(markdown, (href) => {
        const url = onSite(href, here);
        if (url) inTwins.add(decodePath(url.pathname));
      });
    },
    markUncopied() {
      for (const path of inTwins) {
        const page = pagePathOf(path);
        if (!spellingsOf(page).some((spelling) => kinds.has(spelling)) && !kinds.has(path))
          collector.mark(page, "unresolved", "only the site's Markdown links to it");
      }
    },
    mark(path, kind, detail, absent) {
      kinds.set(path, kind);
      writer.put({ path, kind, detail, absent, source: wanted.get(path)?.from });
    },
    keep(path, type, body, source) {
      bytes += body.length;
      if (bytes > MOST_BYTES) throw refuse("2 GiB of files");
      const here = encodePath(path);
      const text = (): string => decodeText(body);
      if (!/html/i.test(type)) {
        const inStyles = /css/i.test(type)
          ? text().matchAll(/(?:url\(\s*["']?|@import\s+["'])([^"')\s]+)/g)
          : [];
        for (const [, href = ""] of inStyles) collector.want(href, here, undefined, true);
        kinds.set(path, "file");
        writer.put({ path, kind: "file", type, source }, { body });
        return;
      }

      const html = text();
      const links = linksOfHtml(html);
      const base = (links.base && URL.parse(links.base, origin + here)?.href) || here;
      if (links.refresh !== undefined) {
        collector.want(links.refresh, base, undefined);
        collector.mark(path, "redirect", collector.local(links.refresh, base));
        return;
      }
      if (++pages > MOST_PAGES) throw refuse(`${grouped(MOST_PAGES)} pages`);
      for (const href of links.anchors) collector.want(href, base, source);
      for (const href of links.resources) collector.want(href, base, source, true);
      const { markdown, title, description } = htmlToMarkdown(
        html,
        (href) => collector.local(href, base),
        path,
      );
      kinds.set(path, "page");
      writer.put({ path, kind: "page", source, title: title || path, description }, { body, markdown });
    },
  };
  return collector;
}
