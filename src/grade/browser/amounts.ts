const READINGS: readonly [pattern: RegExp, decimalMark: string][] = [
  [/(?<![\d.,])\d+(?:\.\d+)?(?![\d]|,\d)/g, "."],
  [/(?<![\d.,])\d{1,3}(?:[, '’]\d{3})+(?:\.\d+)?(?!\d)/g, "."],
  [/(?<![\d.,])(?:\d{1,3}(?:[. ]\d{3})+|\d+),\d{1,2}(?!\d)/g, ","],
  // Cents set in an element of their own.
  [/(?<![\d.,])\d{1,3}(?:,?\d{3})* \.\d\d(?!\d)/g, "."],
];

/** Every number that a text could be read to hold, in hundredths. Digits inside ids and times are not numbers. */
export function amountsIn(text: string): Set<number> {
  const plain = text.replace(
    /\b\d{1,2}:\d\d(:\d\d(\.\d+)?)?|\b[\da-f]{8}(-[\da-f]{4,12})+|\b[A-Z]{2}-\d+\b/g,
    "~",
  );
  return new Set(
    READINGS.flatMap(([pattern, mark]) =>
      (plain.match(pattern) ?? []).map((written) => {
        const [whole = "", fraction = "0"] = written.split(mark);
        return Math.round(100 * Number(`${whole.replace(/\D/g, "")}.${fraction}`));
      }),
    ),
  );
}

/** The figures that are written as money: with a currency sign, or with two decimals. */
export function pricesIn(text: string): string[] {
  return text.match(/[$€£] ?\d[\d,]*(?:\.\d+)?|(?<![\d.:])\d[\d,]*\.\d\d(?![\d.])/g) ?? [];
}
