import { asArray, asText } from "../../formats/json.ts";
import type { DocsConfig } from "../../formats/scenario.ts";
import type { Gap } from "../../formats/trace.ts";
import type { Corpus, Entry, Page } from "../corpus.ts";
import { retargetLinks } from "../markdown-links.ts";
import { once } from "../once.ts";
import { operationPageBody, type Reference, referencePages } from "../openapi/reference-pages.ts";
import { decodePath, isWithin, splitTarget } from "../paths.ts";
import { redirectTable } from "../redirects.ts";
import { convertSource } from "./convert.ts";
import stylesheet from "./docs.css" with { type: "text" };
import { type Document, readDocuments } from "./documents.ts";
import type { FolderListing } from "./files.ts";
import { renderPage, STYLESHEET_PATH } from "./layout.tsx";
import { type LinkOrigin, resolveLink } from "./link-resolver.ts";
import { linkedFiles } from "./linked-files.ts";
import { contentsMarkdown, LONGEST_SIDEBAR, sidebars } from "./navigation.ts";
import { pageHeading } from "./page-heading.ts";
import { listedPages } from "./page-order.ts";
import { createRoutes, DOCS_ROOT, hrefOf, pathsOfFile, underRoot } from "./routes.ts";
import type { SiteConfig } from "./site-config.ts";

export interface SourceOptions {
  folder: string;
  listing: FolderListing;
  site: SiteConfig;
  /** With its paths resolved. */
  docs: DocsConfig;
  title: string;
  summary: string;
  references: readonly Reference[];
  llms: string | undefined;
}

/** A folder of Markdown as a site under /docs. A page is converted when it is first needed. */
export function sourceCorpus(options: SourceOptions): Corpus {
  const { docs, listing, references, site, title } = options;
  const documents = readDocuments(options.folder, listing.files);
  const published = [...documents.all.values()].filter((document) => document.published);
  const routes = createRoutes();
  const redirects = redirectTable(
    [...Object.entries(docs.redirects), ...site.redirects, ...published.flatMap(oldPathsOf)],
    DOCS_ROOT,
  );
  const files = linkedFiles(
    listing.files,
    docs.assets,
    new Map([
      [docs.openapi ?? "", "/openapi.json"],
      [docs.llms ?? "", "/llms.txt"],
    ]),
  );
  const outside = listing.outside.map(
    (source): Gap => ({ kind: "file", source, target: "symbolic link", reason: "it leaves the docs" }),
  );
  const gaps = [...outside, ...documents.gaps];
  const unresolved = new Set<string>();
  let links = 0;

  const link = (target: string, from: LinkOrigin): string | undefined => {
    const found = resolveLink({ routes, redirects, hosts: docs.hosts, fileHref: files.link }, target, from);
    if (found === "outside") return undefined;
    links++;
    if (!found.resolved) {
      gaps.push({ kind: "link", source: from.file, target });
      unresolved.add(decodePath(splitTarget(found.href)[0]));
    }
    return found.href;
  };
  const page = (fields: Omit<Page, "html">): Page => {
    const made: Page = {
      ...fields,
      markdown: once(fields.markdown),
      html: () => renderPage(made, title, sidebarOf()(made)),
    };
    return made;
  };

  const addDocument = (document: Document): Page => {
    const { name, data, body } = document;
    const { lead, ...heading } = pageHeading(name, data, body);
    return routes.claim(servedPathsOf(document), [`${DOCS_ROOT}/${name}`], (path) => {
      const markdown = (): string => {
        const text = convertSource(document, {
          imported: documents.imported,
          link: (target, file) => link(target, { file, pagePath: path }),
          unresolved: (target) => gaps.push({ kind: "component", source: name, target }),
        });
        const named = asText(data.openapi);
        const operation = named && operationPageBody(references, named);
        if (named && !operation) gaps.push({ kind: "component", source: name, target: `openapi: ${named}` });
        const below = operation
          ? `\n\n${retargetLinks(operation, (target) => link(target, { file: name, pagePath: path }))}`
          : "";
        return `${lead}${text.replace(/^\s*\n/, "").trimEnd()}${below}\n`;
      };
      return page({ path, source: name, ...heading, markdown });
    });
  };
  // An index file yields its folder's path to a file of that name, and a README yields to an index.
  const precedence = ({ name }: Document): number =>
    Number(/(^|\/)_?index\.\w+$/i.test(name)) + 2 * Number(/(^|\/)readme\.\w+$/i.test(name));
  const written = new Map(
    published
      .toSorted((a, b) => precedence(a) - precedence(b))
      .map((document) => [addDocument(document), document]),
  );

  const generated = references.flatMap((reference) =>
    referencePages(reference, ({ paths, aliases, markdown, ...fields }) =>
      routes.claim(paths.map(underRoot), aliases.map(underRoot), (path) => {
        const from = { file: reference.name, pagePath: path };
        return page({
          path,
          source: null,
          ...fields,
          markdown: () => markdown((text) => retargetLinks(text, (target) => link(target, from))),
        });
      }),
    ),
  );

  const contentsAt = (path: string, heading: string): Page =>
    routes.claim([underRoot(path)], [], (at) =>
      page({
        path: at,
        source: null,
        title: heading,
        description: "",
        markdown: () =>
          contentsMarkdown(
            heading,
            listed().filter((other) => other.path !== at),
          ),
      }),
    );
  const front = routes.resolve(`${DOCS_ROOT}/`, redirects);
  const home = typeof front === "object" ? front : contentsAt("/index", title);
  const large = docs.nav === "all" && routes.pages.size > LONGEST_SIDEBAR;
  const contents = large ? (home === front ? contentsAt("/all-pages", "All pages") : home) : undefined;
  const listed = once(() => listedPages({ nav: docs.nav, home, written, generated, site, routes }));
  const sidebarOf = once(() => sidebars(listed(), home, contents));
  const pages = [...routes.pages.values()];
  const llms =
    options.llms &&
    retargetLinks(options.llms, (target) =>
      link(target, { file: "llms.txt", pagePath: `${DOCS_ROOT}/index` }),
    );
  const convertAll = once(() => {
    for (const each of pages) each.markdown();
  });

  const at = (path: string): Entry | undefined => {
    if (path === "/" || path === DOCS_ROOT || path === `${DOCS_ROOT}/`) return { redirect: hrefOf(home) };
    if (!isWithin(path, DOCS_ROOT)) return undefined;
    if (path === STYLESHEET_PATH)
      return { asset: { type: "text/css; charset=utf-8", body: () => stylesheet } };
    const exact = routes.pages.get(path);
    if (exact) return { page: exact };
    const nearby =
      routes.pages.get(path.replace(/\/(index)?$/, "")) ?? (path === `${DOCS_ROOT}/index` ? home : undefined);
    if (nearby) return { redirect: hrefOf(nearby) };
    // Linked files and unresolved links come to light as pages are converted. After a restart none has been.
    if (!files.served.has(path) && !unresolved.has(path)) convertAll();
    const asset = files.served.get(path);
    if (asset) return { asset };
    if (unresolved.has(path) && !docs.strict) return { unresolved: true };
    const target =
      redirects(path) === undefined
        ? undefined
        : routes.resolve(decodePath(splitTarget(redirects(path) ?? "")[0]), redirects);
    const to = typeof target === "object" ? hrefOf(target) : redirects(path);
    return to === undefined ? undefined : { redirect: to };
  };

  return {
    title,
    summary: options.summary,
    root: DOCS_ROOT,
    home,
    pages,
    get listed() {
      return listed();
    },
    rendered: true,
    llms,
    digest: documents.digest,
    at,
    audit() {
      convertAll();
      return { links, gaps };
    },
  };
}

function servedPathsOf({ name, data }: Document): string[] {
  return pathsOfFile(name, asText(data.slug) ?? asText(data.permalink), asText(data.id));
}

/** Hugo's `aliases` and Jekyll's `redirect_from`. */
function oldPathsOf(document: Document): [string, string][] {
  const old = [document.data.aliases, document.data.redirect_from].flatMap((value) =>
    asArray([value].flat()),
  );
  return old.flatMap((path) => (typeof path === "string" ? [[path, `/${document.name}`]] : []));
}
