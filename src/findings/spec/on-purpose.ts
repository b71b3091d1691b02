import type { DocsText } from "../../record/formats/docs-text.ts";
import { type CodeBlock, codeBlocksOf } from "../code-blocks.ts";
import { linesOf } from "../place.ts";
import { proseLinesOf } from "../requests/prose.ts";

const HISTORY = /change[-_ ]?log|release[-_ ]?notes|what'?s[-_ ]new|(?:^|\/)changes\.mdx?\b/im;
const MIGRATION = /migrat(?:e|ion\b|ion_|ing)|upgrad|deprecat|legacy|breaking[-_ ]change|sunset/i;
/** In a heading, a comment or a few words over a sample, one of these is enough. */
const LABEL =
  /\b(?:wrong|incorrect|invalid|mistakes?|bad|broken|don['’]t|avoid|deprecated|legacy|old|previously)\b|[❌✗✘🚫]|^\W*before\W*(?:\(.*)?$|["']before\b/iu;
const SENTENCE =
  /\b(?:deprecated|no longer|superseded|formerly|previously|(?:was|were|been) (?:removed|renamed|replaced)|there is no|(?:do not|don['’]t|never) (?:use|send|call|write|do)|(?:does not|doesn['’]t|will not|won['’]t) (?:work|exist)|(?:will|would) (?:fail|be rejected)|(?:is|are) (?:wrong|incorrect|invalid|rejected|not supported)|(?:this|following|below)(?: \w+){0,2} (?:fails|(?:returns?|gives|causes?|triggers?) an? [\w` ]{0,30}error)|an invalid|on purpose|deliberately|intentionally)\b/i;
const COMMENT = /^\s*(?:#|\/\/)|\s(?:#|\/\/) /;
const ERROR_ANSWER = /^\s*(?:HTTP\/[\d.]+ 4|\{\s*"errors?"\s*:\s*(?:\{|"\w|\[\s*[{"]))/;
const LONGEST_LABEL = 60;
/** How many lines from a sample its introduction or its answer may stand. */
const NEAR = 8;
const LONGEST_SENTENCE = 400;

export const HEADING = /^\s*#{1,6} /;

function namesOf({ source, pages, text }: DocsText): string {
  return [source ?? pages[0], /^(?:title:|# ).*/m.exec(text.slice(0, 1000))?.[0]].join("\n");
}

/** A changelog tells of the API as it was. */
export function isHistory(docs: DocsText): boolean {
  return HISTORY.test(namesOf(docs));
}

/** Whether a line that does not work may be meant so: it tells of the past, or shows a mistake. */
export function mayBeMeant(docs: DocsText, line: number, word: string | null): boolean {
  return isHistory(docs) || isOnPurpose(docs, line, word);
}

/** The last sentence of text before a line, with any short lines between, such as a heading or a tab's title. */
export function introductionOf(docs: DocsText, line: number): string[] {
  const [written, prose] = [linesOf(docs), proseLinesOf(docs)];
  const found: string[] = [];
  for (let at = line - 2; at >= 0 && at >= line - NEAR && written[at] === prose[at]; at--) {
    const text = prose[at]?.trim().slice(-LONGEST_SENTENCE) ?? "";
    if (text !== "") found.push(text.split(/(?<=[.!?]) /).at(-1) ?? "");
    if (text.length > LONGEST_LABEL || HEADING.test(text)) break;
  }
  return found;
}

/** Whether the page may show a word of a line as a mistake, or as the old way. */
export function isOnPurpose(docs: DocsText, line: number, word: string | null): boolean {
  const prose = proseLinesOf(docs);
  const heading = prose.findLast((text, at) => at < line && HEADING.test(text)) ?? "";
  if (MIGRATION.test(`${namesOf(docs)}\n${heading}`) || LABEL.test(heading)) return true;
  const blocks = codeBlocksOf(docs);
  const index = blocks.findLastIndex((block) => block.line <= line);
  const block = blocks[index];
  if (block && prose[line - 1] === "") return isShownAsMistake(docs, block, line, blocks[index + 1]);

  const text = prose[line - 1] ?? "";
  const at = Math.max(0, text.indexOf(word ?? ""));
  const before =
    text
      .slice(Math.max(0, at - LONGEST_SENTENCE), at)
      .split(/[.!?] /)
      .at(-1) ?? "";
  const [after = ""] = text.slice(at, at + LONGEST_SENTENCE).split(/[.!?] /);
  return (
    SENTENCE.test(before + after) ||
    /(?:\b(?:not|instead of|rather than) |~~|❌ ?)`?(?:[A-Z]+ )?[^\s`]*$/.test(before)
  );
}

function isShownAsMistake(
  docs: DocsText,
  block: CodeBlock,
  line: number,
  next: CodeBlock | undefined,
): boolean {
  const lines = block.code.split("\n");
  const comment = lines.slice(0, line - block.line + 1).findLast((text) => COMMENT.test(text)) ?? "";
  const remark = comment.slice(Math.max(0, comment.search(COMMENT)));
  const isRefused =
    next !== undefined &&
    next.line - block.line - lines.length <= NEAR &&
    (ERROR_ANSWER.test(next.code) || /\b4\d\d\b/.test(next.label)) &&
    !/^\s*[{[]/.test(block.code);
  const says = (text: string): boolean =>
    SENTENCE.test(text) || (text.length <= LONGEST_LABEL && LABEL.test(text));
  return isRefused || [block.label, remark, ...introductionOf(docs, block.line - 1)].some(says);
}
