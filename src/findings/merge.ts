import type { Finding, FindingEvidence, MergedFinding } from "../record/formats/finding.ts";
import type { TrialFinding } from "../score/blamed.ts";
import { tokensWithin } from "../score/iterations/iterations.ts";

/** A finding of an audit, or of the trial with this name. `spentExact` says that its transcript accounts for every token. */
export type Sighting = Finding & Partial<TrialFinding & { trial: string; spentExact: boolean }>;

/** Where sources differ on what to write, the one that saw it work is believed first. */
const MOST_TRUSTED: FindingEvidence["by"][] = ["traffic", "sdk", "sample", "spec", "error", "rerun"];

/** One finding for each place: the firmest first, and then the most costly. */
export function mergeFindings(sightings: readonly Sighting[]): MergedFinding[] {
  return [...Map.groupBy(sightings, ({ id }) => id).values()]
    .flatMap((same) => {
      const finding = merged(same);
      return finding ? { finding, weight: weightOf(finding, same) } : [];
    })
    .sort((a, b) => b.weight.map((each, at) => each - (a.weight[at] ?? 0)).find(Boolean) ?? 0)
    .map(({ finding }) => finding);
}

function merged(same: readonly Sighting[]): MergedFinding | undefined {
  const trust = ({ status, evidence }: Sighting): number => {
    const at = MOST_TRUSTED.indexOf(evidence[0]?.by ?? "agent");
    return (status === "confirmed" ? 0 : 100) + (at === -1 ? MOST_TRUSTED.length : at);
  };
  const sorted = same.toSorted((a, b) => trust(a) - trust(b));
  const [best] = sorted;
  if (!best) return undefined;
  const { id, page, alsoOn, source, line, quote, kind, status } = best;
  const { wrong, instead } = sorted.find((each) => each.instead !== null) ?? best;
  const evidence = sorted.flatMap(({ evidence, trial }) => evidence.map((each) => ({ ...each, trial })));

  const byTrial = [...Map.groupBy(same, ({ trial }) => trial)].filter(([trial]) => trial !== undefined);
  const spans = byTrial.map(([, list]) => list.flatMap(({ recoveries = [] }) => recoveries));
  const tokens = spans.flatMap((each) => tokensWithin(each) ?? []);
  const isPartial =
    tokens.length < spans.length ||
    spans.flat().includes(null) ||
    same.some(({ spentExact }) => spentExact === false);
  return {
    ...{ id, page, source, line, quote, kind },
    status: isBorneOut(same) ? "confirmed" : status,
    ...{ wrong, instead, alsoOn, evidence },
    trials: byTrial.flatMap(([trial = "", list]) => (list.some(showsInTrial) ? trial : [])),
    onlyRead: byTrial.flatMap(([trial = "", list]) => (list.some(showsInTrial) ? [] : trial)),
    recoveryTokens: tokens.length > 0 ? tokens.reduce((sum, each) => sum + each) : null,
    lowerBound: tokens.length > 0 && isPartial,
  };
}

/** The OpenAPI file, a scenario's facts and a reviewer fault a page whatever the agent then did with it. */
function showsInTrial({ isMet, evidence }: Sighting): boolean {
  return (
    isMet === true ||
    evidence.some(
      (each) =>
        each.by === "traffic" || each.by === "agent" || (each.by === "error" && each.code !== "page_defect"),
    )
  );
}

/**
 * An agent's word that a line is wrong is confirmed by other evidence that it is. Prose is put on its line by a guess,
 * so it must also speak of the same words.
 */
function isBorneOut(same: readonly Sighting[]): boolean {
  const against = same.filter(({ kind, quote }) => kind === "wrong" && quote !== null);
  const others = against.filter(({ evidence }) => evidence.some(({ by }) => by !== "agent"));
  const remarks = against.flatMap(({ evidence }) => evidence).filter((each) => each.by === "agent");
  const terms = [...new Set(others.map(({ wrong }) => wrong))];
  return remarks.some(({ where, words }) =>
    terms.some((wrong) => where === "debrief" || wrong === null || words.includes(wrong)),
  );
}

function sourcesOf(evidence: readonly FindingEvidence[]): Set<FindingEvidence["by"]> {
  return new Set(evidence.map(({ by }) => by));
}

/** Compared in turn, and more comes first. Among equals the order of the sightings stands. */
function weightOf(finding: MergedFinding, same: readonly Sighting[]): number[] {
  const { status, evidence, recoveryTokens, quote, alsoOn } = finding;
  // A trial may have been sent a wrong line and never have met its fault.
  const met = same.filter(({ isMet }) => isMet);
  const sum = (of: (each: Sighting) => number): number => same.reduce((total, each) => total + of(each), 0);
  return [
    status === "confirmed",
    // A wrong call costs more than a broken link, on however many pages that shows.
    !evidence.every(({ by }) => by === "link"),
    !evidence.every(
      (each) =>
        each.by === "error" &&
        (each.code === "page_needed" || (each.code === "fact_lost" && status === "lead")),
    ),
    new Set(met.map(({ trial }) => trial)).size,
    recoveryTokens ?? -1,
    new Set(same.flatMap(({ trial, outcomes = [] }) => outcomes.map((id) => `${trial} ${id}`))).size,
    sourcesOf(met.length > 0 ? met.flatMap((each) => each.evidence) : evidence).size,
    quote !== null || evidence.some(({ by }) => by === "agent"),
    sum(({ failedCalls = 0 }) => failedCalls),
    met.length > 0 ? 0 : alsoOn.length,
  ].map(Number);
}
