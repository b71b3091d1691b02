/** Markdown whose code has been swapped for markers, so that a rewrite cannot touch it. */
export interface Masked {
  text: string;
  /** Puts the code back. A fence follows its marker if that was indented or dedented. */
  restore(text: string): string;
}

const OPENING_FENCE = /^([ \t>]*(?:(?:[-*+]|\d+[.)]) +)?)(`{3,}(?=[^`\n]*$)|~{3,}).*/gm;
const CODE_SPAN = /(?<![`\\])(`+)(?!`)(?:[^\n]|\n(?![ \t]*\n))+?(?<!`)\1(?!`)/g;
const MARKER = /\uE000(\d+)\uE001/g;

export function maskCode(source: string): Masked {
  const pieces: { code: string; indent?: number }[] = [];
  const mark = (code: string, indent?: number): string => `\uE000${pieces.push({ code, indent }) - 1}\uE001`;

  let text = "";
  let from = 0;
  const openings = new RegExp(OPENING_FENCE);
  for (let found = openings.exec(source); found; found = openings.exec(source)) {
    const [, prefix = "", fence = ""] = found;
    const end = endOfFence(source, openings.lastIndex, fence);
    const start = found.index + prefix.length;
    text += source.slice(from, start) + mark(source.slice(start, end), prefix.length);
    from = openings.lastIndex = end;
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
  return { text, restore };
}

/** A fence that is never closed runs to the end of the file. */
function endOfFence(source: string, from: number, fence: string): number {
  for (let at = source.indexOf(fence, from); at !== -1; ) {
    const lineEnd = source.indexOf("\n", at);
    const end = lineEnd === -1 ? source.length : lineEnd;
    if (/^[ \t>]*(`+|~+)[ \t]*$/.test(source.slice(source.lastIndexOf("\n", at) + 1, end))) return end;
    at = source.indexOf(fence, end);
  }
  return source.length;
}
