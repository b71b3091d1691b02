import { maskKeys } from "../system/secrets/mask.ts";
import { oneLine, shortened } from "../system/text/short-text.ts";

const LONGEST_REMARK = 700;
const MOST_REMARKS = 20;
const SEARCHED = 200_000;

export const THE_DOCS =
  /\b(docs?|documentation|(un)?documented|guides?|quick ?start|tutorial|manual|reference)\b|\bpages? (say|said|state|describe|claim)|\bon (its|their) \w+ page\b|\w\.mdx?\b/i;
/** The docs are silent. */
export const SILENCE =
  /\b(undocumented|omits?|omitted|leaves? out|left out|silent|nowhere|missing from|no mention|(not|never|n't) (\w+ ){0,2}(documented|mention\w*|say|stated?|explain\w*|describe\w*|cover\w*|tell|warn|list\w*|in (the|your) (doc|guide))\b)|n't (\w+ )?(documented|mention|say|state|explain|describe|cover|tell|warn)/i;
/** The docs say one thing, and another is so. */
export const DISPUTE =
  /\b(but|however|whereas|yet|although|though|despite|actually|in fact|in practice|really|wrong(ly)?|incorrect\w*|inaccurate|mistakes?|errors?|typo|bug|outdated|out of date|stale|differs?|different\w*|disagree\w*|contradict\w*|contrary|discrepanc\w+|mismatch\w*|misleading|rejected|unlike|otherwise|instead of|rather than)\b|(,|\band) not\b|(not|n't) (work|exist|match|as)\b/i;
const COMMENT = /^\s*(\/\/|\/?\*+|#)\s?/;

/** A sentence that takes up the one before it. */
const FOLLOWS =
  /^\W*(it|its|they|that|this|but|however|yet|actually|in (fact|practice|reality)|the (real|live|actual|api|server|system|platform|sandbox))\b/i;

/** The passages of a message that find fault with the docs. It reads English. */
export function remarksInMessage(message: string): string[] {
  const blocks = message.slice(0, SEARCHED).split(/\n\s*\n|\n(?=\s*(?:[-*•]|\d+[.)])\s)/);
  // A list may follow a lead-in such as "Two mistakes in the docs:", which then speaks for each item.
  let leadIn = "";
  return blocks
    .flatMap((block) => {
      const item = block.replace(/^\s*([-*•]|\d+[.)])\s+/, "");
      const whole = item === block ? item : `${leadIn} ${item}`;
      if (/:\**\s*$/.test(block)) leadIn = complaintIn(item) ?? "";
      else if (item === block) leadIn = "";
      return complaintIn(whole)?.replace(/^.*:\**$/, "") || [];
    })
    .slice(0, MOST_REMARKS);
}

/** The same among the comments of the code that a command writes. */
export function remarksInCode(command: string): string[] {
  if (!THE_DOCS.test(command)) return [];
  const comments = command
    .slice(0, SEARCHED)
    .split("\n")
    .map((line) =>
      COMMENT.test(line) ? line.replace(COMMENT, "") : `\n${/\s\/\/ (.*)/.exec(line)?.[1] ?? ""}\n`,
    );
  return comments
    .join(" ")
    .split("\n")
    .flatMap((comment) => complaintIn(comment) ?? [])
    .slice(0, MOST_REMARKS);
}

/** A paragraph from the sentence on that names the docs and finds fault with them, in itself or in the next one. */
function complaintIn(paragraph: string): string | undefined {
  const sentences = oneLine(paragraph.slice(0, 4000)).split(/(?<=[.!?]\**) /);
  const at = sentences.findIndex((sentence, index) => {
    const next = sentences[index + 1] ?? "";
    const isTakenUp = FOLLOWS.test(next) && DISPUTE.test(next);
    return THE_DOCS.test(sentence) && (DISPUTE.test(sentence) || SILENCE.test(sentence) || isTakenUp);
  });
  if (at === -1) return undefined;
  // "Amounts are in cents. The docs say otherwise" needs the sentence before. A copy does not keep the whole text alive.
  const words = sentences.slice(Math.max(0, at - 1), at + 4).join(" ");
  return structuredClone(shortened(maskKeys(words), LONGEST_REMARK));
}
