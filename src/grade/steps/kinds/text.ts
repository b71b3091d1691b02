import { listOf } from "../../../record/formats/scenario-fields.ts";
import { mentions, type TextSpan } from "../../browser/view.ts";
import { quotedList } from "../expectations.ts";
import type { Assessment, PageText, StepKind } from "../step-kind.ts";

interface Wording {
  text: readonly string[];
  absent: readonly string[];
  notBeside: readonly string[];
}

/** Phrases that the page must show at one moment, and others that it must not show then. */
export const text: StepKind<"text" | "absent" | "notBeside"> = {
  keys: { text: { isEvidence: true }, absent: {}, notBeside: { needs: "text" } },
  expect({ step }) {
    const wording: Wording = {
      text: listOf(step.text).map(String),
      absent: listOf(step.absent).map(String),
      notBeside: listOf(step.notBeside).map(String),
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
    return { code: "missing", observed: `It showed "${unwantedIn(whole, wording)}", which it must not.` };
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

/** In any letter case, and however it is spaced. */
function shows(text: string, phrase: string): boolean {
  const plain = (words: string): string => words.normalize().replace(/\s+/g, " ");
  return mentions(plain(text), plain(phrase).trim());
}

function missingFrom({ text }: PageText, wording: Wording): string[] {
  return wording.text.filter((phrase) => !shows(text, phrase));
}

/** The first phrase that stands where it must not. */
function unwantedIn(view: PageText, wording: Wording): string | undefined {
  const anywhere = wording.absent.find((phrase) => shows(view.text, phrase));
  if (anywhere !== undefined || wording.notBeside.length === 0) return anywhere;
  const near = stretchOf(view, wording.text);
  return wording.notBeside.find((phrase) => shows(near, phrase));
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

export function satisfies(view: PageText, wording: Wording): boolean {
  return missingFrom(view, wording).length === 0 && unwantedIn(view, wording) === undefined;
}
