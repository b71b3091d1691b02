import type { ScoreRow } from "../record/formats/score.ts";
import { duration } from "../system/text/duration.ts";
import { count } from "../system/text/plural.ts";
import type { Evidence } from "./gather.ts";
import { isFromAnotherTime } from "./wall-time.ts";

const NOTICEABLE_WAIT_MS = 5000;

/** What a reader must know of a row's transcript and review before trusting it. */
export function runCaveats(evidence: Evidence, row: ScoreRow, unplacedErrors: number): string[] {
  const { transcript, review } = evidence;
  const [prompts, waitingMs] = [transcript?.prompts ?? 0, transcript?.waitingMs ?? 0];
  const { time, completion } = row;
  const known = new Set([...row.iterationList, ...row.uncountedFailures].map(({ id }) => id));
  const orphans = Object.entries(review?.causes ?? {}).filter(
    ([id, { ruling }]) => ruling !== null && !known.has(id),
  );
  const stopped = typeof time?.confirmedMs === "number";
  const notes = [
    isFromAnotherTime(evidence) &&
      "no request in the log falls within the transcript's time, so they may be of different runs.",
    row.iterations !== null &&
      unplacedErrors > 0 &&
      `${count(unplacedErrors, "API error")} fit no call in the transcript, so there may be more iterations.`,
    prompts > 1 && `a person sent ${prompts} messages, so the agent may have had help.`,
    waitingMs >= NOTICEABLE_WAIT_MS &&
      `the agent's span includes ${duration(waitingMs)} of waiting for a person.`,
    transcript?.files.every(({ format }) => format === "acp") &&
      row.tokens &&
      "over ACP the tokens are what the adapter reported, and some adapters leave requests out.",
    stopped &&
      typeof transcript?.startedAt !== "number" &&
      "with no start time from a transcript, the clock runs from the agent's first request.",
    stopped &&
      (completion === null || completion.passed < completion.of) &&
      "the clock was stopped on an app that has not passed every outcome.",
    stopped &&
      (review?.clockStoppedAt ?? 0) < (transcript?.endedAt ?? 0) &&
      "the clock was stopped before the transcript ends.",
    completion === null &&
      Object.values(review?.outcomes ?? {}).some(({ status }) => status) &&
      "the review marks outcomes that the trial no longer lists. Start `pdesk review` again to restore them.",
    orphans.length > 0 &&
      `the review rules on ${count(orphans.length, "failure")} that the transcript does not hold. Is it the one that was reviewed?`,
  ];
  return notes.filter((note) => typeof note === "string");
}
