import type { Iteration, NotedFailure } from "../../record/formats/iteration.ts";
import type { Review } from "../../record/formats/review.ts";
import type { ErrorsByCause } from "../../record/formats/score.ts";
import type { AlignedTrial } from "../aligned-trial.ts";
import type { ApiCall } from "../history.ts";
import { type Proposal, proposeCause } from "./causes.ts";
import { countUpTo } from "./count-up-to.ts";
import type { FailedStep } from "./failures.ts";
import { judgeFailures, type UncountedReason } from "./fixes.ts";

/** A stretch of a transcript, as the tokens that had been spent at its start and at its end. */
export type Span = [from: number, to: number];

export type CountedFailure = Omit<Iteration, "proposal"> & { proposal: Proposal };
export type ExcusedFailure = NotedFailure & { reason: UncountedReason };

export interface CountedIteration {
  iteration: CountedFailure;
  errors: ApiCall[];
  recovery: Span | null;
}

export interface Iterations {
  counted: CountedIteration[];
  uncounted: ExcusedFailure[];
  /** Whether a reviewer changed the count. */
  overruled: boolean;
}

/** The run's failures with their causes. A reviewer's ruling wins over the rule, either way. */
export function iterationsOf(trial: AlignedTrial, rulings: Review["causes"]): Iterations {
  const found: Iterations = { counted: [], uncounted: [], overruled: false };
  const answered = new Map<number, FailedStep>();
  for (const judged of judgeFailures(trial.steps, trial.join, trial.history)) {
    const { failure, errors, index } = judged;
    const { ruling = null, note = "" } = Object.hasOwn(rulings, failure.id)
      ? (rulings[failure.id] ?? {})
      : {};
    const fix = "fix" in judged ? judged.fix : undefined;
    const common = { ...failure, note, readJustBefore: readJustBefore(trial, judged) };
    if (ruling !== null) found.overruled ||= (ruling === "not_an_iteration") === (fix !== undefined);
    if (ruling === "not_an_iteration" || (ruling === null && "reason" in judged)) {
      found.uncounted.push({
        ...common,
        reason: "reason" in judged ? judged.reason : "ruled_out",
      });
      continue;
    }
    const proposal = proposeCause(judged, answered.get(index), trial);
    if (fix !== undefined) answered.set(fix, judged);
    const [from, to] = [trial.spent[index] ?? null, trial.spent[fix ?? -1] ?? null];
    const recovery: Span | null = from !== null && to !== null && to >= from ? [from, to] : null;
    const iteration = {
      ...common,
      fixedAt: trial.steps[fix ?? -1]?.place ?? null,
      recoveryTokens: recovery && recovery[1] - recovery[0],
      cause: ruling ?? proposal.cause,
      confirmed: ruling !== null,
      proposal,
    };
    found.counted.push({ iteration, errors, recovery });
  }
  return found;
}

export function errorsByCause(iterations: readonly CountedFailure[]): ErrorsByCause {
  const of = (wanted: Iteration["cause"]): number =>
    iterations.filter(({ cause }) => cause === wanted).length;
  return {
    docGap: of("doc_gap"),
    apiLegibility: of("api_legibility"),
    agentError: of("agent_error"),
    unattributed: of("unattributed"),
    confirmed: iterations.filter(({ confirmed }) => confirmed).length,
  };
}

/** Tokens in a set of recoveries, with those that overlap counted once. Null where none was measured. */
export function tokensWithin(spans: readonly (Span | null)[]): number | null {
  const known = spans.filter((span) => span !== null).sort(([a], [b]) => a - b);
  let [total, reached] = [0, 0];
  for (const [from, to] of known) {
    total += Math.max(0, to - Math.max(from, reached));
    reached = Math.max(reached, to);
  }
  return known.length > 0 ? total : null;
}

function readJustBefore(
  { reading, history, join }: AlignedTrial,
  { errors, failure: { at } }: FailedStep,
): string[] {
  const timed = join.timed && at !== null ? countUpTo(history, (moment) => (moment.at ?? at) <= at) : 0;
  return reading.justBefore(errors[0]?.index ?? timed);
}
