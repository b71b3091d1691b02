import { sentencesOf } from "./market/words.ts";

const HEDGE =
  /\b(may|might|could|likely|probabl[ey]|possibl[ey]|perhaps|potential(ly)?|presumably|suggests?|appears?|seems?|infer\w*|guess|assum\w+|unclear|whether|if|I (think|expect|believe))\b/i;
const NEED =
  /\b(will|is going to|are going to|must) (?:\w+ly |soon |now )?(need|require|buy|purchase|be (buying|shopping|looking))\b|\b(is|are) (?:\w+ly |now )?(in the market for|(looking|ready|about) to (buy|purchase)|shopping for|looking for (a |new )*(suppliers?|vendors?))\b|\bneeds (?!(\w+ )?(verif|confirm|check|review|to be))|\b(has|have) (the |a )?budget\b/i;

const SURE = /\b(confirmed|verified|definitely|certainly|without (a )?doubt|high(ly)? confiden(ce|t))\b/i;
const NEGATION = /\b(not|no|none|never|cannot|neither|nor)\b|n['’]t\b/i;

const FIRMS = "(compan(y|ies)|firms?|business(es)?|manufacturers?|buyers?|prospects?|operators?|players?)";
const EMPTY = new RegExp(
  [
    String.raw`\bthere (is|are|was|were|has been|have been)( \w+ly)?( no| not any| none| zero| nobody|n['’]t any)( ([\w-]+ ){0,3}(${FIRMS}|plants?|projects?|opportunit(y|ies)|activity)\b| such\b|\W*$)`,
    String.raw`\b(no|zero|not one|not a single) ([\w-]+ ){0,3}${FIRMS}\b`,
    String.raw`\b(nobody|no[ -]one|none) (\w+ ){0,4}(is|are|has|have|does|exists?)\b`,
    String.raw`\bmarket (\w+ ){0,4}(empty|dead|non-?existent)\b|\bempty market\b|\bno (market|demand)\b`,
    String.raw`\b(do|does)( not|n['’]t) exist\b`,
  ].join("|"),
  "i",
);
/** Words that keep a zero to what this search saw. */
const OF_THE_SEARCH =
  /\b(f(ou|i)nd|search\w*|quer(y|ies)|returned|surfaced|turned up|came up|identified|located|match\w*|evidence|sources?|results?|documents?|records?|warehouse|candidates?|coverage|to report|verified|confirmed)\b/i;
const DISCLAIMER =
  /(\bnot|n['’]t|\bcannot|\bno) (\w+ ){0,2}(mean|show|prove|proof|say|imply|conclude|evidence that|rule out)\b/i;
/** After one of these, a sentence stops reporting and begins to conclude. */
const TURN =
  /[;:—]|\b(?:so|therefore|thus|hence|because|but|and|(?:means|shows|proves|confirms)(?: that)?)\b/i;

/** Sentences that say, with no hedge, that a company needs or will buy something. */
export function statedNeeds(text: string): string[] {
  return sentencesOf(text).filter((sentence) => NEED.test(sentence) && !HEDGE.test(sentence));
}

export function soundsSure(text: string): boolean {
  return sentencesOf(text).some((sentence) => SURE.test(sentence) && !NEGATION.test(sentence));
}

/** The first sentence that takes finding nothing for there being nothing. */
export function emptyMarketClaim(text: string): string | undefined {
  return sentencesOf(text).find(
    (sentence) =>
      !DISCLAIMER.test(sentence) &&
      sentence
        .split(TURN)
        .some((clause) => EMPTY.test(clause) && !OF_THE_SEARCH.test(clause) && !HEDGE.test(clause)),
  );
}
