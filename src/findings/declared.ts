import type { DocsPlace } from "../record/formats/finding.ts";
import type { Defect, FailureSeen } from "../record/formats/trial-evidence.ts";
import type { BlamedFailure, Cost, PageVersion, TrialFinding } from "../score/blamed.ts";
import type { TrialScore } from "../score/score-trial.ts";
import type { Suspect } from "../score/suspects.ts";
import { linesOf, placeAt, servedPlace } from "./place.ts";

const NO_COST: Cost = { recoveries: [], outcomes: [], failedCalls: 0, isMet: false };

/**
 * What follows from a scenario's `pages`, `facts` and `errors`: a page lacks a fact, or one that a failure needed never
 * reached the agent. A page that was read and holds its facts is no finding. `placed` are the trial's other findings.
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
    evidence: [{ by: "error", code: "page_defect", defect, failure: failure && seen(failure) }],
  });
  const behindFailures = failures.flatMap((failure) =>
    failure.pages.flatMap((page) => page.defects.map((defect) => ofDefect(page, defect, failure))),
  );
  const besides = [...pages]
    .flatMap(([path, { source, sent, lacks }]) =>
      sent ? lacks.map((each) => ofDefect({ path, source }, each)) : [],
    )
    .filter(({ id }) => !behindFailures.some((other) => other.id === id));

  // An unread page is the last explanation to try, and explains nothing where the agent built nothing.
  const isExplained = placed.some(({ status, isMet }) => status === "confirmed" && isMet);
  const hasBuilt = (row.completion?.passed ?? 0) > 0 || (row.api?.requests ?? 0) > 0;
  const unread = isExplained || !hasBuilt ? [] : failures.flatMap(unreadPages);
  return [...behindFailures, ...besides, ...unread];
}

function unreadPages(failure: BlamedFailure): TrialFinding[] {
  return failure.pages
    .filter(
      ({ suspect, defects, state, informed }) =>
        suspect && defects.length === 0 && state !== "read" && !informed,
    )
    .map(({ path, source, evidence: fetch }) => ({
      ...servedPlace(path, source, "unread"),
      ...{ kind: "unreachable", status: "lead", wrong: null, instead: null, ...costOf(failure) },
      evidence: [{ by: "error", code: "page_unread", failure: seen(failure), fetch }],
    }));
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
  const { text: fact, instead: wrong = null } = defect.fact;
  const wanting = placed.find(
    ({ page, instead, evidence }) =>
      page === path &&
      [instead, ...evidence.map((each) => (each.by === "agent" ? each.words : ""))].some(
        (words) => words && (words.includes(fact) || (words.length > 2 && fact.includes(words))),
      ),
  );
  if (wanting) return wanting;
  const [line] = (version?.texts ?? []).flatMap((text) => {
    const at = wrong === null ? -1 : linesOf(text).findIndex((each) => each.includes(wrong));
    return at === -1 ? [] : placeAt(text, at + 1, wrong);
  });
  return {
    ...(line ?? servedPlace(path, source, fact)),
    kind: wrong ? "wrong" : "missing",
    wrong,
    instead: fact,
  };
}

export function costOf({ what, outcome, recoveries }: BlamedFailure): Cost {
  const failedCalls = what.code === "api_error" ? what.times : 0;
  return { recoveries, outcomes: outcome === null ? [] : [outcome], failedCalls, isMet: true };
}

export function seen({ what }: Pick<BlamedFailure, "what">): FailureSeen {
  if (what.code === "api_error") {
    const { operation, status, error } = what.call;
    return { code: "api_error", operation, status, error };
  }
  const { id, title, status } = what.judged;
  return { code: "outcome", id, title, failed: status === "fail" };
}
