import type { Coverage } from "../record/formats/coverage.ts";
import type { Evidence } from "./evidence.ts";
import type { ApiCall, HistoryEvent } from "./history.ts";
import { countUpTo } from "./iterations/count-up-to.ts";
import { joinLog, type LogJoin } from "./iterations/join.ts";
import type { AgentStep } from "./iterations/step.ts";
import { type FailurePoint, readingOf } from "./reading.ts";
import { carriersOfError, type ServedDocs, type Suspect, suspectsAmong } from "./suspects.ts";

/** A trial's log and transcript, lined up with each other. */
export interface AlignedTrial extends ServedDocs {
  history: readonly HistoryEvent[];
  steps: readonly AgentStep[];
  /** The run's tokens up to each step. */
  spent: readonly (number | null)[];
  join: LogJoin;
  coverage: Coverage | undefined;

  /** The pages that carry an API error, as they stood when it came. */
  pagesBehind(call: ApiCall): { pages: Suspect[]; misleading: boolean };
}

export function alignTrial({ history: followed, transcript, log, coverage }: Evidence): AlignedTrial {
  const history = followed ?? [];
  const steps = transcript?.calls.map(({ kept }) => kept) ?? [];
  const spent = transcript?.calls.map((call) => call.spent) ?? [];
  const offered = log.docs?.surfaces.offered ?? null;
  const join = joinLog(steps, history);
  const records = new Map(coverage?.pages?.map((page) => [page.path, page]));
  const served = { reading: readingOf(history, log, steps, join), offered, records };
  const stepAt = (at: number | null): number =>
    join.timed && at !== null
      ? countUpTo(steps, ({ startedAt }) => (startedAt ?? at) <= at) - 1
      : Number.POSITIVE_INFINITY;
  const pointOf = (moment: HistoryEvent): FailurePoint => ({
    moment: moment.index,
    step: join.stepOf.get(moment) ?? stepAt(moment.at),
  });
  return {
    ...{ history, steps, spent, join, coverage, ...served },
    pagesBehind(call) {
      const { pages, misleading } = carriersOfError(coverage, call);
      return { pages: suspectsAmong(pages, pointOf(call), served), misleading };
    },
  };
}
