import type { Gap } from "../../../record/formats/trace.ts";
import { asArray, asObject, asText } from "../../../system/json.ts";
import { once } from "../../../system/once.ts";
import { lostText } from "../losses.ts";
import { code } from "../markdown-blocks.ts";
import { maskCode } from "../markdown-code.ts";
import { linkText, retargetLinks } from "../markdown-links.ts";
import { operationPageBody, type Reference } from "../openapi/reference-pages.ts";
import { isExternal } from "../paths.ts";
import { type ConvertContext, convertSource } from "./convert.ts";
import type { Document, Documents } from "./documents.ts";
import type { LinkTracker } from "./links.ts";
import { readmePathOf } from "./named-pages.ts";
import { operationNamedBy, type PageSpecs, routeOf } from "./page-operation.ts";
import { readableText } from "./readable-text.ts";
import { pathsOfFile, underRoot } from "./routes.ts";
import type { SiteConfig } from "./site-config.ts";

/** Front matter from which a generator fills a page, and pdesk does not. */
const GENERATING_KEYS = ["openapi-schema", "asyncapi"];
const LONGEST_SPELLING = 400;

export interface PageContext {
  site: SiteConfig;
  documents: Documents;
  references: readonly Reference[];
  pageSpecs: PageSpecs;
  links: LinkTracker;
}

export interface ConvertedPage {
  markdown: string;
  /** The page's own file, then those that it includes. */
  files: { name: string; text: string }[];
  losses(): Gap[];
}

/** A written page below its `lead`: its own text, what it includes, and the operation that its front matter names. */
export function convertPage(
  document: Document,
  pagePath: string,
  lead: string,
  context: PageContext,
): ConvertedPage {
  const { name, data } = document;
  const { documents, links } = context;
  const files = new Map<string, { name: string; text: string }>([[name, document]]);
  const shown = new Set([document]);
  const noted = <File extends { name: string; text: string }>(file: File | undefined): File | undefined => {
    if (file) files.set(file.name, file);
    return file;
  };
  const unresolved: { target: string; source: string; spelled: string }[] = [];
  const around: ConvertContext = {
    generator: context.site.generator,
    param: (key) => documents.param(document, key),
    imported: (specifier, from) => noted(documents.imported(specifier, from)),
    block: (component) => noted(documents.block(component)),
    sample: (specifier, from) => noted(documents.sample(specifier, from))?.text,
    shows: (file) => void shown.add(documents.all.get(file) ?? document),
    link: (target, file, isRef) => links.link(target, { file, pagePath, isRef }),
    unresolved: (target, source, spelled) => void unresolved.push({ target, source, spelled }),
  };
  const link = (target: string): string | undefined => around.link(target, name);

  const own = convertSource(document, around);
  const appended = documents.appended(document).map(([include, file]) => {
    if (!file) around.unresolved(`includes: ${include}`, name, `- ${include}`);
    return noted(file) && file && convertSource(file, around);
  });
  const named = operationNamedBy(document);
  const spec = context.pageSpecs.get(document);
  const references = spec ? [spec] : context.references;
  const route = named?.key === "api" ? routeOf(named.name, references) : named?.name;
  const operation = route ? operationPageBody(references, route) : undefined;
  if (named && !operation)
    around.unresolved(
      `${named.key}: ${[named.file, named.name].filter(Boolean).join(" ")}`,
      name,
      `${named.key}:`,
    );
  for (const key of GENERATING_KEYS)
    if (asText(data[key])) around.unresolved(`${key}: ${data[key]}`, name, `${key}:`);
  // Mintlify's hand-written reference pages give their verb and URL nowhere else.
  const endpoint = asText(data.api)?.match(/^[A-Z]+ \S+$/)?.[0];
  const footers = asArray(data.toc_footers).flatMap((footer) => (asText(footer) ? `- ${footer}` : []));
  const destination = destinationOf(document, context.site);

  const blocks = [
    data.deprecated === true && "**Deprecated**",
    destination && retargetLinks(`[${linkText(destination)}](<${destination}>)`, link),
    endpoint && code(endpoint),
    ...[own, ...appended].map((text) => text?.replace(/^\s*\n/, "").trimEnd()),
    operation && retargetLinks(operation.markdown.trimEnd(), link),
    retargetLinks(footers.join("\n"), link),
    context.site.generator === "readme" && retargetLinks(whatsNext(document), link),
  ];
  const body = `${blocks.filter(Boolean).join("\n\n")}\n`;
  links.noteAddresses(body, { file: name, pagePath });
  const losses = (): Gap[] => [
    ...[...shown].flatMap(({ unread }) => unread),
    ...(operation?.losses() ?? []),
    ...[...Map.groupBy(unresolved, ({ source, spelled }) => `${source}\0${spelled}`).values()].flatMap(
      (same) => {
        const lines = linesSpelling(same[0]?.spelled ?? "", files.get(same[0]?.source ?? "")?.text ?? "");
        return same.map(
          ({ source, target }, at): Gap => ({
            kind: "component",
            source,
            line: lines[at % lines.length],
            target,
          }),
        );
      },
    ),
    ...lostText(
      Array.from(shown, (file) => ({
        source: file.name,
        text: readableText(file === document ? file : withoutHead(file)),
      })),
      lead + body,
    ),
  ];
  return { markdown: retargetLinks(lead, link) + body, files: [...files.values()], losses: once(losses) };
}

/** Where the site sends a reader in place of this page. */
function destinationOf({ data }: Document, { generator }: SiteConfig): string | undefined {
  const given = [
    generator === "mintlify" && data.url,
    asObject(data.link).url,
    data.redirect_to,
    data.redirect,
  ];
  return given.map((each) => asText(each)?.trim()).find((each) => each && !/[\s<>]/.test(each));
}

/** ReadMe ends a page with the text and links of its `next`. */
function whatsNext({ data }: Document): string {
  const { description, pages } = asObject(data.next);
  const links = asArray(pages)
    .map(asObject)
    .map(({ type, slug, url, title }) => {
      const target = asText(url) ?? `${type === "endpoint" ? "ref" : "doc"}:${slug}`;
      return `- [${linkText(asText(title) ?? target)}](<${target}>)`;
    });
  const parts = [asText(description)?.trim(), links.join("\n")].filter(Boolean);
  return parts.length > 0 ? ["## What's next", ...parts].join("\n\n") : "";
}

/** No generator shows the front matter of an included file. */
function withoutHead({ text, body }: Document): Pick<Document, "text" | "body"> {
  return { text: text.slice(0, text.length - body.length).replace(/.+/g, "") + body, body };
}

/** The lines on which something stands, however it is spaced. Those in code count only where there is no other. */
function linesSpelling(spelled: string, text: string): number[] {
  const words = spelled.slice(0, LONGEST_SPELLING).trim().split(/\s+/);
  const linesIn = (within: string, wanted: readonly string[]): number[] => {
    let [line, counted] = [1, 0];
    return Array.from(
      within.matchAll(new RegExp(wanted.map(RegExp.escape).join("\\s*"), "g")),
      ({ index }) => {
        line += within.slice(counted, index).split("\n").length - 1;
        counted = index;
        return line;
      },
    );
  };
  const masked = maskCode(text);
  const prose = masked.text.replace(/\uE000\d+\uE001/g, (marker) =>
    masked.restore(marker).replace(/.+/g, ""),
  );
  const tries = [
    () => linesIn(prose, words),
    () => linesIn(text, words),
    () => linesIn(text, words.slice(-1)),
    () => linesIn(text, words.slice(0, 1)),
  ];
  return (
    tries
      .values()
      .map((attempt) => attempt())
      .find((lines) => lines.length > 0) ?? []
  );
}

export function servedPathsOf({ name, data }: Document, { placed }: SiteConfig): string[] {
  const path = placed?.get(name)?.path;
  if (path !== undefined) return [underRoot(path)];
  return pathsOfFile(name, asText(data.slug) ?? asText(data.permalink), asText(data.id));
}

/** Other paths that lead to a page: Hugo's `aliases` and `url`, Jekyll's `redirect_from`, and ReadMe's slugs. */
export function otherPathsOf(document: Document, { generator }: SiteConfig): [string, string][] {
  const { name, data } = document;
  const own = generator === "readme" ? readmePathOf(document) : generator === undefined && data.url;
  return [data.aliases, data.redirect_from, own]
    .flat()
    .flatMap((path) => (typeof path === "string" && !isExternal(path) ? [[path, `/${name}`]] : []));
}

/** An index file yields its folder's path to a file of that name, and a README yields to an index. */
export function inOrderOfClaim(documents: readonly Document[]): Document[] {
  const rank = ({ name }: Document): number =>
    Number(/(^|\/)_?index\.\w+$/i.test(name)) + 2 * Number(/(^|\/)readme\.\w+$/i.test(name));
  return documents.toSorted((a, b) => rank(a) - rank(b));
}
