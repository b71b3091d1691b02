import Negotiator from "negotiator";
import type { Surface } from "../../record/formats/mode.ts";
import { once } from "../../system/once.ts";
import type { Asset, Corpus, CorpusEntry, Page } from "./corpus.ts";
import { llmsFullText, llmsIndex, pagesInFullText } from "./llms.ts";
import {
  decodePath,
  encodePath,
  isExternal,
  isPassive,
  isPicture,
  MOST_REDIRECTS,
  markdownPathOf,
  pagePathOf,
  pathOfTarget,
  surfaceNamedBy,
} from "./paths.ts";
import { withPointer } from "./pointer.ts";
import { isSkillsAddress, wellKnownSkills } from "./well-known-skills.ts";

const TYPES = {
  html: "text/html; charset=utf-8",
  markdown: "text/markdown; charset=utf-8",
  llms: "text/plain; charset=utf-8",
  openapi: "application/json; charset=utf-8",
} as const;

/** A body that must be made of texts whose production hosts are already rewritten. It is sent as it is. */
export type MadeBody = (rehost: (text: string) => string) => Promise<Uint8Array>;

export type DocsAnswer =
  | {
      kind: "document";
      format: Surface;
      type: string;
      body: ReturnType<Asset["body"]> | MadeBody;
      pages: readonly string[];
    }
  | { kind: "asset"; type: string; body: ReturnType<Asset["body"]> }
  | { kind: "redirect"; to: string }
  | { kind: "missing"; format: Surface; cause: "absent" | "asset" | "unresolved" | "unclear" };

/** Takes a path as it was requested. Production hosts in the answer are not yet rewritten. */
export type Surfaces = (path: string, accept: string) => DocsAnswer;

type PageFormat = "html" | "markdown";

/** HTML comes first, which is what gives it to a client that accepts anything. */
const OFFERS: Record<string, PageFormat> = {
  "text/html;charset=utf-8": "html",
  "text/markdown;charset=utf-8;variant=gfm": "markdown",
  "text/x-markdown;charset=utf-8": "markdown",
};
const OFFERED_TYPES = Object.keys(OFFERS);
const anyFormat = once(() => acceptedFormats("*/*"));

/**
 * The docs as one mode serves them. Only what is found in a surface that is on gets an answer,
 * so no spelling of a path can tell a surface that is off from a page that never existed.
 */
export function docsSurfaces(corpus: Corpus, on: ReadonlySet<Surface>): Surfaces {
  const files = wholeCorpusFiles(corpus);
  const bodyOf = (page: Page, format: PageFormat): string =>
    on.has("pointer") ? withPointer(page, format, corpus.root, on) : page[format]();
  const pageAs = (page: Page, format: PageFormat): DocsAnswer | undefined => {
    if (!on.has(format)) return undefined;
    // Often it is only asked whether the page is there.
    const body = once(() => bodyOf(page, format));
    return {
      kind: "document",
      format,
      type: TYPES[format],
      pages: [page.path],
      get body() {
        return body();
      },
    };
  };

  function wholeCorpusFiles({ root, openapi, skills = [] }: Corpus): Map<string, () => DocsAnswer> {
    const found = new Map<string, () => DocsAnswer>();
    const add = (
      name: string,
      format: "llms" | "openapi",
      body: () => string,
      pages = (): string[] => [],
    ): void => {
      if (!on.has(format)) return;
      const answer = once(
        (): DocsAnswer => ({ kind: "document", format, type: TYPES[format], body: body(), pages: pages() }),
      );
      found.set(name, answer).set(root + name, answer);
    };
    add("/llms.txt", "llms", () => llmsIndex(corpus, on));
    add(
      "/llms-full.txt",
      "llms",
      () => llmsFullText(corpus),
      () => pagesInFullText(corpus),
    );
    if (openapi) add("/openapi.json", "openapi", openapi);
    for (const [name, answer] of on.has("skills") ? wellKnownSkills(skills) : [])
      for (const path of [name, root + name]) {
        // A page that is called "skill" keeps its Markdown.
        const entry = corpus.at(pagePathOf(path));
        if (!(entry && "page" in entry)) found.set(path, () => answer);
      }
    return found;
  }

  function fromAsset(path: string, { surface, type, body }: Asset): DocsAnswer | undefined {
    if (surface)
      return on.has(surface)
        ? { kind: "document", format: surface, type, body: body(), pages: [] }
        : undefined;
    // A site's scripts can hold the text of its pages, so they go with the HTML. Pictures go with any page.
    return (isPicture(path) ? on.size > 0 : on.has("html"))
      ? { kind: "asset", type, body: body() }
      : undefined;
  }

  /** A redirect is given only if it ends at something that is served. */
  function redirect(to: string, formats: PageFormat[], hops: number): DocsAnswer | undefined {
    if (isExternal(to))
      return formats.some((format) => on.has(format)) ? { kind: "redirect", to } : undefined;
    const target = hops < MOST_REDIRECTS ? lookUp(pathOfTarget(to), formats, hops + 1) : undefined;
    if (target === undefined || target.kind === "missing" || target.kind === "redirect") return target;
    return { kind: "redirect", to };
  }

  function markdownAt(path: string, hops: number): DocsAnswer | undefined {
    const stem = path.slice(0, -".md".length);
    const spellings = [stem, `${stem}/`, `${stem}.html`, stem.replace(/\/index$/, "/")];
    const entries = spellings.flatMap((spelling) => corpus.at(spelling) ?? []);
    const entry = entries.find((candidate) => "page" in candidate) ?? entries[0];
    if (entry && "page" in entry) return pageAs(entry.page, "markdown");
    if (entry && "redirect" in entry && !isExternal(entry.redirect)) {
      const target = markdownPathOf(pathOfTarget(entry.redirect), corpus.root);
      return redirect(encodePath(target), ["markdown"], hops);
    }
    return entry && "unresolved" in entry ? fromEntry(path, entry, ["markdown"], hops) : undefined;
  }

  function fromEntry(
    path: string,
    entry: CorpusEntry,
    formats: PageFormat[],
    hops: number,
  ): DocsAnswer | undefined {
    if ("asset" in entry) return fromAsset(path, entry.asset);
    if ("redirect" in entry) return redirect(entry.redirect, formats, hops);
    const format = formats.find((accepted) => on.has(accepted));
    if (format === undefined) return undefined;
    return "page" in entry ? pageAs(entry.page, format) : { kind: "missing", format, cause: "unresolved" };
  }

  function lookUp(path: string, formats: PageFormat[], hops: number): DocsAnswer | undefined {
    const file = files.get(path);
    if (file) return file();
    const named = surfaceNamedBy(path);
    const entry = corpus.at(path);
    if (entry && ("page" in entry || "asset" in entry)) return fromEntry(path, entry, formats, hops);
    // A link that pdesk could not resolve is no try at a surface, whatever its name ends in.
    if (entry && "unresolved" in entry && on.size > 0)
      return { kind: "missing", format: named ?? "html", cause: "unresolved" };
    // A catch-all redirect must not answer for a file of a surface that is off. A page may be called "mcp".
    if (named !== undefined && named !== "mcp" && !on.has(named)) return undefined;
    const markdown = path.endsWith(".md") ? markdownAt(path, hops) : undefined;
    return markdown ?? (entry && fromEntry(path, entry, formats, hops));
  }

  return (requested, accept) => {
    const formats = accept === "*/*" ? anyFormat() : acceptedFormats(accept);
    // An encoded slash is part of a name, and no page has one.
    const answer = /%2f/i.test(requested) ? undefined : lookUp(decodePath(requested), formats, 0);
    if (isPassive(requested) && (answer === undefined || answer.kind === "missing")) {
      return { kind: "missing", format: "html", cause: "asset" };
    }
    const named = isSkillsAddress(requested, corpus.root) ? "skills" : surfaceNamedBy(requested);
    const format = named ?? formats.find((accepted) => on.has(accepted)) ?? formats[0] ?? "html";
    return answer ?? { kind: "missing", format, cause: "absent" };
  };
}

/**
 * The formats that a client takes, best first: by q-value, then by the order it listed them in.
 * A client that names neither, as with `application/json`, takes what it has not ruled out, as on most sites.
 */
function acceptedFormats(accept: string): PageFormat[] {
  const ranked = (header: string): string[] =>
    new Negotiator({ headers: { accept: header } }).mediaTypes(OFFERED_TYPES);
  const named = ranked(accept);
  const notRuledOut = ranked(`${accept}, */*`);
  const types = named.length > 0 ? named : notRuledOut;
  // "text/markdown;q=0" rules Markdown out under its other name too.
  const refused = notRuledOut.every((type) => !type.startsWith("text/markdown"));
  const formats = types.flatMap((type) => OFFERS[type] ?? []);
  return [...new Set(formats)].filter((format) => format === "html" || !refused);
}
