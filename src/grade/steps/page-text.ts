import { mentions, type Span, type View } from "../browser/view.ts";

export interface Wording {
  text: readonly string[];
  absent: readonly string[];
  notBeside: readonly string[];
}

type Shown = Pick<View, "text" | "blocks">;

/** In any letter case, and however it is spaced. */
function shows(text: string, phrase: string): boolean {
  const plain = (words: string): string => words.normalize().replace(/\s+/g, " ");
  return mentions(plain(text), plain(phrase).trim());
}

export function missingFrom({ text }: Shown, wording: Wording): string[] {
  return wording.text.filter((phrase) => !shows(text, phrase));
}

/** The first phrase that stands where it must not. */
export function unwantedIn(view: Shown, wording: Wording): string | undefined {
  const anywhere = wording.absent.find((phrase) => shows(view.text, phrase));
  if (anywhere !== undefined || wording.notBeside.length === 0) return anywhere;
  const near = stretchOf(view, wording.text);
  return wording.notBeside.find((phrase) => shows(near, phrase));
}

/** The shortest run of whole parts of the page that holds every phrase, such as a row, or a heading and its table. */
function stretchOf({ text, blocks }: Shown, phrases: readonly string[]): string {
  const places = phrases.map((phrase) => {
    const pattern = new RegExp(phrase.trim().split(/\s+/).map(RegExp.escape).join("\\s+"), "giu");
    return Array.from(text.matchAll(pattern), ({ index, 0: found }): Span => [index, index + found.length]);
  });
  let shortest = text;
  for (const [from] of places.flat()) {
    const to = Math.max(...places.map((spans) => spans.find(([start]) => start >= from)?.[1] ?? Number.NaN));
    if (Number.isNaN(to)) continue;
    let [first, last] = [text.lastIndexOf("\n", from) + 1, `${text}\n`.indexOf("\n", to)];
    for (const [start, end] of blocks) {
      if (start <= from && from < end && end < to) first = Math.min(first, start);
      if (from < start && start < to && to <= end) last = Math.max(last, end);
    }
    if (last - first < shortest.length) shortest = text.slice(first, last);
  }
  return shortest;
}

export function satisfies(view: Shown, wording: Wording): boolean {
  return missingFrom(view, wording).length === 0 && unwantedIn(view, wording) === undefined;
}
