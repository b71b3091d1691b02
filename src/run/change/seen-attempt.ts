import { crashesIn } from "../../findings/crashes.ts";
import { scoreAttempt } from "../../findings/score-attempt.ts";
import type { Attempt, AttemptStatus } from "../../record/formats/attempt.ts";
import type { Evidence } from "../../score/evidence.ts";
import { judge } from "../../score/experiment/judge.ts";
import { type ApiCall, pageKey } from "../../score/history.ts";
import type { TrialScore } from "../../score/score-trial.ts";

/** The keys of the pages and files that an agent asked for or was sent. */
export type Reading = ReadonlySet<string> | "all";

/** What judging a change needs to know of an attempt. */
export interface SeenAttempt {
  row: Attempt;
  /** As a report would count it, after reviews and contamination. */
  status: AttemptStatus;
  score?: TrialScore;
  /** Undefined where it has no log that can be followed. */
  read?: Reading;
  calls: ApiCall[];
  /** The names that a program said do not exist. */
  missingNames: string[];
}

/** `folder` is the results folder that holds the row. */
export async function seeAttempt(folder: string, row: Attempt, arm: string): Promise<SeenAttempt> {
  const { trial, evidence } = await scoreAttempt({ attempt: row, arm, folder });
  const { status, score } = judge(row, arm, trial);
  if (!evidence) return { row, status, calls: [], missingNames: [] };
  return {
    ...{ row, status, score, read: readingOf(evidence) },
    calls: [...(evidence.history ?? []).filter((event) => event.kind === "api"), ...(evidence.strays ?? [])],
    missingNames: crashesIn(evidence).map(({ name }) => name),
  };
}

/** A page that was asked for in vain counts, since a change may add it or take it away. */
export function readingOf({ history }: Evidence): Reading | undefined {
  const fetches = history?.filter((event) => event.kind === "fetch");
  if (fetches?.some(({ pages }) => pages === "all")) return "all";
  return (
    fetches && new Set(fetches.flatMap(({ path, pages, quoted }) => [pageKey(path), pages, quoted].flat()))
  );
}

export function readsAny(read: Reading | undefined, paths: readonly string[]): boolean {
  return paths.some((path) => read === "all" || read?.has(pageKey(path)));
}
