import type { Gap } from "../../../record/formats/trace.ts";
import { asArray, asText } from "../../../system/json.ts";
import { code } from "../markdown-blocks.ts";
import { retargetLinks } from "../markdown-links.ts";
import { operationPageBody, type Reference } from "../openapi/reference-pages.ts";
import { convertSource } from "./convert.ts";
import type { Document, Documents } from "./documents.ts";
import type { LinkTracker } from "./links.ts";
import { pathsOfFile } from "./routes.ts";

/** Front matter from which a generator fills a page, and pdesk does not. */
const GENERATING_KEYS = ["openapi-schema", "asyncapi"];

export interface PageContext {
  documents: Documents;
  references: readonly Reference[];
  links: LinkTracker;
}

/** What stands below a written page's title: its own text, and the operation that its front matter names. */
export function documentBody(
  document: Document,
  pagePath: string,
  context: PageContext,
): { body: string; included: Document[]; losses: Gap[] } {
  const { name, data } = document;
  const link = (target: string, file = name): string | undefined =>
    context.links.link(target, { file, pagePath });
  const losses: Gap[] = [];
  const unresolved = (target: string): void => void losses.push({ kind: "component", source: name, target });
  const included = new Set<Document>();
  const imported = (specifier: string, from: string): Document | undefined => {
    const snippet = context.documents.imported(specifier, from);
    if (snippet && snippet !== document) included.add(snippet);
    return snippet;
  };
  const text = convertSource(document, { imported, link, unresolved });

  const named = asText(data.openapi);
  const operation = named && operationPageBody(context.references, named);
  if (named && !operation) unresolved(`openapi: ${named}`);
  for (const key of GENERATING_KEYS) if (asText(data[key])) unresolved(`${key}: ${data[key]}`);
  // Mintlify's hand-written reference pages give their verb and URL nowhere else.
  const endpoint = asText(data.api)?.match(/^[A-Z]+ \S+$/)?.[0];

  const blocks = [
    endpoint && code(endpoint),
    text.replace(/^\s*\n/, "").trimEnd(),
    operation && retargetLinks(operation, link),
  ];
  const body = `${blocks.filter(Boolean).join("\n\n")}\n`;
  context.links.noteAddresses(body, { file: name, pagePath });
  return { body, included: [...included], losses };
}

export function servedPathsOf({ name, data }: Document): string[] {
  return pathsOfFile(name, asText(data.slug) ?? asText(data.permalink), asText(data.id));
}

/** Hugo's `aliases` and Jekyll's `redirect_from`. */
export function oldPathsOf({ name, data }: Document): [string, string][] {
  const old = [data.aliases, data.redirect_from].flatMap((value) => asArray([value].flat()));
  return old.flatMap((path) => (typeof path === "string" ? [[path, `/${name}`]] : []));
}

/** An index file yields its folder's path to a file of that name, and a README yields to an index. */
export function inOrderOfClaim(documents: readonly Document[]): Document[] {
  const rank = ({ name }: Document): number =>
    Number(/(^|\/)_?index\.\w+$/i.test(name)) + 2 * Number(/(^|\/)readme\.\w+$/i.test(name));
  return documents.toSorted((a, b) => rank(a) - rank(b));
}
