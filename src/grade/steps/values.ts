import { amountsIn } from "../browser/amounts.ts";

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const MONTH_ENDS = "(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\\.?";
const NUMBER = /^\d+(\.\d+)?$/;

type DateParts = Record<"century" | "year" | "month" | "name" | "day", string>;

/** The usual spellings of a date, from patterns for its parts. The year may be left out where the month is a word. */
function spellings({ century, year, month, name, day }: DateParts): string {
  const [named, nth] = [`${name}${MONTH_ENDS}(?!\\p{L})`, `${day}(?: ?(?:st|nd|rd|th))?`];
  const inYear = `(?:,?[ -]${century}${year}|(?!\\.?,?[ -]\\d{4}\\b))`;
  const forms = [
    `${century}${year}[-/.]${month}[-/.]${day}`,
    `(?<![-/.])(?:${day}[-/.] ?${month}|${month}[-/.]${day})[-/.] ?(?:${century})?${year}`,
    `${nth}\\.?[ -](?:of )?${named}${inYear}`,
    `(?<!\\p{L})${named} ${nth}(?![\\d\\p{L}])${inYear}`,
  ];
  return `(?<!\\d)(?:${forms.join("|")})(?!\\d)`;
}

const ANY_DATE = spellings({
  century: "\\d\\d",
  year: "\\d\\d",
  month: "\\d\\d?",
  name: `(?:${MONTHS.join("|")})`,
  day: "\\d\\d?",
});

export function isNumber(value: string): boolean {
  return NUMBER.test(value);
}

export function isDate(value: string): boolean {
  return /^\d{4}-\d\d-\d\d$/.test(value);
}

/** Phrases are compared in this form, so that letter case and spacing make no difference. */
export function plainWords(text: string): string {
  return text.normalize().replace(/\s+/g, " ").toLowerCase();
}

/** Whether a text shows a value: a date in any usual spelling, a number in any format, or else whole words. */
export function showsValue(text: string, value: string): boolean {
  const words = plainWords(text);
  if (NUMBER.test(value)) return amountsIn(withoutDates(words)).has(Math.round(100 * Number(value)));
  if (!isDate(value))
    return words.includes(plainWords(value).trim()) && new RegExp(wholeWords(value), "u").test(words);
  const [month, day] = [Number(value.slice(5, 7)), Number(value.slice(8))];
  const parts = { century: value.slice(0, 2), year: value.slice(2, 4), name: MONTHS[month - 1] ?? "" };
  return new RegExp(spellings({ ...parts, month: `0?${month}`, day: `0?${day}` }), "u").test(words);
}

/** Whether a text is of the same kind as a value, so that "in 3 weeks" is not taken for a wrong date. */
export function isLike(text: string, value: string): boolean {
  if (isDate(value)) return new RegExp(ANY_DATE, "iu").test(text);
  return NUMBER.test(value) ? /\d/.test(withoutDates(text)) : /[\p{L}\d]/u.test(text);
}

/** The dates that follow a label in running text, or the numbers that stand before it or after it and a colon. */
export function valuesBeside(text: string, label: string, value: string): string[] {
  const words = wholeWords(label);
  const [within, pattern] = isDate(value)
    ? [text, `${words}(?: (?:on|by|date|back))?:? (?:\\p{L}+day,? |\\p{L}{3},? )??(${ANY_DATE})`]
    : [withoutDates(text), `(?<![\\d#.,])(\\d[\\d.,]*) ${words}(?!:)|${words}: \\W?(\\d[\\d.,]*)`];
  if (!isDate(value) && !NUMBER.test(value)) return [];
  return Array.from(plainWords(within).matchAll(new RegExp(pattern, "gu")), ([, a, b]) => a ?? b ?? "");
}

/** A pattern for a phrase in `plainWords`. */
export function wholeWords(phrase: string): string {
  return `(?<![\\p{L}\\d])${RegExp.escape(plainWords(phrase).trim())}(?![\\p{L}\\d])`;
}

function withoutDates(text: string): string {
  return text.replace(new RegExp(ANY_DATE, "giu"), "~");
}

/** A step's keys and values, each value as text, since YAML reads `5` as a number and `true` as a boolean. */
export function textEntries(given: Record<string, unknown> = {}): [string, string][] {
  return Object.entries(given).map(([name, value]) => [name, String(value)]);
}
