import { listOf } from "../../../record/formats/scenario-fields.ts";
import { excerpt } from "../../excerpt.ts";
import { excused, fail, failUnseen, undetermined, type Verdict } from "../../verdict.ts";
import {
  describeCall,
  type ExpectedCall,
  expectedCalls,
  isWrite,
  type Shortfall,
  shortfallOf,
  validateCalls,
  wasAnswered,
} from "../call-matching.ts";
import type { DriveReport } from "../drive.ts";
import { callsSinceAction, judgeRefusal } from "../expectations.ts";
import { claimedSuccess, refusedRecord } from "../replies.ts";
import type { StepContext, StepKind } from "../step-kind.ts";

/** API calls that must be seen after the action, in this order. */
export const calls: StepKind<"calls"> = {
  keys: { calls: { isEvidence: true } },
  validate: (step, context) => validateCalls(step, "calls", context),
  expect(context) {
    const wanted = expectedCalls(context, "calls");
    if (wanted.length === 0) return undefined;
    return {
      source: "api",
      isPositive: true,
      calls: wanted,
      isMet: () => !shortfallOf(wanted, callsSinceAction(context)),
      hasTurnedUp: () =>
        wanted.every((each) => callsSinceAction(context).some((call) => wasAnswered(each, call))),
      assess(report) {
        const shortfall = shortfallOf(wanted, callsSinceAction(context));
        const verdict = judgeReplies(wanted, shortfall, report, context);
        if (verdict) return { code: "wrong", verdict };
        if (!shortfall)
          return { code: "met", observed: `It called ${wanted.map(({ name }) => name).join(", then ")}.` };
        return shortfall.kind === "unseen"
          ? { code: "missing", observed: `No call of ${shortfall.expected.name} was seen.` }
          : { code: "wrong", verdict: judgeWrongCall(shortfall, report, context) };
      },
    };
  },
};

/** The page's own answer to the step's button can show that the button does not work, whatever else was tried. */
function judgeReplies(
  wanted: readonly ExpectedCall[],
  shortfall: Shortfall | undefined,
  { replies, exhausted }: DriveReport,
  context: StepContext,
): Verdict | undefined {
  const { step } = context;
  const isPlain = step.meanwhile === undefined && step.misbehave === undefined;
  if (!isPlain || !wanted.every(({ mustWrite }) => mustWrite)) return undefined;
  if (shortfall && shortfall.kind !== "unseen") return undefined;
  const values = Object.values(step.fill ?? {}).map(String);
  const refusal = refusedRecord(replies, values, listOf(step.for));
  if (!shortfall) return refusal === undefined ? undefined : fail(`${refusal} Another press then did it.`);
  const isIdle = exhausted && !callsSinceAction(context).some(isWrite);
  const reply = isIdle ? (refusal ?? claimedSuccess(replies, values)) : undefined;
  return reply === undefined
    ? undefined
    : failUnseen(`No call of ${shortfall.expected.name} was seen. ${reply}`);
}

function judgeWrongCall(
  shortfall: Exclude<Shortfall, { kind: "unseen" }>,
  report: DriveReport,
  { step, state }: StepContext,
): Verdict {
  const { expected, call } = shortfall;
  if (shortfall.kind === "stored") {
    const { field, type, kept } = shortfall;
    const held = kept === undefined ? `no ${field}` : `${field} as ${excerpt(JSON.stringify(kept))}`;
    return fail(
      `After its call of ${call.operation} the API held ${held}, and not the ${type} that it should.`,
    );
  }
  if (shortfall.kind !== "field") {
    return shortfall.kind === "order"
      ? fail(`It called ${call.operation} before the calls that must come first, and not after them.`)
      : judgeRefusal(
          call,
          report,
          `It called ${describeCall(call)}, and not ${expected.statuses.join(" or ")}.`,
        );
  }
  const { field, wanted, sent } = shortfall;
  if (sent.length === 0) return fail(`It called ${call.operation} without ${field}.`);
  const observed = `It called ${call.operation} with ${field} as "${sent[0]}", and not "${wanted}".`;
  if (
    !report.acted ||
    report.byPerson ||
    !expected.varying.includes(field) ||
    report.entered.includes(wanted)
  )
    return fail(observed);
  if (state.computed.includes(wanted))
    return excused(
      fail(observed),
      report.guessed.length > 0 ? `pdesk had made up a value for "${report.guessed[0]}".` : undefined,
    );
  // A record is pdesk's own choice unless the step's words for it were all found in the page.
  const marks = listOf(step.for);
  const names = Object.values(step.fill ?? {})
    .map(String)
    .filter((value) => /\p{L}/u.test(value) && !marks.includes(value));
  const isNamed =
    marks.length > 0 && report.guessed.length === 0 && names.every((name) => report.entered.includes(name));
  return isNamed ? fail(observed) : undetermined(`${observed} pdesk may have picked the wrong record.`);
}
