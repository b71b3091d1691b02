import type { HistoryEvent } from "../history.ts";
import { countUpTo } from "./count-up-to.ts";
import { type FailedStep, failedStepsOf } from "./failures.ts";
import type { LogJoin } from "./join.ts";
import type { AgentStep } from "./step.ts";

const ANY_CALL = "any API call";

/** Why a failure is no iteration. */
export type UncountedReason =
  | NonNullable<FailedStep["excuse"]>
  | "not_revisited"
  | "unchanged_retry"
  | "never_mended"
  | "error_test"
  | "ruled_out";

/** The place of the step that answered a failure, or the reason why the failure is no iteration. */
type FollowUp = { fix: number } | { reason: UncountedReason };

/** `index` is the place of the step that failed. */
export type JudgedStep = FailedStep & { index: number } & FollowUp;

/** What the whole transcript and log say, indexed once. A place is an index into `steps`. */
interface Lookups {
  steps: readonly AgentStep[];
  join: LogJoin;
  /** The places that tried each target, and the last at which it did not fail. */
  tries: Map<string, number[]>;
  lastClean: Map<string, number>;
  /** The places that changed anything. */
  changes: number[];
  /** The places that edited the app, or ran anything but a fetch of the docs. */
  actions: number[];
  /** For each operation, where in the log it first worked. */
  firstSuccess: Map<string, number>;
}

/** Decides for each failure whether the agent went back to fix it. The rule is in docs/reference/iterations.md. */
export function judgeFailures(
  steps: readonly AgentStep[],
  join: LogJoin,
  history: readonly HistoryEvent[],
): JudgedStep[] {
  const failedSteps = failedStepsOf(steps, join);
  const tries = triesByTarget(steps, join);
  const where = (test: (step: AgentStep) => boolean): number[] =>
    steps.flatMap((step, index) => (test(step) ? index : []));
  const firstSuccess = new Map<string, number>();
  for (const moment of history) {
    if (moment.kind === "api" && moment.result === "ok")
      firstSuccess.getOrInsert(moment.operation, moment.index);
  }
  const lastClean = new Map(
    Array.from(tries, ([target, places]) => [
      target,
      places.findLast((place) => !failsAt(failedSteps[place], target)) ?? -1,
    ]),
  );
  const changes = where((step) => step.changes);
  const actions = where((step) => step.edits || (step.execution !== undefined && !step.execution.readsDocs));
  const lookups = { steps, join, tries, lastClean, changes, actions, firstSuccess };
  return failedSteps.flatMap((failed, index) =>
    failed ? { ...failed, index, ...followUpOf(failed, index, lookups) } : [],
  );
}

function followUpOf(failed: FailedStep, index: number, lookups: Lookups): FollowUp {
  const { steps, tries, lastClean, changes, actions, firstSuccess } = lookups;
  const { execution, errors, quiet, excuse } = failed;
  if (excuse) return { reason: excuse };
  const targets = targetsOf(failed, index, lookups);
  const retry = Math.min(...targets.map((target) => after(tries.get(target) ?? [], index)));
  const next = after(actions, index);
  const again = steps[retry]?.execution;
  if (!again) return !quiet && steps[next]?.edits ? { fix: next } : { reason: "not_revisited" };
  const prepared = after(changes, index) <= retry;
  const reworded = again.fingerprint !== execution.fingerprint;
  if (!prepared && !reworded) return { reason: "unchanged_retry" };
  if (!quiet) return { fix: retry };

  // Only an error answer shows this failure, so the agent may have been testing that error.
  const mended = targets.some((target) => (lastClean.get(target) ?? -1) > index);
  const struggled =
    execution.activity !== "test" && errors.some(({ operation }) => !firstSuccess.has(operation));
  if (!mended && !struggled && (retry !== next || !reworded)) return { reason: "never_mended" };
  const workedBefore = errors.every(({ operation, index }) => (firstSuccess.get(operation) ?? index) < index);
  const onPurpose =
    errors.length > 0
      ? workedBefore && execution.byHand && !again.byHand
      : /hook/i.test(execution.targets.join()) && !prepared;
  return onPurpose ? { reason: "error_test" } : { fix: retry };
}

/** What a second try must reach. A wrong address is mended by calling another. */
function targetsOf(
  { execution, errors, quiet }: FailedStep,
  index: number,
  { steps, join, firstSuccess }: Lookups,
): string[] {
  const step = steps[index];
  const alone = execution.byHand || (step && join.traffic.get(step)?.calls.length) === errors.length;
  const operations = errors.map(({ operation, status }) =>
    status === 404 && !firstSuccess.has(operation) && alone ? ANY_CALL : `api ${operation}`,
  );
  return quiet && join.timed && errors.length > 0 ? operations : [...operations, ...execution.targets];
}

/** For each command, address and operation, the places of the steps that tried it. */
function triesByTarget(steps: readonly AgentStep[], join: LogJoin): Map<string, number[]> {
  const tries = new Map<string, number[]>();
  for (const [index, step] of steps.entries()) {
    if (!step.execution) continue;
    const called = join.traffic.get(step)?.calls.map(({ operation }) => operation) ?? [];
    const named = join.timed || step.execution.readsDocs ? [] : step.names;
    const operations = [...called, ...named].flatMap((operation) => [`api ${operation}`, ANY_CALL]);
    for (const target of new Set([...step.execution.targets, ...operations]))
      tries.getOrInsert(target, []).push(index);
  }
  return tries;
}

function failsAt(failed: FailedStep | undefined, target: string): boolean {
  if (!failed) return false;
  return !target.startsWith("api ") || failed.errors.some(({ operation }) => target === `api ${operation}`);
}

function after(places: readonly number[], index: number): number {
  return places[countUpTo(places, (place) => place <= index)] ?? Number.POSITIVE_INFINITY;
}
