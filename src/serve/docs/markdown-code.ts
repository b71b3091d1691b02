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
  for (let at = nextFence(source, 0); at !== -1; ) {
    const lineEnd = endOfLine(source, at);
    const prefix = source.slice(source.lastIndexOf("\n", at) + 1, at);
    const fence = BEFORE_FENCE.test(prefix) ? OPENING_FENCE.exec(source.slice(at, lineEnd))?.[0] : undefined;
    const end = fence ? endOfFence(source, lineEnd, fence) : lineEnd;
    if (fence) {
      text += source.slice(from, at) + mark(source.slice(at, end), prefix.length);
      from = end;
    }
    at = nextFence(source, end);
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
