const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const TIME = /[T ,]+\d{1,2}:\d\d.*$/;
const YEAR_FIRST = /^(\d{4})(?:[-/.](\d{1,2})[-/.](\d{1,2})|(\d\d)(\d\d))$/;
const YEAR_LAST = /^(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d\d)$/;
export const DAY_MS = 86_400_000;
/** Day 25569 of a spreadsheet's calendar is 1970-01-01. */
const SERIAL_AT_EPOCH = 25_569;

export type Order = "day first" | "month first";

/** How a column writes dates such as 03/04/2026, where one of its cells can be read only one way. */
export function orderOf(cells: readonly string[]): Order | undefined {
  for (const cell of cells) {
    const [, first, mark, second] = YEAR_LAST.exec(cell.replace(TIME, "")) ?? [];
    if (Number(second) > 12) return "month first";
    if (Number(first) > 12 || mark === ".") return "day first";
  }
  return undefined;
}

/** A cell as YYYY-MM-DD, or what keeps it from being read. */
export function readDate(cell: string, order: Order | undefined): { day: string } | { problem: string } {
  const text = cell.replace(TIME, "");
  const [, first, , second, year] = YEAR_LAST.exec(text) ?? [];
  if (year && !order && Number(first) !== Number(second))
    return { problem: "could have the day or the month first" };
  const parts = year
    ? order === "day first"
      ? [year, second, first]
      : [year, first, second]
    : partsOf(text);
  const [y = Number.NaN, m = 0, d = 0] = parts.map(Number);
  const date = new Date(Date.UTC(y < 100 ? y + (y < 70 ? 2000 : 1900) : y, m - 1, d));
  const exists = date.getUTCMonth() === m - 1 && date.getUTCDate() === d;
  return exists ? { day: date.toISOString().slice(0, 10) } : { problem: "is not a date" };
}

function partsOf(text: string): (string | number | undefined)[] {
  const numeric = YEAR_FIRST.exec(text);
  if (numeric) return numeric.slice(1).filter(Boolean);
  if (/^\d{5}([.,]\d+)?$/.test(text))
    return new Date((Number.parseInt(text, 10) - SERIAL_AT_EPOCH) * DAY_MS)
      .toISOString()
      .slice(0, 10)
      .split("-");
  const month = MONTHS.findIndex((name) => new RegExp(`(?<![a-z])${name}`, "i").test(text)) + 1;
  const [a, b, ...more] = text.match(/\d+/g) ?? [];
  if (month === 0 || more.length > 0) return [];
  return a?.length === 4 ? [a, month, b] : [b, month, a];
}
