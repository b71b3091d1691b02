// A request is written for an agent that has docs. This makes it fit one that has none.

import type { Scenario } from "./scenario.ts";

/** In characters. Far longer than any pointer, and short enough that trying every cut of a sentence takes no time. */
const LONGEST_SENTENCE = 1000;

const ADDRESS = "{url}";
/** The ways that a request may write it. */
export const ANY_ADDRESS = /\{\{?\s*url\s*\}?\}/gi;
const DOCS_ADDRESS = /\{url\}\/(?:docs?|llms|openapi|reference|guides?)\b[^\s,;)]*/gi;

/** What makes words a pointer to the docs, or a ban on other knowledge. */
const MENTION =
  /\b(?:docs|document(?:ation|ed)|llms\.txt|openapi|api reference|knowledge|already know|other sources|use (?:(?:it|that|them) and )?nothing else)\b/i;

const BAN = /\b(?:nothing else|(?:prior|own|outside) knowledge)\b/i;

/** All the words that such a pointer or ban is made of. Any other word may belong to the task. */
const POINTER_WORDS = new Set(
  `{url} a about according agents all alone already also an and any anything api apis are as at available based be
  before begin both but by can carefully check complete consult described do docs documentation documented don't else everything
  external file find first follow following for found from full given go guess has have here hosted how in index
  information internet is it it's its just know knowledge live lives llms.txt located look may memory must need never no not
  nothing of official on online only openapi or other our outside own per please prior provided read refer reference
  rely says search see served should site so solely source sources spec start stick that the their them there these they
  this those to training truth under use using via web what which will with work you you'll your`.split(
    /\s+/,
  ),
);

const CLAUSE_START =
  /(?=[,;]\s*\S)|(?<![,;])(?=\s(?:and|but|then|using|following|from|with|per|as|based|according|whose)\s)/;
const LIST_MARK = /^(?:[-*]|\d+[.)])\s+/;

interface Sentence {
  /** The white space before it. */
  gap: string;
  text: string;
}

/**
 * Takes out each sentence, bracket, or opening or closing clause that only points at the docs or forbids other
 * knowledge. Words that say anything else stay, so the task is the same in every arm. `{url}` is the sandbox's address.
 */
export function withoutDocsPointers(request: string): string {
  const lines = (gap: string): number => gap.split("\n").length;
  let [kept, widestGap, inCode] = ["", "", false];
  for (const { gap, text } of sentencesOf(request)) {
    const fences = text.split("```").length - 1;
    const rest = inCode || fences > 0 || text.length > LONGEST_SENTENCE ? text : withoutPointer(text);
    if (fences % 2 === 1) inCode = !inCode;
    if (lines(gap) >= lines(widestGap)) widestGap = gap;
    if (rest) [kept, widestGap] = [kept + widestGap + rest, ""];
  }
  return kept.trim();
}

/** The notice comes last, and overrules a pointer that was too bound up with the task to take out. */
export function noDocsPrompt(request: string, { startApi }: Pick<Scenario, "startApi">): string {
  const notice = "There are no docs for this task, whatever is said above, so do not look for any.";
  const advice = startApi
    ? `The API is at ${ADDRESS}. Do your best with what you already know and what you can find out by calling it.`
    : "Do your best with what you already know.";
  return `${withoutDocsPointers(request.replace(ANY_ADDRESS, ADDRESS))}\n\n${notice} ${advice}`.trim();
}

function sentencesOf(request: string): Sentence[] {
  const sentences: Sentence[] = [];
  let last = "";
  for (const [, gap = "", word = ""] of request.trim().matchAll(/(\s*)(\S+)/g)) {
    const open = sentences.at(-1);
    const afterStop = /[.!?]$/.test(last) && !(open?.text === last && /^\d+\.$/.test(last));
    // Prose is wrapped anywhere, so a line ends a sentence only at a blank line, a list, a label or a bare address.
    const newBlock = /\n\s*\n/.test(gap) || /^(?:[-*#>]|\d+[.)]$|\w+:$)/.test(word);
    const afterAddress = last.includes(ADDRESS) && /^[A-Z]/.test(word);
    if (!open || afterStop || (gap.includes("\n") && (newBlock || afterAddress)))
      sentences.push({ gap, text: word });
    else open.text += gap + word;
    last = word;
  }
  return sentences;
}

function withoutPointer(whole: string): string {
  // A list of wishes may well be about docs: "- Read the docs", in an API that stores them.
  if (LIST_MARK.test(whole) && !whole.includes(ADDRESS) && !BAN.test(whole)) return whole;
  if (isPointer(whole.replace(LIST_MARK, ""))) return "";
  // Part of a sentence could be the task's, as in "list the tickets and the docs", unless it says more than that.
  const isSure = (part: string): boolean =>
    isPointer(part) && (BAN.test(part) || /\{url\}|\b(?:only|using|see|so (?:is|are))\b/i.test(part));
  const sentence = whole.replace(/\s*\([^()]*\)/g, (bracket) => (isSure(bracket) ? "" : bracket));
  const clauses = sentence.split(CLAUSE_START);
  const cuts = Array.from({ length: clauses.length - 1 }, (_, index) => index + 1);
  const end = cuts.find((cut) => isSure(clauses.slice(cut).join("")));
  if (end) return clauses.slice(0, end).join("").trimEnd() + (/[.!?:]$/.exec(sentence)?.[0] ?? "");
  const start = cuts.findLast((cut) => isSure(clauses.slice(0, cut).join("")));
  if (!start) return sentence;
  const rest = clauses
    .slice(start)
    .join("")
    .replace(/^[,;\s]*(?:(?:and|then)\s+)*/, "");
  return rest.charAt(0).toUpperCase() + rest.slice(1);
}

function isPointer(text: string): boolean {
  // A name in front of "API" or "docs" only says whose they are.
  const plain = text
    .replace(DOCS_ADDRESS, "docs")
    .replace(/(?<=\w\s+)[A-Z][\w-]*(?=\s+(?:API|docs|documentation)\b)/g, "");
  const words =
    plain
      .toLowerCase()
      .replaceAll("’", "'")
      .match(/[\p{L}\d{][\p{L}\d{}'./-]*(?<![./])/gu) ?? [];
  return MENTION.test(plain.replace(/\s+/g, " ")) && words.every((word) => POINTER_WORDS.has(word));
}
