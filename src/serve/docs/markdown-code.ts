/** Markdown whose code has been swapped for markers, so that a rewrite cannot touch it. */
export interface Masked {
  text: string;
  /** Puts the code back. A fence follows its marker if that was indented or dedented. */
  restore(text: string): string;
  /** A marker for more code, which `restore` puts back too. */
  hide(code: string): string;
}

const FENCE = /```|~~~/g;
const OPENING_FENCE = /^(?:`{3,}(?=[^`]*$)|~{3,})/;
const BEFORE_FENCE = /^[ \t>]*(?:(?:[-*+]|\d+[.)]) +)?$/;
const CODE_SPAN = /(`(?<![`\\]`)`*)(?!`)(?:[^\n]|\n(?![ \t]*\n))+?(?<!`)\1(?!`)/g;
const MARKER = /\uE000(\d+)\uE001/g;

export function maskCode(source: string): Masked {
  const pieces: { code: string; indent?: number }[] = [];
  const mark = (code: string, indent?: number): string => `\uE000${pieces.push({ code, indent }) - 1}\uE001`;

  let text = "";
  let from = 0;
  for (const { start, end, indent } of fencesIn(source)) {
    text += source.slice(from, start) + mark(source.slice(start, end), indent);
    from = end;
  }
  text = (text + source.slice(from)).replace(CODE_SPAN, (span) =>
    span.includes("\uE000") ? span : mark(span),
  );

  const restore = (changed: string): string =>
    changed.replace(MARKER, (marker, index: string, offset: number) => {
      const piece = pieces[Number(index)];
      if (piece?.indent === undefined) return piece?.code ?? marker;
      const shift = offset - (changed.lastIndexOf("\n", offset) + 1) - piece.indent;
      if (shift === 0) return piece.code;
      return shift > 0
        ? piece.code.replaceAll("\n", `\n${" ".repeat(shift)}`)
        : piece.code.replace(new RegExp(`\\n[ \\t]{1,${-shift}}`, "g"), "\n");
    });
  return { text, restore, hide: (code) => mark(code, code.startsWith("```") ? 0 : undefined) };
}

/** Where each fenced block stands, its fences included, and how far its first line is indented. */
export function* fencesIn(source: string): Generator<{ start: number; end: number; indent: number }> {
  for (let start = nextFence(source, 0); start !== -1; ) {
    const lineEnd = endOfLine(source, start);
    const prefix = source.slice(source.lastIndexOf("\n", start) + 1, start);
    const fence = BEFORE_FENCE.test(prefix) && OPENING_FENCE.exec(source.slice(start, lineEnd))?.[0];
    const end = fence ? endOfFence(source, lineEnd, fence) : lineEnd;
    if (fence) yield { start, end, indent: prefix.length };
    start = nextFence(source, end);
  }
}

function nextFence(source: string, from: number): number {
  FENCE.lastIndex = from;
  return FENCE.exec(source)?.index ?? -1;
}

function endOfLine(source: string, from: number): number {
  const end = source.indexOf("\n", from);
  return end === -1 ? source.length : end;
}

/** A fence that is never closed runs to the end of the file. */
function endOfFence(source: string, from: number, fence: string): number {
  for (let at = source.indexOf(fence, from); at !== -1; ) {
    const end = endOfLine(source, at);
    if (/^[ \t>]*(`+|~+)[ \t]*$/.test(source.slice(source.lastIndexOf("\n", at) + 1, end))) return end;
    at = source.indexOf(fence, end);
  }
  return source.length;
}
