import { listOf } from "../../../record/formats/scenario-fields.ts";
import type { TextSpan } from "../../browser/view.ts";
import { quotedList } from "../expectations.ts";
import type { Assessment, PageText, StepKind } from "../step-kind.ts";
import { isDate, plainWords, showsValue } from "../values.ts";

interface Wording {
  text: readonly string[];
  absent: readonly string[];
  notBeside: readonly string[];
  /** Those of the phrases that may be spelt in any usual way. */
  dates?: readonly string[];
}

/** Phrases that the page must show at one moment, and others that it must not show then. */
export const text: StepKind<"text" | "absent" | "notBeside"> = {
  keys: { text: { isEvidence: true, reads: true }, absent: { reads: true }, notBeside: { needs: "text" } },
  expect({ step, state, output }) {
    const wording: Wording = {
      text: listOf(step.text).map(String),
      absent: listOf(step.absent).map(String),
      notBeside: listOf(step.notBeside).map(String),
      dates: output ? [] : state.computed.filter(isDate),
    };
    if (wording.text.length + wording.absent.length === 0) return undefined;
    return {
      source: "page",
      isPositive: wording.text.length > 0,
      isMet: (page) => satisfies(page, wording),
      hasTurnedUp: (views) => views.some((view) => missingFrom(view, wording).length === 0),
      assess: ({ views }) => assess(views, wording),
    };
  },
};

function assess(seen: readonly PageText[], wording: Wording): Assessment {
  // A phrase that is only to be absent is trivially so before the action, so then only the last view counts.
  const views = wording.text.length > 0 ? seen : [seen.at(-1) ?? { text: "", blocks: [] }];
  if (views.some((view) => satisfies(view, wording))) return { code: "met", observed: describeMet(wording) };
  const whole = views.findLast((view) => missingFrom(view, wording).length === 0);
  if (whole)
    return { code: "unwanted", observed: `It showed "${unwantedIn(whole, wording)}", which it must not.` };
  const [missing = wording.text] = views
    .map((view) => missingFrom(view, wording))
    .toSorted((a, b) => a.length - b.length);
  const rest = missing.length < wording.text.length ? " with the rest" : "";
  return { code: "missing", observed: `It never showed ${quotedList(missing)}${rest}.` };
}

function describeMet({ text, absent, notBeside }: Wording): string {
  const unwanted = [...absent, ...notBeside];
  return [
    text.length > 0 && `It showed ${quotedList(text)}.`,
    unwanted.length > 0 && `It left out ${quotedList(unwanted)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** Those of the phrases that the text shows. */
function shownIn(text: string, phrases: readonly string[], dates: readonly string[] = []): string[] {
  const words = phrases.length > 0 ? plainWords(text) : "";
  return phrases.filter((phrase) =>
    dates.includes(phrase) ? showsValue(text, phrase) : words.includes(plainWords(phrase).trim()),
  );
}

function missingFrom({ text }: PageText, wording: Wording): string[] {
  const shown = shownIn(text, wording.text, wording.dates);
  return wording.text.filter((phrase) => !shown.includes(phrase));
}

/** The first phrase that stands where it must not. */
function unwantedIn(view: PageText, wording: Wording): string | undefined {
  const [anywhere] = shownIn(view.text, wording.absent, wording.dates);
  if (anywhere !== undefined || wording.notBeside.length === 0) return anywhere;
  return shownIn(stretchOf(view, wording.text), wording.notBeside)[0];
}

/** The shortest run of whole parts of the page that holds every phrase, such as a row, or a heading and its table. */
function stretchOf({ text, blocks }: PageText, phrases: readonly string[]): string {
  const places = phrases.map((phrase) => {
    const pattern = new RegExp(phrase.trim().split(/\s+/).map(RegExp.escape).join("\\s+"), "giu");
    return Array.from(
      text.matchAll(pattern),
      ({ index, 0: found }): TextSpan => [index, index + found.length],
    );
  });
  let shortest = text;
  // Each search goes on from where it last stood, as a program may print a phrase a million times.
  const coming = places.map((spans) => spans.toReversed());
  let [lineStart, lineEnd, lastLineEnd] = [0, -1, -1];
  const endOfLine = (at: number): number => {
    const end = text.indexOf("\n", at);
    return end === -1 ? text.length : end;
  };
  for (const [from] of places.flat().sort(([a], [b]) => a - b)) {
    for (const spans of coming) while ((spans.at(-1)?.[0] ?? from) < from) spans.pop();
    const to = Math.max(...coming.map((spans) => spans.at(-1)?.[1] ?? Number.NaN));
    if (Number.isNaN(to)) break;
    if (from > lineEnd) [lineStart, lineEnd] = [text.lastIndexOf("\n", from) + 1, endOfLine(from)];
    if (to > lastLineEnd) lastLineEnd = endOfLine(to);
    let [first, last] = [lineStart, lastLineEnd];
    for (const [start, end] of blocks) {
      if (start <= from && from < end && end < to) first = Math.min(first, start);
      if (from < start && start < to && to <= end) last = Math.max(last, end);
    }
    if (last - first < shortest.length) shortest = text.slice(first, last);
  }
  return shortest;
}

export function satisfies(view: PageText, wording: Wording): boolean {
  return missingFrom(view, wording).length === 0 && unwantedIn(view, wording) === undefined;
}
