import { fencesIn, maskCode } from "../markdown-code.ts";

const LIST_MARK = /^(?:[-*+]|\d{1,9}[.)]) +/;
/** A heading, a quotation, or the marker of a block of code. */
const BLOCK_START = /^(?:#{1,6} |>|\uE000\d+\uE001\s*$)/;

/**
 * MDX has no indented code, so a block may be indented by any amount. This gives the same blocks to a renderer of plain
 * Markdown, by indenting each only as far as its list item needs.
 *
 *     withPlainIndentation("    - Sign\n\n            Then send.") // "- Sign\n\n  Then send."
 */
export function withPlainIndentation(markdown: string): string {
  const { text, restore } = maskCode(withAlignedFences(markdown));
  /** The column at which the text of each open list item starts, as written and as given. */
  let items: { written: number; given: number }[] = [];
  let isInParagraph = false;
  const lines = text.split("\n").map((line) => {
    const content = line.replace(/^[ \t]+/, "");
    const column = line.slice(0, line.length - content.length).replaceAll("\t", "    ").length;
    const around = items.filter(({ written }) => written <= column);
    const given = around.at(-1)?.given ?? 0;
    const mark = LIST_MARK.exec(content)?.[0];
    const startsBlock = BLOCK_START.test(content);
    // A paragraph may run on to the left of its item.
    if (content !== "" && (mark || startsBlock || !isInParagraph)) items = around;
    if (mark) items.push({ written: column + mark.length, given: given + mark.trimEnd().length + 1 });
    isInParagraph = content !== "" && !startsBlock;
    return (
      content && " ".repeat(given) + (mark ? `${mark.trimEnd()} ${content.slice(mark.length)}` : content)
    );
  });
  return restore(lines.join("\n"));
}

/** A closing fence that stands further in than its opening one would be read as more code. */
function withAlignedFences(markdown: string): string {
  let [aligned, from] = ["", 0];
  for (const { end, indent } of fencesIn(markdown)) {
    const lastLine = markdown.lastIndexOf("\n", end - 1) + 1;
    const depth = /^[ \t]*(?=```|~~~)/.exec(markdown.slice(lastLine, end))?.[0].length ?? 0;
    if (depth <= indent) continue;
    aligned += markdown.slice(from, lastLine + indent);
    from = lastLine + depth;
  }
  return aligned + markdown.slice(from);
}
