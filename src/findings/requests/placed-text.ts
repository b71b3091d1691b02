/** Text that knows the line of the page on which each part stands. A URL may be put together from several lines. */
export interface PlacedText {
  text: string;
  /** From the offset `at` on, the text stands on `line`. The first is at 0. */
  marks: readonly { at: number; line: number }[];
}

/** Text as it stands on the page, from `line` on. */
export function placed(text: string, line: number): PlacedText {
  const marks = [{ at: 0, line }];
  for (let at = text.indexOf("\n"); at !== -1; at = text.indexOf("\n", at + 1))
    marks.push({ at: at + 1, line: line + marks.length });
  return { text, marks };
}

function markAt({ marks }: PlacedText, offset: number): number {
  let [low, high] = [0, marks.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if ((marks[middle]?.at ?? 0) <= offset) low = middle;
    else high = middle - 1;
  }
  return low;
}

export function lineAt(source: PlacedText, offset = 0): number {
  return source.marks[markAt(source, offset)]?.line ?? 1;
}

export function sliced(source: PlacedText, from: number, to = source.text.length): PlacedText {
  const first = markAt(source, from);
  const marks = [{ at: 0, line: source.marks[first]?.line ?? 1 }];
  for (let index = first + 1, mark = source.marks[index]; mark && mark.at < to; mark = source.marks[++index])
    marks.push({ at: mark.at - from, line: mark.line });
  return { text: source.text.slice(from, to), marks };
}

export function joined(parts: readonly PlacedText[]): PlacedText {
  if (parts.length === 1 && parts[0]) return parts[0];
  let text = "";
  const marks: { at: number; line: number }[] = [];
  for (const part of parts) {
    for (const { at, line } of part.marks) marks.push({ at: at + text.length, line });
    text += part.text;
  }
  return { text, marks };
}

export function split(source: PlacedText, separator: string): PlacedText[] {
  let from = 0;
  return source.text.split(separator).map(({ length }) => {
    from += length + separator.length;
    return sliced(source, from - length - separator.length, from - separator.length);
  });
}
