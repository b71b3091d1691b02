import type { Coverage } from "../record/formats/coverage.ts";
import type { Evidence } from "./evidence.ts";
import type { ApiCall, Moment } from "./history.ts";
import { countUpTo } from "./iterations/count-up-to.ts";
import { type Join, joinLog } from "./iterations/join.ts";
import type { Step } from "./iterations/step.ts";
import { type Point, readingOf } from "./reading.ts";
import { carriersOfError, type Served, type Suspect, suspectsAmong } from "./suspects.ts";

/** A trial's log and transcript, lined up with each other. */
export interface AlignedTrial extends Served {
  history: readonly Moment[];
  steps: readonly Step[];
  /** The run's tokens up to each step. */
  spent: readonly (number | null)[];
  join: Join;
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
  const pointOf = (moment: Moment): Point => ({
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
