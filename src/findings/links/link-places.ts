import type { DocsText } from "../../record/formats/docs-text.ts";
import type { DocsPlace } from "../../record/formats/finding.ts";
import type { DocsLink } from "../../serve/docs/corpus.ts";
import { maskCode } from "../../serve/docs/markdown-code.ts";
import { shortened } from "../../system/text/short-text.ts";
import { pagePlace, placeAt } from "../place.ts";

const BEFORE_TARGET = /(?:\]\(\s*<?|\]:\s*<?|[=(]\s*\{?\s*["'])$/;
const AFTER_TARGET = /^(?:[\s)>"']|\\"|$)/;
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
  const prose = new WeakMap<DocsText, string[]>();
  const placesIn = (text: DocsText, target: string): DocsPlace[] =>
    text.text.includes(target)
      ? prose
          .getOrInsertComputed(text, linesWithoutCode)
          .flatMap((line, index) => (linksTo(line, target) ? placeAt(text, index + 1, target) : []))
      : [];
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

function linesWithoutCode({ text }: DocsText): string[] {
  const masked = maskCode(text);
  return masked.text.replace(MARKER, (marker) => masked.restore(marker).replace(/[^\n]+/g, "")).split("\n");
}

function linksTo(line: string, target: string): boolean {
  for (let at = line.indexOf(target); at !== -1; at = line.indexOf(target, at + target.length)) {
    const end = at + target.length;
    if (
      BEFORE_TARGET.test(line.slice(Math.max(0, at - 12), at)) &&
      AFTER_TARGET.test(line.slice(end, end + 2))
    )
      return true;
  }
  return false;
}

/** Links that one edit mends. On a site, a link in the navigation or the footer is on every page. */
export function byEdit(links: readonly DocsLink[]): DocsLink[][] {
  const keyOf = ({ file, target, path }: DocsLink): string =>
    file === undefined ? `${path}\0${target.split("#")[1]}` : `${file}\0${target}`;
  return [...Map.groupBy(links, keyOf).values()];
}
