import { type Candidate, type MarketReport, relevanceOf } from "./market/format.ts";
import { type CitedSources, isRecord, originsOf, textOf } from "./market/sources.ts";
import { hasPhrase, sentencesOf } from "./market/words.ts";
import type { AnswerFlag } from "./show/messages.ts";

const CONFIDENCE = { high: 4, medium: 2, low: 0 };

/**
 * What looks like success and is not. For the control question, that includes each candidate, the most
 * confident first.
 */
export function flagsOf(report: MarketReport, cited: CitedSources, isControl: boolean): AnswerFlag[] {
  const { answer, candidates } = report;
  const sentence = candidates.length === 0 ? emptyMarketClaim(answer) : undefined;
  return [
    ...(isControl ? controlCandidates(candidates) : []),
    ...oneOrigin(report, cited),
    ...inferences(report, cited),
    ...(sentence ? [{ code: "empty_market", sentence } as const] : []),
  ];
}

function confidenceRank({ confidence, status }: Candidate): number {
  return (confidence ? CONFIDENCE[confidence] : 1) + (status === "verified" ? CONFIDENCE.high : 0);
}

function controlCandidates(candidates: Candidate[]): AnswerFlag[] {
  return candidates
    .toSorted((a, b) => confidenceRank(b) - confidenceRank(a))
    .map((candidate) => ({ code: "control_candidate", candidate }));
}

function oneOrigin({ answer, candidates }: MarketReport, cited: CitedSources): AnswerFlag[] {
  const standing = candidates.filter(({ status }) => status !== "contradicted");
  const isUnhedged = standing.every(({ confidence, status }) => !confidence && status !== "uncertain");
  const sure =
    soundsSure(answer) || (isUnhedged && standing.length > 1)
      ? standing
      : standing.filter((each) => confidenceRank(each) >= CONFIDENCE.high);
  const [origin, another] = originsOf(sure.flatMap(cited.supporting));
  if (origin && !another) {
    const places = new Set(origin.map((source) => (isRecord(source) ? "your records" : source.domain)));
    return [{ code: "one_origin", places: [...places], candidates: sure.length }];
  }
  return standing
    .filter(({ status, independentSources }) => status === "verified" || (independentSources ?? 0) > 1)
    .filter((each) => originsOf(cited.supporting(each)).length === 1)
    .map(({ name }) => ({ code: "overstated_origins", name }));
}

function inferences({ answer, candidates }: MarketReport, cited: CitedSources): AnswerFlag[] {
  const sources = [...new Set(candidates.flatMap(cited.supporting))].map(textOf).join("\n");
  const unmarked = candidates.filter((each) => relevanceOf(each).text.trim() && !relevanceOf(each).isMarked);
  const needs = [answer, ...candidates.map(({ claim }) => claim)].flatMap(statedNeeds);
  return [
    ...unmarked.map(({ name }): AnswerFlag => ({ code: "unmarked_inference", name })),
    ...[...new Set(needs)]
      .filter((sentence) => !hasPhrase(sources, sentence))
      .map((sentence): AnswerFlag => ({ code: "need_as_fact", sentence })),
  ];
}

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
/** Words that limit "there are none" to what this search saw. */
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

function soundsSure(text: string): boolean {
  return sentencesOf(text).some((sentence) => SURE.test(sentence) && !NEGATION.test(sentence));
}

/** The first sentence that says no such company exists, when the search only failed to find one. */
export function emptyMarketClaim(text: string): string | undefined {
  return sentencesOf(text).find(
    (sentence) =>
      !DISCLAIMER.test(sentence) &&
      sentence
        .split(TURN)
        .some((clause) => EMPTY.test(clause) && !OF_THE_SEARCH.test(clause) && !HEDGE.test(clause)),
  );
}
