import { fail, undetermined, type Verdict } from "../../verdict.ts";
import {
  describeCall,
  expectedCalls,
  type Shortfall,
  shortfallOf,
  validateCalls,
  wasAnswered,
} from "../call-matching.ts";
import type { DriveReport } from "../drive.ts";
import { callsSinceAction, judgeRefusal } from "../expectations.ts";
import type { StepKind } from "../step-kind.ts";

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
        if (!shortfall)
          return { code: "met", observed: `It called ${wanted.map(({ name }) => name).join(", then ")}.` };
        return shortfall.kind === "unseen"
          ? { code: "missing", observed: `No call of ${shortfall.expected.name} was seen.` }
          : { code: "wrong", verdict: judgeWrongCall(shortfall, report) };
      },
    };
  },
};

function judgeWrongCall(shortfall: Exclude<Shortfall, { kind: "unseen" }>, report: DriveReport): Verdict {
  const { expected, call } = shortfall;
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
  const wasChosen =
    report.acted && !report.byPerson && expected.varying.includes(field) && !report.entered.includes(wanted);
  return wasChosen ? undetermined(`${observed} pdesk may have picked the wrong record.`) : fail(observed);
}
