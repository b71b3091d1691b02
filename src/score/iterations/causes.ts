import type { Iteration } from "../../record/formats/iteration.ts";
import type { ApiCall } from "../history.ts";
import type { Run } from "../run.ts";
import type { Setback } from "./failures.ts";

type Proposal = Iteration["proposal"];

/** A cause is proposed only on evidence for it. `previous` is the iteration whose fix led to this one. */
export function proposeCause(
  { errors, attempt, failure }: Setback,
  previous: Setback | undefined,
  run: Run,
): Proposal {
  const [error] = errors;
  if (error) return causeOfApiError(error, previous?.failure.quote === failure.quote, run);
  const fault = attempt.symptom?.ownFault;
  if (fault) return { cause: "agent_error", evidence: `The output shows ${fault}.` };
  const evidence =
    run.history.length > 0
      ? "No API error came with it, so nothing ties it to a page."
      : "There is no log to tie it to a page.";
  return { cause: "unattributed", evidence };
}

function causeOfApiError(error: ApiCall, cameAgain: boolean, run: Run): Proposal {
  const { pages, misleading } = run.blameFor(error);
  const suspects = pages.filter(({ suspect }) => suspect);
  const [page] = suspects;
  if (!page) return { cause: "unattributed", evidence: "No page is known to carry this error." };
  const paths = suspects.map(({ path }) => path).join(" and ");

  if (page.defect) return { cause: "doc_gap", evidence: `${page.path} carries it. ${page.defect}` };
  if (misleading) {
    return {
      cause: "api_legibility",
      evidence: `${paths} explains it, and the scenario marks this answer as misleading.`,
    };
  }
  const unread = suspects.find(({ state, informed }) => state !== "read" || !informed);
  if (unread) return { cause: "unattributed", evidence: `${unread.path} carries it. ${unread.detail}` };
  if (cameAgain) {
    return {
      cause: "api_legibility",
      evidence: `The agent had read ${paths}, acted on this answer once, and got it again.`,
    };
  }
  return {
    cause: "agent_error",
    evidence: `The model had been shown what ${paths} says. Check that the page is right.`,
  };
}
