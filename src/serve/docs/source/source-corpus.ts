import type { DocsConfig } from "../../../record/formats/scenario.ts";
import type { Gap } from "../../../record/formats/trace.ts";
import { once } from "../../../system/once.ts";
import type { Asset, Corpus, CorpusEntry, Page } from "../corpus.ts";
import { retargetLinks } from "../markdown-links.ts";
import { type Reference, referencePages } from "../openapi/reference-pages.ts";
import { operationsOf } from "../openapi/spec.ts";
import { decodePath, isWithin, prefixOf, splitTarget } from "../paths.ts";
import { type Redirects, redirectTable } from "../redirects.ts";
import stylesheet from "./docs.css" with { type: "text" };
import { convertPage, inOrderOfClaim, otherPathsOf, servedPathsOf } from "./document-page.ts";
import { type Document, type Documents, isHidden } from "./documents.ts";
import { fernPathsOf } from "./fern.ts";
import type { FolderListing } from "./files.ts";
import { renderPage, STYLESHEET_PATH } from "./layout.tsx";
import { fileDigests, linkedFiles } from "./linked-files.ts";
import { type LinkTracker, linkTracker } from "./links.ts";
import { namedPages } from "./named-pages.ts";
import { contentsMarkdown, LONGEST_SIDEBAR, listedPages, sidebars } from "./navigation.ts";
import { pagesInOtherFormats } from "./other-formats.ts";
import { pageHeading } from "./page-heading.ts";
import { operationNamedBy, type PageSpecs } from "./page-operation.ts";
import { createRoutes, DOCS_ROOT, hrefOf, type Routes, underRoot } from "./routes.ts";
import { folderRedirects, isPage, type SiteConfig } from "./site-config.ts";
import { unresolvedEnds } from "./unresolved-ends.ts";

export interface SourceOptions {
  listing: FolderListing;
  documents: Documents;
  /** The listings of `docs.assets`. */
  assets: readonly FolderListing[];
  site: SiteConfig;
  /** With its paths resolved. */
  docs: DocsConfig;
  title: string;
  summary: string;
  references: readonly Reference[];
  pageSpecs: PageSpecs;
  llms: string | undefined;
  /** The paths of pages that no navigation may name. */
  unlisted: readonly string[];
}

interface LookupParts {
  routes: Routes;
  redirects: Redirects;
  home: Page;
  files: ReadonlyMap<string, Asset>;
  links: LinkTracker;
  strict: boolean;
  convertAll(): void;
}

/** A folder of Markdown as a site under /docs. A page is converted when it is first needed. */
export function sourceCorpus(options: SourceOptions): Corpus {
  const { docs, documents, listing, site, title } = options;
  const published = [...documents.all.values()].filter((document) => isPage(document, site));
  const routes = createRoutes();
  const redirects = redirectTable(
    [
      ...Object.entries(docs.redirects),
      ...site.redirects,
      ...published.flatMap((document) => otherPathsOf(document, site)),
      ...folderRedirects(site),
    ],
    DOCS_ROOT,
  );
  const listings = [listing, ...options.assets];
  const files = linkedFiles(
    listings,
    new Map([
      [docs.openapi ?? "", "/openapi.json"],
      [docs.llms ?? "", "/llms.txt"],
    ]),
  );
  const links = linkTracker({
    ...{ routes, redirects, hosts: docs.hosts, prefix: site.url ? prefixOf(site.url) : "" },
    ...{ named: namedPages(published), fileHref: files.link, endOf: unresolvedEnds(listing, site) },
  });
  const outside = listing.outside.map(
    (source): Gap => ({
      kind: "file",
      source,
      target: "symbolic link",
      reason: "it leads to no file of the docs",
    }),
  );
  const gaps = [...outside, ...site.gaps, ...pagesInOtherFormats(listing.files)];

  const { home, listed } = addPages(options, { published, routes, redirects, links });
  const configured = site.redirects.join("\n");
  const digests = [...fileDigests(listings, documents)];
  const placed = site.placed ? [JSON.stringify([...site.placed])] : [];
  const besidePages = [configured, ...site.navigation, ...placed, ...digests.flat()];
  const pages = [...routes.pages.values()];
  const convertAll = once(() => {
    for (const each of pages) each.markdown();
  });

  return {
    title,
    summary: options.summary,
    root: DOCS_ROOT,
    home,
    pages,
    get listed() {
      return listed();
    },
    listsAll: site.navigation.length === 0 && (docs.nav === "all" || home.source === null),
    rendered: true,
    llms: options.llms && withLinks(links, options.llms, "llms.txt", `${DOCS_ROOT}/index`),
    redirects: configured || undefined,
    digest: besidePages.some(Boolean)
      ? Bun.SHA256.hash([documents.digest, ...besidePages].join("\0"), "hex")
      : documents.digest,
    linked() {
      convertAll();
      return digests
        .map(([name, digest]): [string, string] => [`${DOCS_ROOT}/${name}`, digest])
        .filter(([path]) => files.served.has(path));
    },
    at: pathLookup({ routes, redirects, home, files: files.served, links, strict: docs.strict, convertAll }),
    conversionReport() {
      convertAll();
      const tally = links.tally();
      return { links: tally.links, gaps: [...gaps, ...unplacedFiles(options, pages), ...tally.gaps] };
    },
    links() {
      convertAll();
      return links.met;
    },
  };
}

/** Where the configuration says which files are pages: the others that no page includes. */
function unplacedFiles({ site: { placed }, documents }: SourceOptions, pages: readonly Page[]): Gap[] {
  if (!placed) return [];
  const used = new Set(pages.flatMap((page) => page.files?.() ?? []).map(({ name }) => name));
  const reason = "the navigation does not name it, so it is not published";
  return [...documents.all.values()]
    .filter(({ name, published }) => published && !used.has(name))
    .map(({ name }) => ({ kind: "file", source: name, target: "page", reason }));
}

interface SiteParts {
  links: LinkTracker;
  published: readonly Document[];
  routes: Routes;
  redirects: Redirects;
}

/** Gives a path to each written page, each reference page and any contents page. `listed` are those in the navigation. */
function addPages(
  options: SourceOptions,
  { published, routes, redirects, links }: SiteParts,
): { home: Page; listed(): Page[] } {
  const { docs, references, site, title } = options;
  const isMdx = ({ source }: Page): boolean =>
    source !== null && (site.generator !== undefined || /\.mdx$/i.test(source));
  const page = (fields: Omit<Page, "html">): Page => {
    const made: Page = {
      ...fields,
      markdown: once(fields.markdown),
      html: () => renderPage(made, title, sidebarOf()(made), isMdx(made)),
    };
    return made;
  };
  const addDocument = (document: Document): Page => {
    const { name, data, body } = document;
    const placed = site.placed?.get(name);
    const { lead, ...heading } = pageHeading(name, { title: placed?.title, ...data }, body, site.generator);
    return routes.claim(servedPathsOf(document, site), [`${DOCS_ROOT}/${name}`], (path) => {
      const converted = once(() => convertPage(document, path, lead, { ...options, links }));
      return page({
        ...{ path, source: name, ...heading },
        ...((isHidden(document) || placed?.hidden) && { hidden: true }),
        ...(operationNamedBy(document) && { fromOpenApi: true }),
        ...((placed?.inChangelog || data.includes !== undefined) && { composed: true }),
        files: () => converted().files,
        losses: () => converted().losses(),
        markdown: () => converted().markdown,
      });
    });
  };
  const addReference = (reference: Reference): Page[] => {
    // A shared description is on many pages, and its links count once.
    const known = new Map<string, string>();
    const prose = (text: string): string =>
      known.getOrInsertComputed(text, () =>
        withLinks(links, text, reference.name, underRoot(reference.directory)),
      );
    return referencePages(reference, ({ paths, aliases, write, ...fields }) => {
      const text = once(() => write(prose));
      return routes.claim(paths.map(underRoot), aliases.map(underRoot), (path) =>
        page({
          path,
          source: null,
          ...fields,
          markdown: () => text().markdown,
          losses: () => text().losses(),
        }),
      );
    });
  };
  const addContents = (name: string, fields: Pick<Page, "title" | "supplement">): Page =>
    routes.claim([underRoot(name)], [], (path) => {
      const others = (): Page[] => listed().filter((other) => other.path !== path);
      return page({
        path,
        source: null,
        description: "",
        ...fields,
        markdown: () => contentsMarkdown(fields.title, others()),
      });
    });

  const written = new Map(inOrderOfClaim(published).map((document) => [addDocument(document), document]));
  const generated = references.flatMap((reference) => {
    const pages = addReference(reference);
    if (site.generator === "fern") asFernServes(reference, pages, site, routes);
    return pages;
  });
  const front = routes.resolve(`${DOCS_ROOT}/`, redirects);
  const home = typeof front === "object" ? front : addContents("/index", { title });
  const large = docs.nav === "all" && routes.pages.size > LONGEST_SIDEBAR;
  const contents =
    large && home === front ? addContents("/all-pages", { title: "All pages", supplement: true }) : home;
  const listed = once(() =>
    listedPages({ nav: docs.nav, home, written, generated, site, routes }).filter(
      ({ path }) => !options.unlisted.includes(path),
    ),
  );
  const sidebarOf = once(() => sidebars(listed(), home, large ? contents : undefined));
  return { home, listed };
}

/** Fern has its own addresses for operations, and may change the OpenAPI file with others that pdesk does not apply. */
function asFernServes(reference: Reference, pages: readonly Page[], site: SiteConfig, routes: Routes): void {
  const operations = new Map(operationsOf(reference.spec).map((operation) => [operation.id, operation]));
  const reason = `Fern changes ${reference.name} with it, and pdesk does not`;
  const unapplied = (site.references.find(({ source }) => source === reference.name)?.unapplied ?? []).map(
    (source): Gap => ({ kind: "file", source, target: "overrides", reason }),
  );
  for (const page of pages) {
    const paths = page.operations?.flatMap((id) => operations.get(id) ?? []).flatMap(fernPathsOf) ?? [];
    for (const path of paths) routes.alias(underRoot(`${reference.directory}/${path}`), page);
    const own = page.losses;
    page.losses = () => [...(own?.() ?? []), ...unapplied];
  }
}

/** Points the links of a text at the sandbox. */
function withLinks(links: LinkTracker, text: string, file: string, pagePath: string): string {
  const linked = retargetLinks(text, (target) => links.link(target, { file, pagePath }));
  links.noteAddresses(linked, { file, pagePath });
  return linked;
}

/** What a request for a path of a source folder finds. */
function pathLookup(parts: LookupParts): Corpus["at"] {
  const { routes, redirects, home, files, links, strict } = parts;
  const linked = (path: string): CorpusEntry | undefined => {
    const asset = files.get(path);
    if (asset) return { asset };
    const detour = links.detours.get(path);
    if (detour) return { redirect: detour };
    return !strict && links.isUnresolved(path) ? { unresolved: true } : undefined;
  };
  const redirected = (path: string): CorpusEntry | undefined => {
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
