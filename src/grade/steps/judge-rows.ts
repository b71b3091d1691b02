import { cellsUnder, textOfRow } from "../browser/rows.ts";
import type { View } from "../browser/view.ts";
import { excerpt } from "../excerpt.ts";
import { admitsMore, isNamed, type Sighting, says, sightingsIn } from "./listing.ts";
import { isLike, plainWords, showsValue, valuesBeside, wholeWords } from "./values.ts";

export interface WantedRow {
  name: string;
  values: string[];
  cells: [heading: string, value: string][];
  ifShown: [heading: string, value: string][];
  without: string[];
}

export interface WantedRows {
  rows: WantedRow[];
  notRows: string[];
  only: boolean;
  /** What the page must say of `rows` and not of `notRows`. With none, a list must have the one and lack the other. */
  listedAs: string[];
  unless: string[];
}

/** A view, and how pdesk came to it. */
export interface Visit {
  view: View;
  /** Given where a tab or a filter for `listedAs` led here: whether it can be for nothing else. */
  isOpened?: boolean;
  isSure?: boolean;
}

/** What one view shows of the rows. */
export interface Reading {
  /** The wanted rows that stand where they should, whatever they hold. */
  listed: Sighting[];
  /** Those of them that have all their values. */
  right: Sighting[];
  /** Whether this is where a person would look, so that no other view can make up for it. */
  isTheView: boolean;
  /** Whether it says that there is more than it shows. */
  isPart: boolean;
  /** What it shows that no right app would, as a sentence. */
  wrong?: string;
  /** Why a row that is there did not count, as a sentence. */
  lack?: string;
  /** Whether the wanted rows have a style that the others lack. */
  differsInLook: boolean;
}

export function readRows(wanted: WantedRows, visit: Visit): Reading {
  const { view } = visit;
  const { rows, notRows, listedAs } = wanted;
  const all = sightingsIn(view, [...rows.map(({ name }) => name), ...notRows]);
  const [ours, theirs] = [
    all.filter(({ name }) => !notRows.includes(name)),
    all.filter(({ name }) => notRows.includes(name)),
  ];
  const intruder = ({ row }: Sighting): string | undefined => {
    const named = theirs.find((other) => other.row.list === row.list)?.name;
    if (named !== undefined || !wanted.only) return named;
    const extra = view.rows.find((each) => each.list === row.list && !ours.some((own) => own.row === each));
    return extra && excerpt(textOfRow(view, extra));
  };
  const clean = ours.filter((each) => intruder(each) === undefined);
  const place = listedAs.length > 0 ? placeOf(wanted, visit, { ours, theirs, clean }) : undefined;
  const listed = place?.listed ?? clean;
  const specOf = ({ name }: Sighting): WantedRow | undefined => rows.find((row) => row.name === name);
  const faults = listed.map((each) => {
    const spec = specOf(each);
    return spec ? { wrong: contradiction(spec, each), lack: omission(spec, each) } : {};
  });
  const crowded = ours.find((each) => !listed.includes(each) && intruder(each) !== undefined);
  const looks = (sighting: Sighting): string[] => sighting.row.look.split(" ");
  const usual = new Set(theirs.flatMap(looks));
  return {
    listed,
    right: listed.filter((_, at) => !faults[at]?.lack && !faults[at]?.wrong),
    isTheView: place?.isTheView ?? listed.length > 0,
    isPart: [...new Set(listed.map(({ row }) => row.list))].some((list) => admitsMore(view, list)),
    wrong: place?.wrong ?? faults.find(({ wrong }) => wrong)?.wrong,
    lack:
      faults.find(({ lack }) => lack)?.lack ??
      (crowded && !place
        ? `It listed "${intruder(crowded)}" with "${crowded.name}", which it must not.`
        : undefined),
    differsInLook:
      ours.length > 0 &&
      theirs.length > 0 &&
      ours.every((each) => looks(each).some((look) => !usual.has(look))),
  };
}

/** Which rows a view lists as `listedAs`: by a list of their own, under a heading or a tab, or by a word in each. */
function placeOf(
  { listedAs: words, unless, only, rows }: WantedRows,
  { view, isOpened, isSure }: Visit,
  { ours, theirs, clean }: Record<"ours" | "theirs" | "clean", Sighting[]>,
): Pick<Reading, "listed" | "isTheView" | "wrong"> {
  const mentionsWord = (text: string): boolean => words.some((word) => showsValue(text, word));
  const titled = [...ours, ...theirs].filter(({ row }) => isNamed(row.title, words));
  const own = new Set(titled.map(({ row }) => row.list));
  const [first] = ours.toSorted((a, b) => a.row.span[0] - b.row.span[0]);
  if (isSure && first && !ours.some(({ row }) => mentionsWord(row.title))) own.add(first.row.list);

  const isExcused = ({ wider, row }: Sighting): boolean => {
    const headings = row.cells.filter(({ text }) => /\d/.test(text)).map(({ heading }) => heading);
    return unless.some((word) => showsValue([wider, row.title, ...headings].join("\n"), word));
  };
  const misplaced = theirs.find(
    (each) => own.has(each.row.list) || (says(each.text, words) && !isExcused(each)),
  );
  const extra = view.rows.find(
    (row) =>
      only &&
      ours.some((each) => each.row.list === row.list) &&
      !ours.some((each) => each.row === row) &&
      (own.has(row.list) || says(textOfRow(view, row), words)),
  );
  const wrongly = misplaced?.name ?? (extra && excerpt(textOfRow(view, extra)));

  const start = Math.min(...titled.map(({ row }) => row.span[0]));
  const listed = ours.filter((each) => {
    const isClean = clean.includes(each);
    if (titled.length > 0) return own.has(each.row.list) || (isClean && each.row.span[0] > start);
    if (own.has(each.row.list) || says(each.wider, words)) return true;
    if (mentionsWord(each.text) && !isClean && !theirs.some(({ text }) => mentionsWord(text))) return true;
    const isUnderWord = each.row.cells.some(
      ({ heading, text }) => mentionsWord(heading) && /^\W*(yes|[1-9])|[✓✔⚠]/i.test(text),
    );
    return isUnderWord || (isClean && (isOpened || mentionsWord(headingsBefore(view, each))));
  });
  const lines = view.text.split("\n");
  const saysNone =
    listed.length === rows.length &&
    lines.some((line, at) => isNamed(line, words) && /^\W*(no|nothing|none)\b/i.test(lines[at + 1] ?? ""));
  return {
    listed: saysNone && titled.length === 0 ? [] : listed,
    isTheView: isSure === true || titled.length > 0 || saysNone,
    wrong: wrongly && `It listed "${wrongly}" as ${words[0]}, which it must not.`,
  };
}

/** The text above a row, without the page's tabs and links. */
function headingsBefore({ text, controls }: View, { row }: Sighting): string {
  return controls
    .flatMap(({ around, name }) => (name.length < 40 ? around.slice(0, 1) : []))
    .filter(([, end]) => end <= row.span[0])
    .reduce(
      (rest, [start, end]) => rest.slice(0, start) + " ".repeat(end - start) + rest.slice(end),
      text.slice(0, row.span[0]),
    );
}

/** The values that a row gives for a heading, in a column, after a label or in running text. */
function valuesUnder({ row, text }: Sighting, heading: string, value: string): string[] {
  const words = heading.split("|");
  const cells = cellsUnder(row, new RegExp(words.map(wholeWords).join("|"), "iu")).map((cell) => cell.text);
  const alike = cells.filter((cell) => isLike(cell, value));
  return alike.length > 0 ? alike : words.flatMap((word) => valuesBeside(text, word, value));
}

function contradiction({ name, cells, ifShown, without }: WantedRow, sighting: Sighting): string | undefined {
  for (const [heading, value] of [...cells, ...ifShown]) {
    const shown = valuesUnder(sighting, heading, value);
    if (
      shown.length > 0 &&
      !showsValue(shown.join(" "), value) &&
      !shown.some((each) => showsValue(each, value))
    )
      return `For "${name}" it showed "${excerpt(shown.join(" "))}" as ${heading.split("|")[0]}, and not "${value}".`;
  }
  const isStatus = (word: string): boolean =>
    says(sighting.text, [word]) &&
    sighting.row.cells.some(({ text }) =>
      new RegExp(`^[^\\p{L}\\d]*${wholeWords(word)}`, "u").test(plainWords(text)),
    );
  const status = without.find(isStatus);
  return status && `It showed "${name}" as ${status}, which it must not.`;
}

function omission({ name, values, cells }: WantedRow, { row, text, wider }: Sighting): string | undefined {
  const all = [text, wider, row.title, ...row.cells.map((cell) => (cell.heading ? cell.text : ""))].join(
    "\n",
  );
  const value = [...values, ...cells.map(([, each]) => each)].find((each) => !showsValue(all, each));
  return value && `The row of "${name}" lacks "${value}": "${excerpt(text)}".`;
}
