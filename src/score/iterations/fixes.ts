import type { Moment } from "../history.ts";
import { countUpTo } from "./count-up-to.ts";
import { type Setback, setbacksOf } from "./failures.ts";
import type { Join } from "./join.ts";
import type { Step } from "./step.ts";

const ANY_CALL = "any API call";

/** Why a failure is no iteration. */
export type UncountedReason =
  | NonNullable<Setback["excuse"]>
  | "not_revisited"
  | "unchanged_retry"
  | "never_mended"
  | "error_test"
  | "ruled_out";

/** A setback with the place of the step that answered it, or the reason why it is no iteration. */
export type JudgedSetback = Setback & { index: number } & ({ fix: number } | { reason: UncountedReason });

/** Decides for each failure whether the agent went back to fix it. The rule is in docs/iterations.md. */
export function judgeFailures(
  steps: readonly Step[],
  join: Join,
  history: readonly Moment[],
): JudgedSetback[] {
  const setbacks = setbacksOf(steps, join);
  const tries = triesByTarget(steps, join);
  const where = (test: (step: Step) => boolean): number[] =>
    steps.flatMap((step, index) => (test(step) ? index : []));
  const changes = where((step) => step.changes);
  const actions = where((step) => step.edits || (step.attempt !== undefined && !step.attempt.readsDocs));
  const firstSuccess = new Map<string, number>();
  for (const moment of history) {
    if (moment.kind === "api" && moment.result === "ok")
      firstSuccess.getOrInsert(moment.operation, moment.index);
  }
  const lastClean = new Map(
    Array.from(tries, ([target, places]) => [
      target,
      places.findLast((place) => !failsAt(setbacks[place], target)) ?? -1,
    ]),
  );

  /** What a second try must reach. A wrong address is mended by calling another. */
  const targetsOf = ({ attempt, errors, quiet }: Setback, step: Step | undefined): string[] => {
    const alone = attempt.byHand || (step && join.traffic.get(step)?.calls.length) === errors.length;
    const operations = errors.map(({ operation, status }) =>
      status === 404 && !firstSuccess.has(operation) && alone ? ANY_CALL : `api ${operation}`,
    );
    return quiet && join.timed && errors.length > 0 ? operations : [...operations, ...attempt.targets];
  };

  const verdict = (setback: Setback, index: number): { fix: number } | { reason: UncountedReason } => {
    if (setback.excuse) return { reason: setback.excuse };
    const targets = targetsOf(setback, steps[index]);
    const retry = Math.min(...targets.map((target) => after(tries.get(target) ?? [], index)));
    const next = after(actions, index);
    const again = steps[retry]?.attempt;
    if (!again) {
      return !setback.quiet && steps[next]?.edits ? { fix: next } : { reason: "not_revisited" };
    }
    const prepared = after(changes, index) <= retry;
    const reworded = again.fingerprint !== setback.attempt.fingerprint;
    if (!prepared && !reworded) return { reason: "unchanged_retry" };
    if (!setback.quiet) return { fix: retry };

    const mended = targets.some((target) => (lastClean.get(target) ?? -1) > index);
    const struggled =
      setback.attempt.activity !== "test" &&
      setback.errors.some(({ operation }) => !firstSuccess.has(operation));
    if (!mended && !struggled && (retry !== next || !reworded)) return { reason: "never_mended" };
    const knewBetter = setback.errors.every(
      ({ operation, index }) => (firstSuccess.get(operation) ?? index) < index,
    );
    const onPurpose =
      setback.errors.length > 0
        ? knewBetter && setback.attempt.byHand && !again.byHand
        : /hook/i.test(setback.attempt.targets.join()) && !prepared;
    return onPurpose ? { reason: "error_test" } : { fix: retry };
  };

  return setbacks.flatMap((setback, index) =>
    setback ? { ...setback, index, ...verdict(setback, index) } : [],
  );
}

/** For each command, address and operation, the places of the steps that tried it. */
function triesByTarget(steps: readonly Step[], join: Join): Map<string, number[]> {
  const tries = new Map<string, number[]>();
  for (const [index, step] of steps.entries()) {
    if (!step.attempt) continue;
    const called = join.traffic.get(step)?.calls.map(({ operation }) => operation) ?? [];
    const named = join.timed || step.attempt.readsDocs ? [] : step.names;
    const operations = [...called, ...named].flatMap((operation) => [`api ${operation}`, ANY_CALL]);
    for (const target of new Set([...step.attempt.targets, ...operations]))
      tries.getOrInsert(target, []).push(index);
  }
  return tries;
}

function failsAt(setback: Setback | undefined, target: string): boolean {
  if (!setback) return false;
  return !target.startsWith("api ") || setback.errors.some(({ operation }) => target === `api ${operation}`);
}

function after(places: readonly number[], index: number): number {
  return places[countUpTo(places, (place) => place <= index)] ?? Number.POSITIVE_INFINITY;
}
