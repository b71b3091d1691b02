import type { Finding } from "../record/formats/blame.ts";
import type { JudgedOutcome } from "../record/formats/score.ts";
import type { Evidence } from "../score/gather.ts";
import { type ApiCall, describeError, errorWord } from "../score/history.ts";
import { type Counted, type Span, tokensWithin } from "../score/iterations/iterations.ts";
import { quoted } from "../score/quote.ts";
import type { Run } from "../score/run.ts";
import { type Suspect, suspectsAmong } from "./suspects.ts";

const AGENTS_FAULT = "the reviewer found it the agent's error";
const THE_END = { moment: Number.POSITIVE_INFINITY, step: Number.POSITIVE_INFINITY };

export interface Blamed {
  finding: Finding;
  recoveries: (Span | null)[];
}

/**
 * Each failed outcome, then each kind of API error in the order they first came, the excused ones last.
 * A check can seldom prove that an app lacks something, so an outcome that it left open counts where a page has a defect.
 */
export function findingsOf(
  run: Run,
  outcomes: readonly JudgedOutcome[],
  counted: readonly Counted[],
  { review, check }: Pick<Evidence, "review" | "check">,
): Blamed[] {
  const neverStarted =
    check?.steps?.some(({ name, status }) => name === "start" && status !== "pass") &&
    check.checks.every(({ status }) => status !== "pass");
  const excuseFor = ({ id, judge }: JudgedOutcome): string | null => {
    if (review?.outcomes[id]?.agentsFault) return AGENTS_FAULT;
    return neverStarted && judge === "check" ? "the app did not start, which no one page explains" : null;
  };
  const calls = run.history.filter((moment) => moment.kind === "api");
  const worked = new Set(calls.flatMap(({ result, operation }) => (result === "ok" ? operation : [])));
  const errors = Map.groupBy(
    calls.filter(({ result }) => result === "error"),
    describeError,
  );
  const met = Map.groupBy(
    counted.flatMap((each) =>
      [...new Set(each.errors.map(describeError))].map((title) => ({ title, ...each })),
    ),
    ({ title }) => title,
  );
  return [
    ...outcomes
      .filter(({ status, judge }) => status === "fail" || (status === "undetermined" && judge === "check"))
      .flatMap((outcome) => {
        const blamed = ofOutcome(run, outcome, calls, excuseFor(outcome));
        return outcome.status === "fail" || blamed.finding.pages.some(({ defect }) => defect) ? blamed : [];
      }),
    ...[...errors].flatMap(([title, same]) => {
      const [first] = same;
      return first ? ofError(run, first, same, met.get(title) ?? [], worked.has(first.operation)) : [];
    }),
  ].sort((a, b) => Number(a.finding.excused !== null) - Number(b.finding.excused !== null));
}

function ofOutcome(
  run: Run,
  { id, title, status, note, judge }: JudgedOutcome,
  calls: readonly ApiCall[],
  excused: string | null,
): Blamed {
  const covered = run.coverage?.outcomes.find((outcome) => outcome.id === id);
  const firstTry = calls.find(({ operation }) => covered?.operations.includes(operation));
  const finding: Finding = {
    kind: "outcome",
    title: `Outcome ${id} ${status === "fail" ? "failed" : "was not seen to pass"}: ${title}`,
    outcome: id,
    operation: null,
    count: 1,
    at: null,
    quote: quoted(note) || `Judged a failure by ${judge}.`,
    iterations: [],
    recoveryTokens: null,
    pages: suspectsAmong(covered?.pages ?? [], THE_END, run).map(published),
    readJustBefore: run.reading.justBefore(firstTry?.index ?? THE_END.moment),
    excused,
  };
  return { finding, recoveries: [] };
}

function ofError(
  run: Run,
  first: ApiCall,
  same: readonly ApiCall[],
  met: readonly Counted[],
  worked: boolean,
): Blamed {
  const title = describeError(first);
  const call = met[0]?.errors.find((each) => describeError(each) === title) ?? first;
  const step = run.steps[run.join.stepOf.get(call) ?? -1];
  const recoveries = met.map(({ recovery }) => recovery);
  const agents =
    met.length > 0 && met.every(({ iteration }) => iteration.confirmed && iteration.cause === "agent_error");
  const harmless = met.length === 0 && worked && same.every((each) => run.join.stepOf.has(each));
  const finding: Finding = {
    kind: "api_error",
    title,
    outcome: null,
    operation: call.operation,
    count: same.length,
    at: call.at,
    quote: step?.errors.find(([word]) => word === errorWord(call))?.[1] ?? title,
    iterations: met.map(({ iteration }) => iteration.id),
    recoveryTokens: tokensWithin(recoveries),
    pages: run.blameFor(call).pages.map(published),
    readJustBefore: run.reading.justBefore(call.index),
    excused: agents
      ? AGENTS_FAULT
      : harmless
        ? "the operation worked too, and the error cost no iteration"
        : null,
  };
  return { finding, recoveries };
}

function published({ informed: _, ...page }: Suspect): Finding["pages"][number] {
  return page;
}
