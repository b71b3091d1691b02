import type { DocsConfig } from "../../../record/formats/scenario.ts";
import type { Page } from "../corpus.ts";
import { retargetLinks } from "../markdown-links.ts";
import { pathOfTarget } from "../paths.ts";
import type { Document } from "./documents.ts";
import { type Routes, underRoot } from "./routes.ts";
import type { SiteConfig } from "./site-config.ts";

interface Pages {
  nav: DocsConfig["nav"];
  home: Page;
  written: ReadonlyMap<Page, Document>;
  generated: readonly Page[];
  site: SiteConfig;
  routes: Routes;
}

/** The pages that navigation shows, in order. A page that the team's own site hides stays hidden. */
export function listedPages({ nav, home, written, generated, site, routes }: Pages): Page[] {
  if (nav === "index" && home.source !== null) {
    const linked: Page[] = [];
    retargetLinks(home.markdown(), (target) => {
      const page = routes.pages.get(pathOfTarget(target));
      if (page) linked.push(page);
      return undefined;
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
    .filter(([, { data }]) => data.hidden !== true && data.unlisted !== true)
    .sort((a, b) => position(a) - position(b) || (a[0].path < b[0].path ? -1 : 1))
    .map(([page]) => page);
  const references = generated.filter((page) => !page.supplement);
  return [...new Set([home, ...(named.length > 0 ? named : byPosition), ...references])];
}
