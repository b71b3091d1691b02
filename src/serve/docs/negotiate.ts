import Negotiator from "negotiator";

export type PageFormat = "html" | "markdown";

/** HTML comes first, which is what gives it to a client that accepts anything. */
const OFFERS: Record<string, PageFormat> = {
  "text/html;charset=utf-8": "html",
  "text/markdown;charset=utf-8;variant=gfm": "markdown",
  "text/x-markdown;charset=utf-8": "markdown",
};
const TYPES = Object.keys(OFFERS);

/**
 * The formats that a client takes, best first: by q-value, then by the order it listed them in.
 * A client that names neither, as with `application/json`, takes what it has not ruled out, as on most sites.
 */
export function acceptedFormats(accept: string): PageFormat[] {
  const ranked = (header: string): string[] =>
    new Negotiator({ headers: { accept: header } }).mediaTypes(TYPES);
  const named = ranked(accept);
  const notRuledOut = ranked(`${accept}, */*`);
  const types = named.length > 0 ? named : notRuledOut;
  // "text/markdown;q=0" rules Markdown out under its other name too.
  const refused = notRuledOut.every((type) => !type.startsWith("text/markdown"));
  const formats = types.flatMap((type) => OFFERS[type] ?? []);
  return [...new Set(formats)].filter((format) => format === "html" || !refused);
}
