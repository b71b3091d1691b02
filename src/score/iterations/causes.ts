import type { Cause } from "../../record/formats/review.ts";
import type { AlignedTrial } from "../aligned-trial.ts";
import type { ApiCall } from "../history.ts";
import { hasDefect, type Suspect } from "../suspects.ts";
import type { FailedStep } from "./failures.ts";
import type { OwnFault } from "./output-signs.ts";

/** What a proposed cause rests on. */
export type CauseEvidence =
  | { code: "own_fault"; fault: OwnFault }
  | { code: "no_api_error" | "no_log" | "no_page" }
  | { code: "page_defect" | "page_unread"; page: Suspect }
  | { code: "misleading_answer" | "same_answer_again" | "pages_read"; paths: string[] };

export interface Proposal {
  cause: Cause;
  evidence: CauseEvidence;
}

/** A cause is proposed only on evidence for it. `previous` is the iteration whose fix led to this one. */
export function proposeCause(
  { errors, execution, failure }: FailedStep,
  previous: FailedStep | undefined,
  trial: AlignedTrial,
): Proposal {
  const [error] = errors;
  if (error) return causeOfApiError(error, previous?.failure.quote === failure.quote, trial);
  const fault = execution.symptom()?.ownFault;
  if (fault) return { cause: "agent_error", evidence: { code: "own_fault", fault } };
  return { cause: "unattributed", evidence: { code: trial.history.length > 0 ? "no_api_error" : "no_log" } };
}

function causeOfApiError(error: ApiCall, cameAgain: boolean, trial: AlignedTrial): Proposal {
  const { pages, misleading } = trial.pagesBehind(error);
  const suspects = pages.filter(({ suspect }) => suspect);
  const [page] = suspects;
  if (!page) return { cause: "unattributed", evidence: { code: "no_page" } };
  const paths = suspects.map(({ path }) => path);

  if (hasDefect(page)) return { cause: "doc_gap", evidence: { code: "page_defect", page } };
  if (misleading) return { cause: "api_legibility", evidence: { code: "misleading_answer", paths } };
  const unread = suspects.find(({ state, informed }) => state !== "read" || !informed);
  if (unread) return { cause: "unattributed", evidence: { code: "page_unread", page: unread } };
  if (cameAgain) return { cause: "api_legibility", evidence: { code: "same_answer_again", paths } };
  return { cause: "agent_error", evidence: { code: "pages_read", paths } };
}
