import { encloses, rowsAbout } from "../browser/rows.ts";
import { mentions, type Row, type TextSpan, type View } from "../browser/view.ts";
import { isDate, isNumber, plainWords, showsValue, wholeWords } from "./values.ts";

/** Words around a status that take it back, as in "not late", "was late", "late fee" and "late from tomorrow". */
const NOT_BEFORE = String.raw`(?<!(?:\b(?:not|no|non|never|nothing|none|was|if|when|until|before|be|becomes?|nearly|almost|soon)|n['’]t)(?: yet| longer| currently)?[ -])`;
const NOT_AFTER = String.raw`(?!\??:? (?:no\b|0\b|[-–—](?! ?\w)|(?:tomorrow|soon|in|after|from|on|again|at|fees?|fines?)\b))`;
const SAYS_MORE = /\b(more|(view|see|show) all|refine|narrow|first \d+|top \d+|\d+ of \d+)\b/i;
const NEAR = 120;
/** A program may print a name a million times. */
const MOST_ROWS = 200;

/** A row that is about one of the records that a step names. */
export interface Sighting {
  name: string;
  row: Row;
  /** Its words, without those of its buttons and drop-downs, which say what could be and not what is. */
  text: string;
  /** The same for the widest part of the page around it that is about no other of those records. */
  wider: string;
}

/** Every row that is about one of the names. A mention outside any row has its line for one. */
export function sightingsIn(view: View, names: readonly string[]): Sighting[] {
  const text = statementsOf(view, names);
  const textOf = ({ span }: Pick<Row, "span">): string => text.slice(...span);
  const lines = linesOf(text);
  const isOnly = (name: string, row: Pick<Row, "span">): boolean =>
    showsValue(textOf(row), name) &&
    !names.some((other) => !mentions(name, other) && showsValue(textOf(row), other));
  const byName = names.map((name) => view.rows.filter((row) => isOnly(name, row)).slice(0, MOST_ROWS));
  // A list that has several of the records is surely a list of records, whatever its rows hold.
  const isShared = ({ list }: Row): boolean =>
    byName.filter((rows) => rows.some((row) => row.list === list)).length > 1;
  return names.flatMap((name, at) => {
    const isAbout = (row: Pick<Row, "span">): boolean => isOnly(name, row);
    const own = byName[at] ?? [];
    const sure = own.filter(isShared);
    const rows = own.filter(
      (row, index) => !sure.some((outer) => own.indexOf(outer) < index && encloses(outer.span, row.span)),
    );
    const found = rowsAbout({ text, rows }, isDate(name) || isNumber(name) ? "" : name);
    const overlaps = ([from, to]: TextSpan): boolean =>
      found.some(({ span }) => span[0] < to && from < span[1]);
    const loose = lines.filter((line) => !overlaps(line.span) && isAbout(line)).slice(0, MOST_ROWS);
    return [...found, ...loose].map((row) => {
      const around = view.blocks.filter((span) => encloses(span, row.span) && span[1] - span[0] < 700);
      const span = around.findLast((span) => isAbout({ span })) ?? row.span;
      return { name, row, text: textOf(row), wider: textOf({ span }) };
    });
  });
}

/** A view's text with its buttons and fields left blank. A button that has one of the names is kept. */
export function statementsOf({ text, controls }: View, names: readonly string[]): string {
  const parts: string[] = [];
  let from = 0;
  for (const { role, name, around } of controls) {
    const [start, end] = around[0] ?? [0, 0];
    const isOffer = role === "button" && !names.some((each) => mentions(name, each));
    if (start < from || !(isOffer || role === "select" || role === "textbox")) continue;
    parts.push(text.slice(from, start), text.slice(start, end).replace(/[^\n|]/g, " "));
    from = end;
  }
  return parts.join("") + text.slice(from);
}

function linesOf(text: string): Row[] {
  return Array.from(text.matchAll(/.*\S.*/g), ({ index, 0: line }) => ({
    span: [index, index + line.length],
    cells: [],
    list: -1 - index,
    title: "",
    look: "",
  }));
}

/** A program's lines as the rows of one list. A first line with no digit gives the headings of their columns. */
export function rowsOfOutput(text: string): Row[] {
  const split = ({ span }: Row): string[] =>
    text
      .slice(...span)
      .trim()
      .replace(/^\||\|$/g, "")
      .split(/\s*[\t|]\s*| {2,}/);
  const lines = linesOf(text).filter(({ span }) => /[\p{L}\d]/u.test(text.slice(...span)));
  const first = lines[0] && split(lines[0]);
  const heads = first && first.length > 1 && !/\d/.test(first.join()) ? first : [];
  return lines.map((line, at) => {
    const cells = split(line);
    const isUnder = at > 0 && cells.length === heads.length;
    const isHead = at === 0 && heads.length > 0;
    return {
      ...line,
      list: isHead ? line.list : 0,
      cells: cells.map((text, x) => ({ heading: isUnder ? (heads[x] ?? "") : "", text })),
    };
  });
}

/** Whether a text says that one of the words is so. */
export function says(text: string, words: readonly string[]): boolean {
  return words.some((word) =>
    new RegExp(NOT_BEFORE + wholeWords(word) + NOT_AFTER, "u").test(plainWords(text)),
  );
}

/** Whether a heading or a tab is about that alone: "Overdue loans (3)" is, and "Loans and overdue" is not. */
export function isNamed(title: string, words: readonly string[]): boolean {
  const plain = plainWords(title).replace(/^[^\p{L}\d]+|[^\p{L}]+$/gu, "");
  const rest = words.reduce((left, word) => left.replace(new RegExp(wholeWords(word), "gu"), ""), plain);
  const filler =
    /\b(only|show|view|see|all|list|report|the|currently|now|what['’]?s?|which|that|who|is|are|and who has them)\b/g;
  const others = rest.replace(filler, "").trim();
  const isMixed = /^(and|or|first|not|no|due|hide|mark|send|e?mail|remind|notify|chase|sort|include)$/;
  return rest !== plain && /^\p{L}*$/u.test(others) && !isMixed.test(others) && says(plain, words);
}

/** Whether the page says, next to a list, that it shows only part of it. */
export function admitsMore({ text, rows }: View, list: number): boolean {
  const own = rows.filter((row) => row.list === list);
  const [start, end] = [own[0]?.span[0] ?? 0, own.at(-1)?.span[1] ?? 0];
  const near = `${text.slice(Math.max(0, start - NEAR), start)}\n${text.slice(end, end + NEAR)}`;
  return SAYS_MORE.test(near.replace(/\b(\d+) of \1\b|\bno more\b/gi, ""));
}
