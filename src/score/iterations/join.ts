import { type ApiCall, errorWord, type Fetch, type HistoryEvent } from "../history.ts";
import { countUpTo } from "./count-up-to.ts";
import type { AgentStep } from "./step.ts";

/** An app that was started in the background goes on calling the API after its command has returned. */
const AFTERMATH_MS = 10_000;
/** Calls that were made together overlap in time. More than this many are not weighed. */
const MOST_AT_ONCE = 32;

/** What the sandbox saw while one step ran. */
export interface StepTraffic {
  calls: ApiCall[];
  fetches: Fetch[];
}

export interface LogJoin {
  /** By step. */
  traffic: Map<AgentStep, StepTraffic>;
  /** The place among the steps of the one that a moment belongs to. */
  stepOf: Map<HistoryEvent, number>;
  /** Whether successes were placed too. Without times, only errors can be, by what the output shows. */
  timed: boolean;
  /** API errors that fit no step. */
  unplaced: number;
}

/** Finds the tool call that made each request of the log: by time, or without times by the error that its output shows. */
export function joinLog(steps: readonly AgentStep[], history: readonly HistoryEvent[]): LogJoin {
  const join: LogJoin = { traffic: new Map(), stepOf: new Map(), timed: false, unplaced: 0 };
  const byTime = timeIndex(steps, history);
  const byText = textIndex(steps, history);
  let reached = 0;

  for (const moment of history) {
    if (moment.kind === "delivery") continue;
    const failed = moment.kind === "api" && moment.result === "error";
    const timed = byTime(moment);
    const index = timed ?? (failed && !join.timed ? byText(moment, reached) : undefined);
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

/** Finds the place of the step that shows an API error. Both come in the same order, so a repeated error is sought in a later step first. */
function textIndex(
  steps: readonly AgentStep[],
  history: readonly HistoryEvent[],
): (call: ApiCall, reached: number) => number | undefined {
  const showing = Map.groupBy(
    steps.flatMap((step, index) => (step.execution ? step.errors.map(([word]) => ({ word, index })) : [])),
    ({ word }) => word,
  );
  const operations = new Set(history.flatMap((moment) => (moment.kind === "api" ? moment.operation : [])));
  const latest = new Map<string, number>();
  return (call, reached) => {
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
}

/** Finds the place of the step that was running at a moment. Ask in the log's order. */
function timeIndex(
  steps: readonly AgentStep[],
  history: readonly HistoryEvent[],
): (moment: ApiCall | Fetch) => number | undefined {
  const stepSlack = slackOf(steps.map(({ endedAt }) => endedAt));
  const logSlack = slackOf(history.map(({ at }) => at));
  const spans = steps
    .flatMap((step, index) => {
      const from = step.startedAt ?? steps[index - 1]?.endedAt ?? null;
      const to = step.endedAt ?? steps[index + 1]?.startedAt ?? null;
      return step.reachesOut && from !== null && to !== null
        ? [{ step, index, from: from - logSlack, to: to + stepSlack }]
        : [];
    })
    .sort((a, b) => a.from - b.from);
  const lastRefusedIn = new Map<string, AgentStep>();

  /** Where brackets overlap, what a step names and shows decides, and then which ends first. */
  const fit = (step: AgentStep, moment: ApiCall | Fetch): number => {
    if (moment.kind === "fetch") return Number(step.names.includes(moment.path));
    const shows =
      moment.result === "error"
        ? step.errors.some(([word]) => word === errorWord(moment))
        : !step.execution?.symptom();
    const signs = [
      step.names.includes(moment.operation),
      !step.execution?.readsDocs,
      shows,
      lastRefusedIn.get(moment.operation) !== step,
    ];
    return signs.reduce((score, sign) => 2 * score + Number(sign), 0);
  };

  return (moment) => {
    const { at } = moment;
    if (at === null) return undefined;
    const begun = countUpTo(spans, ({ from }) => from <= at);
    const near = spans
      .slice(Math.max(0, begun - MOST_AT_ONCE), begun)
      .filter(({ step }) => moment.kind === "fetch" || step.execution);
    const [running] = near
      .filter(({ to }) => to >= at)
      .sort((a, b) => fit(b.step, moment) - fit(a.step, moment) || a.to - b.to);
    if (moment.kind === "fetch") return running?.index;
    const span =
      running ?? near.findLast(({ step, to }) => !step.execution?.readsDocs && at - to < AFTERMATH_MS);
    if (span && moment.result === "error") lastRefusedIn.set(moment.operation, span.step);
    return span?.index;
  };
}

/** A time in whole seconds stands for any moment of that second. */
function slackOf(times: readonly (number | null)[]): number {
  return times.every((time) => time === null || time % 1000 === 0) ? 999 : 0;
}
