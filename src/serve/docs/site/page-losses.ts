import { HTMLElement, type Node } from "node-html-parser";
import type { Gap } from "../../../record/formats/trace.ts";
import { lostText } from "../losses.ts";
import { BLOCKS, contentOf, isLine, parsePage, standApart } from "./page-content.ts";

/** Markdown puts marks around these, which end a word. */
const MARKED = /^(B|STRONG|EM|I|DEL|S|STRIKE|CODE|IMG)$/;

/** The words of a built page's content that its Markdown lacks, each at its line of the HTML. */
export function pageLosses(source: string, html: string, markdown: string): Gap[] {
  const pieces: string[] = [];
  let read = 0;
  const visit = (node: Node, inCode: boolean): void => {
    if (!(node instanceof HTMLElement)) {
      const [start, end] = node.range;
      // A line may end inside a tag, and so inside a word.
      pieces.push(html.slice(read, start).replace(/[^\n]+/g, ""), node.text);
      read = end;
      return;
    }
    const { tagName, childNodes } = node;
    const isMarked = MARKED.test(tagName) || (tagName === "A" && node.hasAttribute("href"));
    const edge = (inCode ? isLine(node) : BLOCKS.has(tagName) || isMarked) ? " " : "";
    const isCode = inCode || tagName === "PRE" || tagName === "CODE";
    pieces.push(edge);
    for (const [at, child] of childNodes.entries()) {
      if (!isCode && standApart(childNodes[at - 1], child)) pieces.push(" ");
      visit(child, isCode);
    }
    pieces.push(edge);
  };
  visit(contentOf(parsePage(html, source)), false);
  return lostText([{ source, text: pieces.join("").replace(/^\s*<!doctype[^>\n]*>/i, "") }], markdown);
}
