import type { DocsConfig } from "../../../record/formats/scenario.ts";
import type { Gap } from "../../../record/formats/trace.ts";
import { once } from "../../../system/once.ts";
import { decodeText } from "../../../system/text/decode.ts";
import type { Corpus, CorpusEntry, Page } from "../corpus.ts";
import { pageAt } from "../find-page.ts";
import { findLinks, retargetLinks } from "../markdown-links.ts";
import {
  encodePath,
  isExternal,
  isWithin,
  pagePathOf,
  pathOfTarget,
  spellingsOf,
  surfaceOfFile,
} from "../paths.ts";
import { redirectTable } from "../redirects.ts";
import { pageLosses } from "./page-losses.ts";
import { siteLinks } from "./site-links.ts";
import type { Snapshot, SnapshotEntry } from "./snapshot-file.ts";

/** A page with less text than this is drawn by a script. */
const SHORTEST_REAL_PAGE = 20;

export interface SiteOptions {
  snapshot: Snapshot;
  docs: DocsConfig;
  title: string;
  summary: string;
  llms: string | undefined;
}

/** A team's own HTML, at its own paths. */
export function siteCorpus({ snapshot, docs, title, summary, llms }: SiteOptions): Corpus {
  const { root, digest, url, takenAt } = snapshot.info;
  const entries = new Map(snapshot.entries.map((entry) => [entry.path, entry]));
  const text = (path: string): string => Buffer.from(snapshot.body(path)).toString();
  const pages = new Map<string, Page>();
  for (const { path, kind, source = null, title = path, description = "" } of snapshot.entries) {
    if (kind !== "page") continue;
    pages.set(path, {
      path,
      source,
      title,
      description,
      markdown: () => snapshot.markdown(path),
      html: () => text(path),
      losses: once(() =>
        snapshot.hasTwin(path)
          ? []
          : pageLosses(source ?? path, decodeText(snapshot.body(path)), snapshot.markdown(path)),
      ),
    });
  }
  const redirects = redirectTable(Object.entries(docs.redirects), root);

  const entryOf = ({ path, kind, type = "", detail = "/" }: SnapshotEntry): CorpusEntry | undefined => {
    const page = pages.get(path);
    if (page) return { page };
    if (kind === "file")
      return {
        asset: { type, surface: surfaceOfFile(path, () => text(path)), body: () => snapshot.body(path) },
      };
    if (kind === "redirect") return { redirect: detail };
    return kind === "unresolved" && !docs.strict ? { unresolved: true } : undefined;
  };
  const at = (path: string): CorpusEntry | undefined => {
    const exact = entries.get(path);
    const ownRedirect = exact?.kind === "page" ? undefined : redirects(path);
    if (ownRedirect) return { redirect: ownRedirect };
    const isEntrance = path === "/" || path === root || path === `${root}/`;
    if (exact && (!isEntrance || (isWithin(path, root) && ["page", "redirect"].includes(exact.kind))))
      return entryOf(exact);
    if (isEntrance)
      return path === snapshot.info.home ? undefined : { redirect: encodePath(snapshot.info.home) };
    const other = spellingsOf(path)
      .flatMap((spelling) => entries.get(spelling) ?? [])
      .find(({ kind }) => kind === "page" || kind === "redirect");
    if (!other) return undefined;
    // Relative links depend on the folder that a page is read from, so a change of folder takes a redirect.
    const sameFolder = other.path.replace(/[^/]*$/, "") === path.replace(/[^/]*$/, "");
    return sameFolder ? entryOf(other) : { redirect: encodePath(other.path) };
  };

  const all = [...pages.values()];
  const home = pageAt({ at }, snapshot.info.home) ?? all[0];
  if (!home) throw new Error("A snapshot with no page was stored");
  const own = (name: string): string | undefined => {
    const path = [root + name, name].find((candidate) => entries.get(candidate)?.kind === "file");
    return path && text(path);
  };
  const addresses = [...docs.hosts, ...(url ? [url] : [])].map((address) => new URL(address).host);
  const fromRoot = (target: string): string | undefined => {
    const link = URL.parse(target, `https://${addresses[0] ?? "site.invalid"}${root}/`);
    const local =
      link &&
      !target.startsWith("#") &&
      [...addresses, "site.invalid"].includes(link.host) &&
      isWithin(link.pathname, encodePath(root));
    return local ? link.pathname + link.search + link.hash : undefined;
  };
  const given = llms ?? own("/llms.txt");
  const index = given && retargetLinks(given, fromRoot);
  const indexGaps: Gap[] = [];
  let indexLinks = 0;
  findLinks(index ?? "", (target) => {
    if (!target.startsWith("/") || isExternal(target)) return;
    indexLinks++;
    const written = pathOfTarget(target);
    const path = pagePathOf(written);
    const entry = at(written) ?? at(path);
    if (entry ? !("unresolved" in entry) : /\/(llms(-full)?\.txt|openapi\.json|mcp)$/.test(path)) return;
    const broken = [written, path].some((spelling) => entries.get(spelling)?.kind === "missing");
    indexGaps.push({ kind: broken ? "broken" : "link", source: "llms.txt", target: written });
    if (!broken && !entry) entries.set(path, { path, kind: "unresolved" });
  });

  return {
    title,
    summary,
    root,
    home,
    pages: all,
    listed: [...new Set([home, ...all])],
    copiedAt: Date.parse(takenAt) < performance.timeOrigin ? takenAt : undefined,
    rendered: false,
    llms: index,
    llmsFull: own("/llms-full.txt"),
    digest,
    at,
    links: () => siteLinks({ pages: all, root, at }, entries, [...docs.hosts, ...(url ? [url] : [])]),
    conversionReport() {
      const linked = snapshot.entries.filter(({ links = 0 }) => links > 0);
      const leadsNowhere = linked.filter(
        ({ path, kind }) => (kind === "missing" || kind === "unresolved") && !pageAt({ at }, path),
      );
      const gaps = leadsNowhere.map(
        ({ path, kind, source = "", detail, links }): Gap => ({
          kind: kind === "missing" ? "broken" : "link",
          source,
          target: path,
          reason: detail,
          times: links,
        }),
      );
      const empty = all.filter(
        (page) => page.markdown().replace(/^# .*/, "").trim().length < SHORTEST_REAL_PAGE,
      );
      const scripted = empty.map(
        (page): Gap => ({
          kind: "file",
          source: page.source ?? page.path,
          target: "text",
          reason: "it has almost none without scripts",
        }),
      );
      return {
        links: linked.reduce((sum, { links = 0 }) => sum + links, indexLinks),
        gaps: [...gaps, ...indexGaps, ...scripted],
      };
    },
  };
}
