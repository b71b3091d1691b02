import type { Failure } from "../../record/formats/iteration.ts";
import { type ApiCall, describeError, errorWord } from "../history.ts";
import type { Join, Traffic } from "./join.ts";
import type { Attempt, Step } from "./step.ts";

/** A call that draws this many kinds of error, and goes on, is a tour of them. */
const TOUR = 3;

/** A failure, with what is needed to find its fix and its cause. */
export interface Setback {
  failure: Failure;
  attempt: Attempt;
  /** The API errors that the call did not get past, the likeliest cause first. */
  errors: ApiCall[];
  /** Nothing but an error answer shows it, and the agent may have been looking for that. */
  quiet: boolean;
  /** Why it cannot be an iteration, whatever came next. */
  excuse?: "environment_fault" | "provoked";
}

/** For each step, whether it went wrong: by its exit code, its output, or the sandbox's log. */
export function setbacksOf(steps: readonly Step[], { traffic }: Join): (Setback | undefined)[] {
  const provoked = [...traffic].flatMap(([{ attempt }, { calls }]) =>
    attempt && !isLoud(attempt) ? provokedAmong(calls) : [],
  );
  const tested = new Set(provoked.map(describeError));
  return steps.map((step) => step.attempt && setbackOf(step, step.attempt, traffic.get(step), tested));
}

function isLoud({ symptom, byHand }: Attempt): boolean {
  return symptom !== undefined && symptom.kind !== "answer" && !byHand;
}

/** In a call that did not fail, the errors that it drew on purpose or got past by itself. */
function provokedAmong(calls: readonly ApiCall[]): ApiCall[] {
  const worked = new Set(calls.flatMap(({ result, operation }) => (result === "ok" ? operation : [])));
  const errors = calls.filter(({ result }) => result === "error");
  const passed = errors.filter(({ operation }) => worked.has(operation));
  return passed.length > 0 && new Set(errors.map(describeError)).size >= TOUR ? errors : passed;
}

/** A failing test also draws the errors that it is meant to, and those are the `tested` ones. */
function behindFailure(calls: readonly ApiCall[], quote: string, tested: ReadonlySet<string>): ApiCall[] {
  const last = new Map(calls.map((call) => [call.operation, call]));
  const standing = calls.filter(
    ({ result, operation }) => result === "error" && last.get(operation)?.result === "error",
  );
  const named = standing.filter((call) => quote.includes(errorWord(call)));
  return (named.length > 0 ? named : standing.filter((call) => !tested.has(describeError(call)))).reverse();
}

function setbackOf(
  step: Step,
  attempt: Attempt,
  traffic: Traffic | undefined,
  tested: ReadonlySet<string>,
): Setback | undefined {
  const { symptom, byHand, command, activity } = attempt;
  const { calls = [], fetches = [] } = traffic ?? {};
  const metDeadEnd = activity === "run" && fetches.some(({ status }) => status === 404);
  const readsDocs = calls.length === 0 && (attempt.readsDocs || metDeadEnd || (byHand && fetches.length > 0));
  const refused = calls.filter(({ result }) => result === "error");
  if (readsDocs || (!symptom && refused.length === 0)) return undefined;

  const quiet = !isLoud(attempt);
  const provoked = new Set(quiet ? provokedAmong(calls) : []);
  const errors = quiet
    ? refused.filter((call) => !provoked.has(call))
    : behindFailure(calls, symptom?.quote ?? "", tested);
  const error = errors[0] ?? (quiet ? refused[0] : undefined);
  const echo = error && step.errors.find(([word]) => word === errorWord(error))?.[1];
  const words = [error && describeError(error), quiet ? (echo ?? symptom?.quote) : symptom?.quote];
  const shownBy = symptom?.kind === "exit_code" ? "exit_code" : error && quiet ? "log" : "output";
  const failure: Failure = {
    ...{ id: step.id, place: step.place, at: error?.at ?? step.endedAt, activity, command },
    quote: words.filter(Boolean).join(": "),
    shownBy,
  };
  const setback = { failure, attempt, errors, quiet };
  if (errors.length > 0) return setback;
  if (calls.some(({ result }) => result === "fault")) return { ...setback, excuse: "environment_fault" };
  return provoked.size > 0 ? { ...setback, excuse: "provoked" } : setback;
}
