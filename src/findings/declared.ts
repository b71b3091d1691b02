import { STARTER_TESTS } from "../record/formats/check.ts";
import type { DocsPlace } from "../record/formats/finding.ts";
import type { Defect, FailureSeen, LostFact } from "../record/formats/trial-evidence.ts";
import type { BlamedFailure, Cost, PageVersion, TrialFinding } from "../score/blamed.ts";
import type { TrialScore } from "../score/score-trial.ts";
import type { Suspect } from "../score/suspects.ts";
import { lackingFact, linesOf, placeAt, servedPlace } from "./place.ts";

const NO_COST: Cost = { recoveries: [], outcomes: [], failedCalls: 0, isMet: false };

/**
 * What follows from a scenario's `pages`, `facts` and `errors`: a page lacks a fact, one of its facts was lost
 * on the way to the model, or an unexplained failure needed it. `placed` are the trial's other findings.
 */
export function declaredFindings(score: TrialScore, placed: readonly TrialFinding[]): TrialFinding[] {
  const { blamed, pages, row } = score;
  const failures = blamed.filter(({ excused }) => excused === null);
  const ofDefect = (
    page: Pick<Suspect, "path" | "source">,
    defect: Defect,
    failure?: BlamedFailure,
  ): TrialFinding => ({
    ...whereIs(defect, page, pages.get(page.path), placed),
    ...{ status: "confirmed", ...(failure ? costOf(failure) : NO_COST) },
    evidence: [{ by: "error", code: "page_defect", defect, failure: failure && failureSeen(failure) }],
  });
  const behindFailures = failures.flatMap((failure) =>
    failure.pages.flatMap((page) => page.defects.map((defect) => ofDefect(page, defect, failure))),
  );
  const besides = [...pages]
    .flatMap(([path, { source, sent, lacks }]) =>
      sent ? lacks.map((each) => ofDefect({ path, source }, each)) : [],
    )
    .filter(({ id }) => !behindFailures.some((other) => other.id === id));

  // A page's state is the last explanation to try, and explains nothing where the agent built nothing.
  const hasBuilt =
    row.completion?.outcomes.some(({ status, title }) => status !== "fail" && title !== STARTER_TESTS) ||
    (row.api?.requests ?? 0) > 0;
  const firm = placed.filter(({ status, isMet }) => status === "confirmed" && isMet);
  const unexplained = failures.filter(
    ({ outcome, iterations, pages: carriers }) =>
      hasBuilt &&
      // An error that the agent did not go back to may have been a test.
      (outcome !== null || iterations.length > 0) &&
      !firm.some(
        ({ page, outcomes }) => outcomes.includes(outcome ?? 0) || carriers.some(({ path }) => path === page),
      ),
  );
  return [
    ...behindFailures,
    ...besides,
    ...lostFactFindings(pages, unexplained),
    ...unexplained.flatMap(neededPages),
  ];
}

/** Those that did not reach the agent. One that did is named only where a failed outcome rests on it alone. */
function neededPages(failure: BlamedFailure): TrialFinding[] {
  const isAlone = failure.outcome !== null && failure.pages.length === 1;
  return failure.pages
    .filter(
      ({ suspect, defects, lost, state, informed }) =>
        suspect && defects.length + lost.length === 0 && (state === "read" ? isAlone : !informed),
    )
    .map(({ path, source, state, evidence: fetch }) => ({
      ...servedPlace(path, source, "needed"),
      kind: state === "read" ? "unclear" : "unreachable",
      ...{ status: "lead", wrong: null, instead: null, ...costOf(failure) },
      evidence: [{ by: "error", code: "page_needed", failure: failureSeen(failure), state, fetch }],
    }));
}

/**
 * The facts that a page held and a summary or a cut kept from the model: until one of the `failures` that needed the
 * page, or else for the whole trial.
 */
function lostFactFindings(
  pages: ReadonlyMap<string, PageVersion>,
  failures: readonly BlamedFailure[],
): TrialFinding[] {
  const findingOf = (
    path: string,
    source: string | null,
    lost: LostFact,
    failure?: BlamedFailure,
  ): TrialFinding => {
    const [line] = (pages.get(path)?.texts ?? []).flatMap((text) => {
      const at = linesOf(text).findIndex((words) => words.includes(lost.fact));
      return at === -1 ? [] : placeAt(text, at + 1, lost.fact);
    });
    const page = servedPlace(path, source, `lost ${lost.fact}`);
    return {
      ...(line ?? page),
      // The line may be right, so this is kept apart from whatever calls it wrong.
      id: page.id,
      ...{ kind: "unreachable", wrong: null, instead: null, ...(failure ? costOf(failure) : NO_COST) },
      status: failure && isBeyondDoubt(lost) ? "confirmed" : "lead",
      evidence: [{ by: "error", code: "fact_lost", ...lost, failure: failure && failureSeen(failure) }],
    };
  };
  const behindFailures = failures.flatMap((failure) =>
    failure.pages.flatMap(({ path, source, lost }) =>
      lost.map((each) => findingOf(path, source, each, failure)),
    ),
  );
  const besides = [...pages].flatMap(([path, { source, lost }]) =>
    lost.map((each) => findingOf(path, source, each)),
  );
  return [...behindFailures, ...besides.filter(({ id }) => !behindFailures.some((other) => other.id === id))];
}

/** A summary may have put a phrase in other words, though not a name. A filter was the agent's own choice. */
function isBeyondDoubt({ fact, to }: LostFact): boolean {
  return to === "cut" || (to === "summary" && !/\s/.test(fact));
}

/** A lacking fact joins the line that other evidence says should have it, or else the line that says something like it. */
function whereIs(
  defect: Defect,
  { path, source }: Pick<Suspect, "path" | "source">,
  version: PageVersion | undefined,
  placed: readonly TrialFinding[],
): DocsPlace & Pick<TrialFinding, "kind" | "wrong" | "instead"> {
  if (defect.code !== "lacks_fact")
    return { ...servedPlace(path, source, defect.code), kind: "unreachable", wrong: null, instead: null };
  const fact = defect.fact.text;
  const wanting = placed.find(
    ({ page, instead, evidence }) =>
      page === path &&
      [instead, ...evidence.map((each) => (each.by === "agent" ? each.words : ""))].some(
        (words) => words && (words.includes(fact) || (words.length > 2 && fact.includes(words))),
      ),
  );
  return wanting ?? lackingFact({ path, source }, version?.texts ?? [], defect.fact);
}

export function costOf({ what, outcome, recoveries }: BlamedFailure): Cost {
  const failedCalls = what.code === "api_error" ? what.times : 0;
  return { recoveries, outcomes: outcome === null ? [] : [outcome], failedCalls, isMet: true };
}

export function failureSeen({ what, quote }: BlamedFailure): FailureSeen {
  if (what.code === "api_error") {
    const { operation, status, error } = what.call;
    return { code: "api_error", operation, status, error, quote };
  }
  const { id, title, status } = what.judged;
  return { code: "outcome", id, title, failed: status === "fail", quote };
}
