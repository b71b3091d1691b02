import type { DocsText } from "../record/formats/docs-text.ts";
import type { TrialEvidence } from "../record/formats/trial-evidence.ts";
import type { AlignedTrial } from "../score/aligned-trial.ts";
import type { TrialFinding } from "../score/blamed.ts";
import { pageKey } from "../score/history.ts";
import type { CountedIteration } from "../score/iterations/iterations.ts";
import type { Examined } from "./observed.ts";
import { servedPlace } from "./place.ts";

/**
 * Ties findings to the iterations in which the agent met them, which gives their cost. A reviewer's ruling on such an
 * iteration is one on the finding too, and a doc gap that no finding explains becomes one.
 */
export function withIterations(
  { observed, read }: Examined,
  counted: readonly CountedIteration[],
  trial: AlignedTrial,
): TrialFinding[] {
  const ruled = (cause: string) => (each: CountedIteration) =>
    each.iteration.confirmed && each.iteration.cause === cause;
  const explained = new Set<CountedIteration>();
  const found = observed.flatMap(({ met, ...finding }): TrialFinding[] => {
    const calls = new Set(met?.calls);
    const own = counted.filter(
      ({ iteration, errors }) => met?.steps.includes(iteration.id) || errors.some((call) => calls.has(call)),
    );
    if (own.length > 0 && own.every(ruled("agent_error"))) return [];
    const gaps = own.filter(ruled("doc_gap"));
    for (const gap of gaps) explained.add(gap);
    return [
      {
        ...finding,
        status: gaps.length > 0 ? "confirmed" : finding.status,
        evidence: [...finding.evidence, ...gaps.map(gapEvidence)],
        ...{ isMet: met !== undefined, outcomes: met?.outcomes ?? [], failedCalls: calls.size },
        recoveries: own.map(({ recovery }) => recovery),
      },
    ];
  });
  const unexplained = counted.filter((each) => ruled("doc_gap")(each) && !explained.has(each));
  return [...found, ...unexplained.flatMap((gap) => gapFindings(gap, trial, read))];
}

function gapEvidence({ iteration: { quote, note } }: CountedIteration): TrialEvidence {
  return { by: "review", code: "doc_gap", failure: quote, note };
}

/** It goes to the page that the reviewer's note names, or else to those that carry its error. The page last read is a guess. */
function gapFindings(
  gap: CountedIteration,
  { records, pagesBehind }: AlignedTrial,
  read: readonly DocsText[],
): TrialFinding[] {
  const { iteration, errors, recovery } = gap;
  // The coverage records few pages of large docs, and none where the scenario lists none.
  const sent = read.flatMap(({ pages: [path], source }) =>
    path && !records.has(path) ? { path, source } : [],
  );
  const pages = [...records.values(), ...sent];
  const words = new Set(iteration.note.match(/[\w/.-]*[\w/]/g));
  const named = pages.filter(({ path, source }) => words.has(path) || words.has(source ?? ""));
  const carriers = errors.flatMap((call) => pagesBehind(call).pages).filter(({ suspect }) => suspect);
  // A page's own text comes before those of its snippets.
  const onePerPage = [...Map.groupBy(named, ({ path }) => path).values()].flatMap((same) => same.slice(0, 1));
  const known = named.length > 0 ? onePerPage : carriers;
  const guessed = iteration.readJustBefore
    .slice(0, 1)
    .map((path) => pages.find((page) => pageKey(page.path) === pageKey(path)) ?? { path, source: null });
  return (known.length > 0 ? known : guessed).map(({ path, source }) => ({
    ...servedPlace(path, source, "gap"),
    ...{ kind: "missing", status: known.length > 0 ? "confirmed" : "lead", wrong: null, instead: null },
    evidence: [gapEvidence(gap)],
    ...{ isMet: true, outcomes: [], failedCalls: errors.length, recoveries: [recovery] },
  }));
}
