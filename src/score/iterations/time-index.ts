import { type ApiCall, errorWord, type Fetch, type Moment } from "../history.ts";
import { countUpTo } from "./count-up-to.ts";
import type { Step } from "./step.ts";

/** An app that was started in the background goes on calling the API after its command has returned. */
const AFTERMATH_MS = 10_000;
/** Calls that were made together overlap in time. More than this many are not weighed. */
const MOST_AT_ONCE = 32;

/** Finds the place of the step that was running at a moment. Ask in the log's order. */
export function timeIndex(
  steps: readonly Step[],
  history: readonly Moment[],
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
  const lastRefusedIn = new Map<string, Step>();

  /** Where brackets overlap, what a step names and shows decides, and then which ends first. */
  const fit = (step: Step, moment: ApiCall | Fetch): number => {
    if (moment.kind === "fetch") return Number(step.names.includes(moment.path));
    const shows =
      moment.result === "error"
        ? step.errors.some(([word]) => word === errorWord(moment))
        : !step.attempt?.symptom;
    const signs = [
      step.names.includes(moment.operation),
      !step.attempt?.readsDocs,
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
      .filter(({ step }) => moment.kind === "fetch" || step.attempt);
    const [running] = near
      .filter(({ to }) => to >= at)
      .sort((a, b) => fit(b.step, moment) - fit(a.step, moment) || a.to - b.to);
    if (moment.kind === "fetch") return running?.index;
    const span =
      running ?? near.findLast(({ step, to }) => !step.attempt?.readsDocs && at - to < AFTERMATH_MS);
    if (span && moment.result === "error") lastRefusedIn.set(moment.operation, span.step);
    return span?.index;
  };
}

/** A time in whole seconds stands for any moment of that second. */
function slackOf(times: readonly (number | null)[]): number {
  return times.every((time) => time === null || time % 1000 === 0) ? 999 : 0;
}
