import type { Asset, Corpus, Entry, Page } from "../corpus.ts";
import { decodePath, isWithin, splitTarget } from "../paths.ts";
import type { Redirects } from "../redirects.ts";
import stylesheet from "./docs.css" with { type: "text" };
import { STYLESHEET_PATH } from "./layout.tsx";
import type { LinkLedger } from "./link-ledger.ts";
import { DOCS_ROOT, hrefOf, type Routes } from "./routes.ts";

interface LookupParts {
  routes: Routes;
  redirects: Redirects;
  home: Page;
  files: ReadonlyMap<string, Asset>;
  ledger: LinkLedger;
  strict: boolean;
  convertAll(): void;
}

/** What a request for a path of a source folder finds. */
export function pathLookup(parts: LookupParts): Corpus["at"] {
  const { routes, redirects, home, files, ledger, strict } = parts;
  const linked = (path: string): Entry | undefined => {
    const asset = files.get(path);
    if (asset) return { asset };
    const detour = ledger.detours.get(path);
    if (detour) return { redirect: detour };
    return !strict && ledger.isUnresolved(path) ? { unresolved: true } : undefined;
  };
  const redirected = (path: string): Entry | undefined => {
    const to = redirects(path);
    if (to === undefined) return undefined;
    const [target, suffix] = splitTarget(to);
    const page = routes.resolve(decodePath(target), redirects);
    if (typeof page === "object") return { redirect: hrefOf(page) + suffix };
    // The team's own rule says that a page is there, so its absence may well be pdesk's doing.
    const lost = !strict && page === undefined && to.startsWith("/") && !files.has(decodePath(target));
    return lost && redirects.isExact(path) ? { unresolved: true } : { redirect: to };
  };

  return (path) => {
    if (path === "/" || path === DOCS_ROOT || path === `${DOCS_ROOT}/`) return { redirect: hrefOf(home) };
    if (!isWithin(path, DOCS_ROOT)) return undefined;
    if (path === STYLESHEET_PATH)
      return { asset: { type: "text/css; charset=utf-8", body: () => stylesheet } };
    const page = routes.pages.get(path);
    if (page) return { page };
    const nearby = path === `${DOCS_ROOT}/index` ? home : routes.pages.get(path.replace(/\/(index)?$/, ""));
    if (nearby) return { redirect: hrefOf(nearby) };
    // Linked files and unresolved links come to light as pages are converted. After a restart none has been.
    if (!linked(path)) parts.convertAll();
    return linked(path) ?? redirected(path);
  };
}
