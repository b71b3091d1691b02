import type { ScoreWarning, TrialWarning } from "../score/warnings.ts";
import { duration } from "../system/text/duration.ts";
import { count, grouped } from "../system/text/plural.ts";

/** A warning as `score` gives it, opening with the log that it is about. */
export function scoreWarningText(warning: ScoreWarning): string {
  switch (warning.code) {
    case "mixed_access":
      return `The sandbox was reached in different ways (${warning.ways.join(", ")}), and agents fetch differently over each.`;
    case "mixed_clocks":
      return "Only some trials were timed to a confirmed app. Compare the agents' own spans instead.";
    case "damaged_line":
    case "sampled":
    case "transcript":
      return trialWarningText(warning);
    default:
      return `${warning.subject}: ${trialWarningText(warning)}`;
  }
}

/** A warning without its log's name, unless it points to a line of a file. Trials that share one get the same text. */
export function trialWarningText(warning: TrialWarning): string {
  switch (warning.code) {
    case "damaged_line":
      return `${warning.subject}, line ${warning.line}: ${warning.problem}; it is not counted.`;
    case "more_damaged":
      return `${count(warning.events, "more damaged event")} not counted.`;
    case "sampled":
      return `${warning.subject}, line ${warning.line}: wrangler tail was sampling, so the counts are incomplete.`;
    case "more_pages":
      return "the export ends with a token for its next page, so the counts are incomplete.";
    case "files_unused":
      return "it holds several modes, so its trial's files fit no one row and are not used.";
    case "restarted":
      return `the log holds ${warning.starts} starts of the server, and the counts cover them all.`;
    case "unknown_mode":
      return `"${warning.mode}" is not a mode that pdesk knows. It has its own row, with no surfaces offered.`;
    case "docs_changed":
      return "the docs changed between starts, so the row mixes versions.";
    case "maybe_filtered":
      return "there is no start and no docs request; if the log was filtered, 0 fetches is not the true count.";
    case "environment_faults": {
      const kinds = warning.byReason.map(([reason, times]) => `${reason} ${times}`).join(", ");
      return `${count(warning.faults, "environment fault")} (${kinds}); the calls that met them are not counted as API errors.`;
    }
    case "unresolved_links":
      return `${count(warning.requests, "request")} followed a link that pdesk could not resolve; not counted as a fetch or dead end.`;
    case "unclear_requests":
      return `${count(warning.requests, "failed request")} may be either a dead end or an API error; set docs.openapi or api.paths to settle it.`;
    case "upstream_named":
      return "an API answer named the upstream's own address, and whatever the agent sent there is not in the log.";
    case "too_long_to_follow":
      return `over ${grouped(warning.limit)} requests are too many to follow, so there is no blame or timeline.`;
    case "transcript":
      return warning.text;
    case "contaminated":
      return "the attempt is contaminated, so it shows nothing about the docs.";
    case "different_times":
      return "no request in the log falls within the transcript's time, so they may be of different runs.";
    case "unplaced_errors":
      return `${count(warning.errors, "API error")} fit no call in the transcript, so there may be more iterations.`;
    case "several_prompts":
      return `a person sent ${warning.prompts} messages, so the agent may have had help.`;
    case "waited":
      return `the agent's span includes ${duration(warning.waitingMs)} of waiting for a person.`;
    case "acp_tokens":
      return "over ACP the tokens are what the adapter reported, and some adapters leave requests out.";
    case "clock_from_first_request":
      return "with no start time from a transcript, the clock runs from the agent's first request.";
    case "clock_stopped_unpassed":
      return "the clock was stopped on an app that has not passed every outcome.";
    case "clock_stopped_early":
      return "the clock was stopped before the transcript ends.";
    case "review_of_other_outcomes":
      return "the review marks outcomes that the trial no longer lists. Start `pdesk review` again to restore them.";
    case "review_of_other_failures":
      return `the review rules on ${count(warning.failures, "failure")} that the transcript does not hold. Is it the one that was reviewed?`;
  }
}
