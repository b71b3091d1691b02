import type { DocsText } from "../../record/formats/docs-text.ts";
import type { DocsPlace } from "../../record/formats/finding.ts";
import type { DocsLink } from "../../serve/docs/corpus.ts";
import { maskCode } from "../../serve/docs/markdown-code.ts";
import { retargetMasked } from "../../serve/docs/markdown-links.ts";
import { refTarget, SHORTCODE } from "../../serve/docs/source/shortcodes.ts";
import { shortened } from "../../system/text/short-text.ts";
import { pagePlace, placeAt } from "../place.ts";

/** A component's prop, such as `href="/keys"`, from which the page's conversion makes a link. */
const PROP = /[=(]\{?\\?["']([^"'\\]{1,2000})/g;
const MARKER = /\uE000\d+\uE001/g;
const LONGEST_QUOTE = 300;

/** The places of links that are all spelled alike and stand in the same file, or anywhere on a site. */
export type LinkPlaces = (same: readonly DocsLink[]) => DocsPlace[];

/**
 * `others` are the files that reach pages without being Markdown: llms.txt and the OpenAPI file.
 * A link that no file spells out, as one that a component computes, is placed on its page.
 */
export function linkPlaces(texts: readonly DocsText[], others: () => readonly DocsText[]): LinkPlaces {
  const bySource = new Map(texts.map((text) => [text.source, text]));
  const indexed = new Map<DocsText, Map<string, Set<number>>>();
  const placesIn = (text: DocsText, target: string): DocsPlace[] =>
    Array.from(indexed.getOrInsertComputed(text, linesByTarget).get(target) ?? [], (line) =>
      placeAt(text, line, target),
    );
  return (same) => {
    const [{ file, target } = { target: "" }] = same;
    const own = file === undefined ? undefined : bySource.get(file);
    const written = own ? placesIn(own, target) : [];
    if (written.length > 0) return written;
    const elsewhere = file === undefined ? [] : others().flatMap((text) => placesIn(text, target));
    if (elsewhere.length > 0) return elsewhere;
    const pages = [...new Set(same.map(({ from }) => from))];
    return [
      { ...pagePlace(own ?? { source: null, pages }, target), quote: shortened(target, LONGEST_QUOTE) },
    ];
  };
}

/** The lines, outside code, on which each target of a link stands. */
function linesByTarget({ text }: DocsText): Map<string, Set<number>> {
  const masked = maskCode(text);
  const prose = masked.text.replace(MARKER, (marker) => masked.restore(marker).replace(/[^\n]+/g, ""));
  const lines = new Map<string, Set<number>>();
  // A target may stand on the line after its bracket.
  for (const [index, line] of prose.replaceAll("](\n", "\n](").split("\n").entries()) {
    const note = (target: string): undefined => void lines.getOrInsert(target, new Set()).add(index + 1);
    retargetMasked(line, note);
    for (const [, target = ""] of line.matchAll(PROP)) note(target);
    for (const [, , name = "", given = ""] of line.matchAll(SHORTCODE)) note(refTarget(name, given) ?? "");
  }
  return lines;
}

/** Links that one edit mends. On a site, a link in the navigation or the footer is on every page. */
export function byEdit(links: readonly DocsLink[]): DocsLink[][] {
  const keyOf = ({ file, target, path }: DocsLink): string =>
    file === undefined ? `${path}\0${target.split("#")[1]}` : `${file}\0${target}`;
  return [...Map.groupBy(links, keyOf).values()];
}
