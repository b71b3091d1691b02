import { failureSeen } from "../findings/declared.ts";
import { ADVICE, type Remedy, remedyFor } from "../findings/remedy.ts";
import type { BlamedPage, FailureBlame } from "../record/formats/blame.ts";
import type { Defect, FailureSeen, FetchEvidence } from "../record/formats/trial-evidence.ts";
import type { BlamedFailure, Excuse } from "../score/blamed.ts";
import { describeError } from "../score/history.ts";
import type { CauseEvidence } from "../score/iterations/causes.ts";
import type { UncountedReason } from "../score/iterations/fixes.ts";
import { tokensWithin } from "../score/iterations/iterations.ts";
import type { OwnFault } from "../score/iterations/output-signs.ts";
import type { Suspect } from "../score/suspects.ts";

export const UNCOUNTED_REASONS: Record<UncountedReason, string> = {
  environment_fault: "the environment was at fault",
  provoked: "the call was testing that error, or got past it by itself",
  not_revisited: "the agent did not go back to it",
  unchanged_retry: "it was tried again with nothing changed",
  never_mended: "the same error stayed to the end, as in a test of that error",
  error_test: "it looks like a test of the error",
  ruled_out: "the reviewer ruled it out",
};

const OWN_FAULTS: Record<OwnFault, string> = {
  syntax: "a syntax error in its own code",
  undefined_name: "a name that its own code never defined",
  port_in_use: "a port that was already in use",
  no_program: "a program that is not installed",
  no_file: "a file or script of its own that is missing",
};

/** A failure as `--json` gives it. */
export function wordedFailure(failure: BlamedFailure): FailureBlame {
  const { what, outcome, iterations, readJustBefore, excused } = failure;
  const error = what.code === "api_error" ? what : undefined;
  return {
    kind: what.code,
    title: failureTitle(failureSeen(failure)),
    outcome,
    operation: error?.call.operation ?? null,
    count: error?.times ?? 1,
    at: error?.call.at ?? null,
    quote: quoteOf(failure),
    iterations,
    recoveryTokens: tokensWithin(failure.recoveries),
    pages: failure.pages.map(wordedPage),
    readJustBefore,
    excused: excused && excuseText(excused),
  };
}

export function causeEvidenceText(evidence: CauseEvidence): string {
  switch (evidence.code) {
    case "own_fault":
      return `The output shows ${OWN_FAULTS[evidence.fault]}.`;
    case "no_api_error":
      return "No API error came with it, so nothing ties it to a page.";
    case "no_log":
      return "There is no log to tie it to a page.";
    case "no_page":
      return "No page is known to carry this error.";
    case "page_defect":
      return `${evidence.page.path} carries it. ${defectsText(evidence.page.defects)}`;
    case "page_unread":
      return `${evidence.page.path} carries it. ${fetchEvidenceText(evidence.page.evidence)}`;
    case "misleading_answer":
      return `${evidence.paths.join(" and ")} explains it, and the scenario marks this answer as misleading.`;
    case "same_answer_again":
      return `The agent had read ${evidence.paths.join(" and ")}, acted on this answer once, and got it again.`;
    case "pages_read":
      return `The model had been shown what ${evidence.paths.join(" and ")} says. Check that the page is right.`;
  }
}

export function failureTitle(failure: FailureSeen): string {
  if (failure.code === "api_error") return describeError(failure);
  return `Outcome ${failure.id} ${failure.failed ? "failed" : "was not seen to pass"}: ${failure.title}`;
}

function quoteOf({ what, quote }: BlamedFailure): string {
  return (
    quote ??
    (what.code === "api_error" ? describeError(what.call) : `Judged a failure by ${what.judged.judge}.`)
  );
}

function wordedPage(page: Suspect): BlamedPage {
  const { path, source, state, evidence, defects, suspect } = page;
  const remedy = remedyFor(page);
  const todo = { advice: ADVICE[remedy.code], remedy: remedyText(remedy) };
  return {
    path,
    source,
    state,
    detail: fetchEvidenceText(evidence),
    lacks: defects.flatMap((defect) => (defect.code === "lacks_fact" ? defect.fact.text : [])),
    suspect,
    ...(defects.length > 0 ? { defect: defectsText(defects), ...todo } : { ...todo, defect: null }),
  };
}

function excuseText(excuse: Excuse): string {
  switch (excuse.code) {
    case "agents_error":
      return "the reviewer found it the agent's error";
    case "app_did_not_start":
      return "the app did not start, which no one page explains";
    case "no_change":
      return "the agent changed nothing";
    case "harmless":
      return "the operation worked too, and the error cost no iteration";
    case "contaminated":
      return "the attempt is contaminated";
    case "no_docs":
      return "this arm serves no docs";
    case "pages_withheld":
      return `this arm withholds ${excuse.pages.join(", ")}`;
  }
}

export function fetchEvidenceText(evidence: FetchEvidence): string {
  const instead = "openApi" in evidence && evidence.openApi ? ` It had read ${evidence.openApi}.` : "";
  switch (evidence.code) {
    case "facts_seen":
      return "The transcript shows its facts reaching the model.";
    case "seen":
      return "The transcript shows it reaching the model.";
    case "sent":
      return "It was sent whole. No transcript shows what the model saw of it.";
    case "saved":
      return "It was saved to a file. Nothing shows what the model saw of it.";
    case "part_seen":
      return "It was sent whole, but the model was shown only part of it.";
    case "fact_unseen":
      return `It was sent whole, but "${evidence.fact}" never reached the model.`;
    case "excerpt":
      return "The agent saw only an excerpt, in a search result.";
    case "dead_end": {
      const later = evidence.fetchedLater ? " It fetched the page after the failure." : "";
      return `The agent asked for ${evidence.path} as ${evidence.format}, which was off.${later}${instead}`;
    }
    case "fetched_after":
      return `The agent first fetched it after the failure.${instead}`;
    case "never_fetched":
      return `The log holds no fetch of it${evidence.logIncomplete ? ", but the log is incomplete" : ""}.${instead}`;
  }
}

function defectsText(defects: readonly Defect[]): string {
  return defects.map(defectText).join(" ");
}

export function defectText(defect: Defect): string {
  switch (defect.code) {
    case "lacks_fact": {
      const { text, instead } = defect.fact;
      return `As served, it lacks "${text}"${instead ? `, and says "${instead}"` : ""}.`;
    }
    case "not_in_llms_txt":
      return "No link leads to it from llms.txt.";
    case "not_linked_from_home":
      return "No HTML link leads to it from the home page.";
  }
}

export function remedyText(remedy: Remedy): string {
  switch (remedy.code) {
    case "correct_fact":
      return `Correct "${remedy.instead}" to "${remedy.fact}", or add that if both are right.`;
    case "add_fact":
      return remedy.onlyIn.length > 0
        ? `Add "${remedy.fact}" to a surface that is on. It is only in ${remedy.onlyIn.join(", ")}.`
        : `Add "${remedy.fact}", which it lacks.`;
    case "not_in_llms_txt":
      return "List it in llms.txt.";
    case "not_linked_from_home":
      return "Put it in the navigation, and link to it from the pages that need it.";
    case "never_fetched":
      return "Say on the pages that the agent did read that this one is needed.";
    case "fetched_after":
      return "Link to it from where the agent starts, so that it is read first.";
    case "dead_end":
      return "Serve it in the form that the agent asked for.";
    case "cut_short":
      return "Put what is needed first, and split the page if it is long.";
    case "read":
      return "Check it against what the API does, and say it plainly, with an example.";
  }
}
