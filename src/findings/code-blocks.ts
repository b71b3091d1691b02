import type { DocsText } from "../record/formats/docs-text.ts";
import { fencesIn } from "../serve/docs/markdown-code.ts";

/** A fenced block of a page. */
export interface CodeBlock {
  /** The first word after the fence, in lower case. Empty where there is none. */
  language: string;
  /** The rest of that line, such as a title. */
  label: string;
  /** The line of the text on which the code begins, counted from 1. Its own line N is then `line + N - 1`. */
  line: number;
  /** Without the indentation or quote marks of the fence. */
  code: string;
}

const found = new WeakMap<DocsText, CodeBlock[]>();

export function codeBlocksOf(docs: DocsText): readonly CodeBlock[] {
  return found.getOrInsertComputed(docs, ({ text }) => {
    let [line, counted] = [1, 0];
    return Array.from(fencesIn(text), ({ start, end, indent }) => {
      line += text.slice(counted, start).split("\n").length - 1;
      counted = start;
      const [opening = "", ...body] = text.slice(start, end).split("\n");
      if (/^[ \t>]*(```|~~~)/.test(body.at(-1) ?? "")) body.pop();
      const code = body.join("\n");
      const [, language = "", label = ""] = /^[`~]+\s*\{?\.?([\w+#-]*)(.*)/.exec(opening) ?? [];

      return {
        language: language.toLowerCase(),
        label: label.trim(),
        line: line + 1,
        code: indent === 0 ? code : code.replace(new RegExp(`^[ \\t>]{0,${indent}}`, "gm"), ""),
      };
    });
  });
}
