import { type ApiCall, errorWord, type Fetch, type Moment } from "../history.ts";
import type { Step } from "./step.ts";
import { timeIndex } from "./time-index.ts";

/** What the sandbox saw while one step ran. */
export interface Traffic {
  calls: ApiCall[];
  fetches: Fetch[];
}

export interface Join {
  /** By step. */
  traffic: Map<Step, Traffic>;
  /** The place among the steps of the one that a moment belongs to. */
  stepOf: Map<Moment, number>;
  /** Whether successes were placed too. Without times, only errors can be, by what the output shows. */
  timed: boolean;
  /** API errors that fit no step. */
  unplaced: number;
}

export function joinLog(steps: readonly Step[], history: readonly Moment[]): Join {
  const join: Join = { traffic: new Map(), stepOf: new Map(), timed: false, unplaced: 0 };
  const byTime = timeIndex(steps, history);
  const showing = Map.groupBy(
    steps.flatMap((step, index) => (step.attempt ? step.errors.map(([word]) => ({ word, index })) : [])),
    ({ word }) => word,
  );
  const operations = new Set(history.flatMap((moment) => (moment.kind === "api" ? moment.operation : [])));
  const latest = new Map<string, number>();
  let reached = 0;

  /** Errors and steps come in the same order, and an error seen again is sought in a later step first. */
  const byText = (call: ApiCall): number | undefined => {
    const key = `${call.operation} ${errorWord(call)}`;
    const fits = ({ index }: { index: number }): boolean => {
      const named = steps[index]?.names.filter((name) => operations.has(name)) ?? [];
      return named.length === 0 || named.includes(call.operation);
    };
    const from = Math.max(reached, (latest.get(key) ?? -1) + 1);
    const index = showing.get(errorWord(call))?.find((each) => each.index >= from && fits(each))?.index;
    if (index !== undefined) latest.set(key, index);
    return latest.get(key);
  };

  for (const moment of history) {
    if (moment.kind === "delivery") continue;
    const failed = moment.kind === "api" && moment.result === "error";
    const timed = byTime(moment);
    const index = timed ?? (failed && !join.timed ? byText(moment) : undefined);
    const step = steps[index ?? -1];
    if (index === undefined || !step) {
      if (failed) join.unplaced++;
      continue;
    }
    join.timed ||= timed !== undefined;
    reached = Math.max(reached, index);
    join.stepOf.set(moment, index);
    const traffic = join.traffic.getOrInsertComputed(step, () => ({ calls: [], fetches: [] }));
    if (moment.kind === "api") traffic.calls.push(moment);
    else traffic.fetches.push(moment);
  }
  return join;
}
