import { readFileSync, statSync } from "node:fs";
import { usageError } from "../../../system/error.ts";
import { readTextFile } from "../../../system/text/text-file.ts";
import { linksOfHtml } from "../html-reading.ts";
import {
  decodePath,
  encodePath,
  isExternal,
  isPassive,
  isWithin,
  markdownPathOf,
  pathOfTarget,
  spellingsOf,
  surfaceNamedBy,
} from "../paths.ts";
import { redirectTable } from "../redirects.ts";
import { listFolder } from "../source/files.ts";
import { readSiteConfig } from "../source/site-config.ts";
import { type CrawlResult, createCollector, LARGEST_FILE } from "./collector.ts";
import type { SnapshotWriter } from "./snapshot-file.ts";

const PAGE = /\.html?$/i;
const ERROR_PAGE = /^(404|500|200)(\/index)?\.html$/;

/** Copies the output of a site generator: its pages, what they link to, and the styles, scripts and pictures. */
export function copyBuiltFolder(
  folder: string,
  hosts: readonly string[],
  writer: SnapshotWriter,
  skip: (path: string) => boolean,
): CrawlResult {
  const { files } = listFolder(folder, skip);
  const pageNames = [...files.keys()].filter((name) => PAGE.test(name) && !ERROR_PAGE.test(name));
  const first = files.has("index.html") ? "index.html" : pageNames.toSorted((a, b) => a.length - b.length)[0];
  if (first === undefined) {
    throw usageError(
      "no_pages",
      `${folder} holds no .html file.`,
      "Build the site first, or use docs.folder for Markdown.",
    );
  }
  const { root, url } = addressOf(first, files, hosts);
  const collector = createCollector(writer, {
    site: folder,
    origin: new URL(url ?? "https://site.invalid").origin,
    root,
    hosts,
  });
  const pathOf = (name: string): string => `${root}/${name.replace(/(^|\/)index\.html?$/i, "$1")}`;
  const copy = (name: string, onDisk: string): void => {
    if (statSync(onDisk).size > LARGEST_FILE) collector.mark(pathOf(name), "unresolved", "it is over 25 MiB");
    else collector.keep(pathOf(name), Bun.file(onDisk).type, readFileSync(onDisk), name);
  };

  for (const name of pageNames) {
    copy(name, files.get(name) ?? "");
    const twin =
      files.get(markdownPathOf(pathOf(name), root).slice(root.length + 1)) ??
      files.get(name.replace(PAGE, ".md"));
    if (twin) collector.keepTwin(pathOf(name), readTextFile(twin, "the page", 25));
  }
  for (const [name, onDisk] of files) {
    const published =
      isPassive(name) ||
      ["llms", "openapi"].includes(surfaceNamedBy(name) ?? "") ||
      collector.wanted.has(pathOf(name));
    if (published && !PAGE.test(name) && !name.endsWith(".map")) copy(name, onDisk);
  }

  const redirects = redirectTable(readSiteConfig(files).redirects, root);
  for (const [path, { from }] of collector.wanted) {
    if (from === undefined || spellingsOf(path).some((spelling) => collector.kinds.has(spelling))) continue;
    const target = redirects(path);
    const name = path.slice(root.length + 1);
    const isAbsent =
      isWithin(path, root) && !path.includes("/.") && !files.has(name) && !ERROR_PAGE.test(name);
    // The host that serves the folder may have redirects of its own, so a missing file proves nothing.
    if (target) collector.mark(path, "redirect", target);
    else collector.mark(path, "unresolved", "the folder has no such file", isAbsent || undefined);
  }
  return { collector, url, root, home: pathOf(first) };
}

/** A site built for `/docs/` names its own files with that prefix, and often names its address as canonical. */
function addressOf(
  first: string,
  files: ReadonlyMap<string, string>,
  hosts: readonly string[],
): { root: string; url: string | null } {
  const { resources, anchors, canonical } = linksOfHtml(readTextFile(files.get(first) ?? "", "the page", 25));
  const prefixes = [...resources, ...anchors].flatMap((href) => {
    if (!href.startsWith("/") || isExternal(href)) return [];
    const steps = pathOfTarget(href).split("/").slice(1);
    const exists = (_step: string, at: number): boolean => {
      const rest = steps.slice(at).join("/").replace(/\/$/, "");
      return rest !== "" && [rest, `${rest}.html`, `${rest}/index.html`].some((name) => files.has(name));
    };
    const depth = steps.findIndex(exists);
    return depth === -1 ? [] : [["", ...steps.slice(0, depth)].join("/")];
  });
  const commonest = [...Map.groupBy(prefixes, (prefix) => prefix)].sort(
    ([, a], [, b]) => b.length - a.length,
  )[0]?.[0];
  const named = hosts[0] ?? (first === "index.html" ? canonical : undefined);
  const stated = named === undefined ? null : URL.parse(named);
  const root = commonest ?? decodePath(stated?.pathname ?? "").replace(/\/(index\.html)?$/, "");
  return { root, url: stated && /^https?:$/.test(stated.protocol) ? stated.origin + encodePath(root) : null };
}
