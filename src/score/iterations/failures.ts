import type { Failure } from "../../record/formats/iteration.ts";
import { type ApiCall, describeError, errorWord } from "../history.ts";
import type { LogJoin, StepTraffic } from "./join.ts";
import type { AgentStep, Execution } from "./step.ts";

/** A call that draws this many kinds of error, and still goes on, is taken to be testing them all. */
const MANY_ERRORS = 3;

/** A failure, with what is needed to find its fix and its cause. */
export interface FailedStep {
  failure: Failure;
  execution: Execution;
  /** The API errors that the call did not get past, the likeliest cause first. */
  errors: ApiCall[];
  /** Nothing but an error answer shows it, and the agent may have been looking for that. */
  quiet: boolean;
  /** Why it cannot be an iteration, whatever came next. */
  excuse?: "environment_fault" | "provoked";
}

/** For each step, whether it went wrong: by its exit code, its output, or the sandbox's log. */
export function failedStepsOf(steps: readonly AgentStep[], { traffic }: LogJoin): (FailedStep | undefined)[] {
  const provoked = [...traffic].flatMap(([{ execution }, { calls }]) =>
    execution && !isLoud(execution) ? provokedAmong(calls) : [],
  );
  const tested = new Set(provoked.map(describeError));
  return steps.map((step) => step.execution && failedStepOf(step, step.execution, traffic.get(step), tested));
}

/** Whether the command itself failed, as opposed to printing an error answer of the API. */
function isLoud({ symptom, byHand }: Execution): boolean {
  return !byHand && symptom() !== undefined && symptom()?.kind !== "answer";
}

/** In a call that did not fail, the errors that it drew on purpose or got past by itself. */
function provokedAmong(calls: readonly ApiCall[]): ApiCall[] {
  const worked = new Set(calls.flatMap(({ result, operation }) => (result === "ok" ? operation : [])));
  const errors = calls.filter(({ result }) => result === "error");
  const passed = errors.filter(({ operation }) => worked.has(operation));
  return passed.length > 0 && new Set(errors.map(describeError)).size >= MANY_ERRORS ? errors : passed;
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

function failedStepOf(
  step: AgentStep,
  execution: Execution,
  traffic: StepTraffic | undefined,
  tested: ReadonlySet<string>,
): FailedStep | undefined {
  const { byHand, activity } = execution;
  const { calls = [], fetches = [] } = traffic ?? {};
  const metDeadEnd = activity === "run" && fetches.some(({ status }) => status === 404);
  const readsDocs =
    calls.length === 0 && (execution.readsDocs || metDeadEnd || (byHand && fetches.length > 0));
  const refused = calls.filter(({ result }) => result === "error");
  if (readsDocs) return undefined;
  const symptom = execution.symptom();
  if (!symptom && refused.length === 0) return undefined;

  const quiet = !isLoud(execution);
  const provoked = new Set(quiet ? provokedAmong(calls) : []);
  const errors = quiet
    ? refused.filter((call) => !provoked.has(call))
    : behindFailure(calls, symptom?.quote ?? "", tested);
  const error = errors[0] ?? (quiet ? refused[0] : undefined);
  const echo = error && step.errors.find(([word]) => word === errorWord(error))?.[1];
  const words = [error && describeError(error), quiet ? (echo ?? symptom?.quote) : symptom?.quote];
  const shownBy = symptom?.kind === "exit_code" ? "exit_code" : error && quiet ? "log" : "output";
  const failure: Failure = {
    ...{
      id: step.id,
      place: step.place,
      at: error?.at ?? step.endedAt,
      activity,
      command: execution.command(),
    },
    quote: words.filter(Boolean).join(": "),
    shownBy,
  };
  const failed = { failure, execution, errors, quiet };
  if (errors.length > 0) return failed;
  if (calls.some(({ result }) => result === "fault")) return { ...failed, excuse: "environment_fault" };
  return provoked.size > 0 ? { ...failed, excuse: "provoked" } : failed;
}
