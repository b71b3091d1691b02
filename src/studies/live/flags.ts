import { quoted } from "../../score/quote.ts";
import { count } from "../../system/text/plural.ts";
import type { Cited } from "./evidence.ts";
import type { Flag } from "./format.ts";
import type { Candidate, MarketReport } from "./market/format.ts";
import { relevanceOf } from "./market/format.ts";
import { originsOf } from "./market/origins.ts";
import { isRecord, textOf } from "./market/sources.ts";
import { hasPhrase } from "./market/words.ts";
import { emptyMarketClaim, soundsSure, statedNeeds } from "./wording.ts";

const CONFIDENCE = { high: 4, medium: 2, low: 0 };

/** What looks like success and is not, and for the control each candidate, the most confident first. */
export function flagsOf(report: MarketReport, cited: Cited, isControl: boolean): Flag[] {
  const { answer, candidates } = report;
  const empty = candidates.length === 0 ? emptyMarketClaim(answer) : undefined;
  const flags = (kind: Flag["kind"], details: string[]): Flag[] =>
    details.map((detail) => ({ kind, detail }));
  return [
    ...flags("control_candidate", isControl ? controlCandidates(candidates) : []),
    ...flags("one_origin", oneOrigin(report, cited)),
    ...flags("inference_as_fact", inferences(report, cited)),
    ...flags("empty_market", empty ? [`A search that found nothing is worded as: "${quoted(empty)}"`] : []),
  ];
}

function sureness({ confidence, status }: Candidate): number {
  return (confidence ? CONFIDENCE[confidence] : 1) + (status === "verified" ? CONFIDENCE.high : 0);
}

function controlCandidates(candidates: Candidate[]): string[] {
  return candidates
    .toSorted((a, b) => sureness(b) - sureness(a))
    .map(({ name, status, confidence }) => `${name} (${status}, ${confidence ?? "unstated"} confidence)`);
}

function oneOrigin({ answer, candidates }: MarketReport, cited: Cited): string[] {
  const standing = candidates.filter(({ status }) => status !== "contradicted");
  const isUnhedged = standing.every(({ confidence, status }) => !confidence && status !== "uncertain");
  const sure =
    soundsSure(answer) || (isUnhedged && standing.length > 1)
      ? standing
      : standing.filter((each) => sureness(each) >= CONFIDENCE.high);
  const [origin, another] = originsOf(sure.flatMap(cited.supporting));
  if (origin && !another) {
    const places = new Set(origin.map((source) => (isRecord(source) ? "your records" : source.domain)));
    return [
      `One origin (${[...places].join(", ")}) stands behind ${count(sure.length, "confident candidate")}.`,
    ];
  }
  return standing
    .filter(({ status, independentSources }) => status === "verified" || (independentSources ?? 0) > 1)
    .filter((each) => originsOf(cited.supporting(each)).length === 1)
    .map(({ name }) => `${name} is given as resting on several origins, and has one.`);
}

function inferences({ answer, candidates }: MarketReport, cited: Cited): string[] {
  const sources = [...new Set(candidates.flatMap(cited.supporting))].map(textOf).join("\n");
  const unmarked = candidates.filter((each) => relevanceOf(each).text.trim() && !relevanceOf(each).isMarked);
  const needs = [answer, ...candidates.map(({ claim }) => claim)].flatMap(statedNeeds);
  return [
    ...unmarked.map(({ name }) => `The commercial relevance of ${name} is not marked as inference.`),
    ...[...new Set(needs)]
      .filter((sentence) => !hasPhrase(sources, sentence))
      .map((sentence) => `Stated as fact, and not in a source's words: "${quoted(sentence)}"`),
  ];
}
