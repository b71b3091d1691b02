import { posix } from "node:path";
import type { Gap } from "../../../record/formats/trace.ts";
import type { DocsLink, Page } from "../corpus.ts";
import {
  decodePath,
  encodePath,
  isExternal,
  isWithin,
  markdownPathOf,
  pathOfTarget,
  prefixOf,
  splitTarget,
} from "../paths.ts";
import type { Redirects } from "../redirects.ts";
import type { NamedPages } from "./named-pages.ts";
import { DOCS_ROOT, hrefOf, type Routes } from "./routes.ts";

const WEB_ADDRESS = /https?:\/\/[^\s<>()[\]"'`|\\]*[\w/]/g;

/** Resolves the links of a source folder, and remembers what became of them. */
export interface LinkTracker {
  /** Where a link leads in the sandbox, or undefined if it points outside the docs. */
  link(target: string, from: LinkOrigin): string | undefined;
  /** Notes the docs' production URLs that stand in prose or code. They stay as written, and agents follow them. */
  noteAddresses(text: string, from: LinkOrigin): void;
  /** Where such a URL's path leads, if it is not where the page is served. */
  detours: Map<string, string>;
  isUnresolved(path: string): boolean;
  tally(): { links: number; gaps: Gap[] };
  /** Every link so far. */
  met: DocsLink[];
}

interface LinkTargets {
  routes: Routes;
  redirects: Redirects;
  /** The docs' production URLs. */
  hosts: readonly string[];
  /** The path that the site's configuration puts before every page, or "". */
  prefix: string;
  named: NamedPages;
  /** Where a file that is not a page is served, given its path below the docs' root. */
  fileHref(path: string): string | undefined;
  /** What it shows that a link could not be resolved. */
  endOf(link: Omit<DocsLink, "end">): DocsLink["end"];
}

/** `outside` is a link that does not point into the docs, and is left as written. */
type Resolution =
  | {
      href: string;
      resolved: boolean;
      /** The link with only its production host replaced. */
      rehosted: string;
    }
  | "outside";

/** Where a link starts from: a file's name below the docs folder, and the path that its page is served at. */
interface LinkOrigin {
  file: string;
  pagePath: string;
  /** The link is Hugo's `ref` shortcode. */
  isRef?: true;
}

export function linkTracker(targets: LinkTargets): LinkTracker {
  const gaps: Gap[] = [];
  const unresolved = new Set<string>();
  const detours = new Map<string, string>();
  const met: DocsLink[] = [];
  let links = 0;
  const keyOf = (path: string): string => path.replace(/\/$|\.mdx?$/i, "");

  return {
    detours,
    met,
    link(target, from) {
      const found = resolveLink(targets, target, from);
      const link = { from: from.pagePath, file: from.file, target, path: from.pagePath };
      if (found === "outside") {
        if (isExternal(target)) met.push({ ...link, path: "", end: "external" });
        else met.push({ ...link, end: /^[#?]/.test(target) ? "found" : "unseen" });
        return undefined;
      }
      links++;
      const path = pathOfTarget(found.href);
      // Hugo builds no site with a ref that leads nowhere, so its page is one that pdesk does not have.
      const endOf = (): DocsLink["end"] => (from.isRef ? "unresolved" : targets.endOf({ ...link, path }));
      met.push({ ...link, path, end: found.resolved ? "found" : endOf() });
      if (!found.resolved) {
        const near = targets.routes.namesake(path)?.path;
        gaps.push({ kind: "link", source: from.file, target, reason: near && `perhaps ${near}` });
        unresolved.add(keyOf(path));
      }
      return found.href;
    },
    noteAddresses(text, from) {
      if (targets.hosts.length === 0) return;
      for (const [address] of text.matchAll(WEB_ADDRESS)) {
        const found = resolveLink(targets, address, from);
        if (found === "outside") continue;
        const asked = pathOfTarget(found.rehosted);
        if (!found.resolved) unresolved.add(keyOf(asked));
        else if (asked !== pathOfTarget(found.href) && asked.startsWith(DOCS_ROOT))
          detours.set(asked, found.href);
      }
    },
    isUnresolved: (path) => unresolved.has(keyOf(path)),
    tally: () => ({ links, gaps }),
  };
}

function resolveLink(targets: LinkTargets, target: string, from: LinkOrigin): Resolution {
  const local = withoutProductionHost(
    target.replace(/^@site\/(static\/)?|^pathname:\/\//, "/"),
    targets.hosts,
  );
  const [spelled, suffix] = splitTarget(local);
  const bySlug = targets.named.bySlug(spelled, from.file);
  const written = bySlug === undefined ? spelled : encodePath(bySlug);
  if (isExternal(written) || written === "" || /[{}$<>\uE000]/.test(written)) return "outside";

  const path = decodePath(written).replaceAll("\\", "/");
  const candidates = bySlug === undefined ? candidatesOf(path, from, targets) : [bySlug];
  // A published URL that ends in .md asks for the Markdown. In a source file it is only the name of a file.
  const hrefTo = (page: Page): string =>
    path.endsWith(".md") && (local !== target || from.file === "llms.txt")
      ? encodePath(markdownPathOf(page.path, DOCS_ROOT))
      : hrefOf(page);
  const tail = suffix.replaceAll(" ", "%20");
  for (const candidate of candidates) {
    const file = targets.fileHref(candidate);
    const found = file ?? targets.routes.resolve(DOCS_ROOT + candidate, targets.redirects);
    if (found !== undefined)
      return {
        href: (typeof found === "string" ? found : hrefTo(found)) + tail,
        resolved: true,
        rehosted: local,
      };
  }
  if (/(^|\/)llms(-full)?\.txt$|^\/(openapi\.json|mcp)$/.test(path)) {
    return { href: `/${posix.basename(path)}`, resolved: true, rehosted: local };
  }
  // The .md is dropped, or in a mode without Markdown this would pass for an agent's own try at that surface.
  const guess = (candidates[0] ?? path).replace(/\.mdx?$/i, "");
  return { href: encodePath(DOCS_ROOT + guess) + tail, resolved: false, rehosted: local };
}

/** Paths below the docs' root that a link may mean. Generators resolve against the file, or against its URL. */
function candidatesOf(path: string, from: LinkOrigin, targets: LinkTargets): string[] {
  if (from.isRef) {
    const asLink = candidatesOf(
      path.startsWith("/") ? path : `/${path}`,
      { ...from, isRef: undefined },
      targets,
    );
    const beside = path.startsWith("/") ? [] : [posix.join("/", posix.dirname(from.file), path)];
    return [...beside, ...asLink, targets.named.byEnding(path, from.file) ?? []].flat();
  }
  if (path.startsWith("/")) {
    const prefixes = [...targets.hosts.map(prefixOf), targets.prefix, DOCS_ROOT].filter(
      (prefix) => prefix && isWithin(path, prefix),
    );
    return [...prefixes.map((prefix) => path.slice(prefix.length) || "/"), path].map(posix.normalize);
  }
  const url = from.pagePath.slice(DOCS_ROOT.length);
  const bases = [posix.dirname(`/${from.file}`), posix.dirname(url), url, "/"];
  // Docusaurus also takes a file's path from the folder of the whole site.
  const fromSite = isWithin(`/${path}`, DOCS_ROOT) ? [`/${path}`.slice(DOCS_ROOT.length) || "/"] : [];
  return [...bases.map((base) => posix.join(base, path)), ...fromSite.map(posix.normalize)];
}

function withoutProductionHost(target: string, hosts: readonly string[]): string {
  const url = /^(https?:)?\/\//i.test(target) ? URL.parse(target, "https://host.invalid") : null;
  const host =
    url && hosts.find((own) => new URL(own).host === url.host && isWithin(url.pathname, prefixOf(own)));
  return url && host ? DOCS_ROOT + url.pathname.slice(prefixOf(host).length) + url.search + url.hash : target;
}
