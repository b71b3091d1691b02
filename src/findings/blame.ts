import { STARTER_TESTS } from "../record/formats/check.ts";
import type { JudgedOutcome } from "../record/formats/score.ts";
import type { AlignedTrial } from "../score/aligned-trial.ts";
import type { BlamedFailure, Excuse, TrialBlame } from "../score/blamed.ts";
import { outcomesOf } from "../score/completion.ts";
import type { Evidence } from "../score/evidence.ts";
import { type ApiCall, describeError, errorWord } from "../score/history.ts";
import type { CountedIteration } from "../score/iterations/iterations.ts";
import { quoted } from "../score/quote.ts";
import { THE_END } from "../score/reading.ts";
import { hasDefect, suspectsAmong } from "../score/suspects.ts";
import type { Examined } from "./observed.ts";
import { withIterations } from "./recoveries.ts";
import { versionsServed } from "./versions.ts";

/** Each failed outcome, then each kind of API error in the order they first came, the excused ones last. */
export function blameOf(
  evidence: Evidence,
  trial: AlignedTrial,
  counted: readonly CountedIteration[],
  examined: Examined,
): TrialBlame {
  const followed = evidence.history !== null;
  const calls = trial.history.filter((moment) => moment.kind === "api");
  const failures = followed
    ? [...failedOutcomes(evidence, trial, calls), ...apiErrors(trial, calls, counted)]
    : [];
  failures.sort((a, b) => Number(a.excused !== null) - Number(b.excused !== null));
  const excused = excuseForTrial(evidence, trial);
  return {
    found: excused ? [] : withIterations(examined, counted, trial),
    ...{ texts: examined.read, folder: evidence.folder },
    rulings: evidence.review?.findings ?? {},
    blamed: excused ? failures.map((failure) => ({ ...failure, excused })) : failures,
    followed,
    pages: excused ? new Map() : versionsServed(trial, examined.read),
    partial: new Set([
      ...(examined.partial ?? []),
      ...trial.records.values().flatMap(({ path, partial }) => (partial ? [path] : [])),
    ]),
    spentExact: evidence.transcript?.spentExact ?? true,
  };
}

function excuseForTrial({ contaminated, withheld }: Evidence, { offered }: AlignedTrial): Excuse | null {
  if (contaminated) return { code: "contaminated" };
  if (offered?.length === 0) return { code: "no_docs" };
  return withheld ? { code: "pages_withheld", pages: withheld } : null;
}

/** A check can seldom prove that an app lacks something, so an outcome that it left open counts where a page has a defect. */
function failedOutcomes(evidence: Evidence, trial: AlignedTrial, calls: readonly ApiCall[]): BlamedFailure[] {
  return outcomesOf(evidence)
    .filter(({ status, judge }) => status === "fail" || (status === "undetermined" && judge === "check"))
    .flatMap((judged): BlamedFailure | [] => {
      const covered = trial.coverage?.outcomes.find(({ id }) => id === judged.id);
      const pages = suspectsAmong(covered?.pages ?? [], THE_END, trial);
      if (judged.status !== "fail" && !pages.some(hasDefect)) return [];
      const firstTry = calls.find(({ operation }) => covered?.operations.includes(operation));
      return {
        what: { code: "outcome", judged },
        outcome: judged.id,
        quote: quoted(judged.note) || null,
        iterations: [],
        recoveries: [],
        pages,
        readJustBefore: trial.reading.justBefore(firstTry?.index ?? THE_END.moment),
        excused: excuseForOutcome(evidence, judged, pages.some(hasDefect)),
      };
    });
}

function excuseForOutcome(
  { review, check, isUnchanged }: Evidence,
  { id, judge }: JudgedOutcome,
  hasFaultyPage: boolean,
): Excuse | null {
  if (review?.outcomes[id]?.agentsFault) return { code: "agents_error" };
  // A page that could not be had may be why the agent gave up.
  if (isUnchanged && !hasFaultyPage) return { code: "no_change" };
  const neverStarted =
    check?.steps?.some(({ name, status }) => name === "start" && status !== "pass") &&
    check.checks.every(({ name, status }) => status !== "pass" || name === STARTER_TESTS);
  return neverStarted && judge === "check" ? { code: "app_did_not_start" } : null;
}

function apiErrors(
  trial: AlignedTrial,
  calls: readonly ApiCall[],
  counted: readonly CountedIteration[],
): BlamedFailure[] {
  const worked = new Set(calls.flatMap(({ result, operation }) => (result === "ok" ? operation : [])));
  const byKind = Map.groupBy(
    calls.filter(({ result }) => result === "error"),
    describeError,
  );
  const metIn = new Map<string, CountedIteration[]>();
  for (const each of counted)
    for (const kind of new Set(each.errors.map(describeError))) metIn.getOrInsert(kind, []).push(each);

  return [...byKind].flatMap(([kind, same]): BlamedFailure | [] => {
    const met = metIn.get(kind) ?? [];
    const call = met[0]?.errors.find((each) => describeError(each) === kind) ?? same[0];
    if (!call) return [];
    const step = trial.steps[trial.join.stepOf.get(call) ?? -1];
    const overcome = worked.has(call.operation) && same.every((each) => trial.join.stepOf.has(each));
    return {
      what: { code: "api_error", call, times: same.length },
      outcome: null,
      quote: step?.errors.find(([word]) => word === errorWord(call))?.[1] ?? null,
      iterations: met.map(({ iteration }) => iteration.id),
      recoveries: met.map(({ recovery }) => recovery),
      pages: trial.pagesBehind(call).pages,
      readJustBefore: trial.reading.justBefore(call.index),
      excused: excuseForError(met, overcome),
    };
  });
}

/** `met` are the iterations that the error caused. It is `overcome` if the transcript shows it and its operation worked too. */
function excuseForError(met: readonly CountedIteration[], overcome: boolean): Excuse | null {
  if (met.length === 0) return overcome ? { code: "harmless" } : null;
  const agents = met.every(({ iteration }) => iteration.confirmed && iteration.cause === "agent_error");
  return agents ? { code: "agents_error" } : null;
}
