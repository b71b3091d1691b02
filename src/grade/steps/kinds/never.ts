import { fail } from "../../verdict.ts";
import { describeCall, type ExpectedCall, expectedCalls, fits, validateCalls } from "../call-matching.ts";
import type { SeenCall } from "../sandbox.ts";
import type { StepKind } from "../step-kind.ts";

/** API calls that must not be seen after the action. Those that earlier outcomes asked for do not count. */
export const never: StepKind<"never"> = {
  keys: { never: { forbidsCalls: true } },
  validate: (step, context) => validateCalls(step, "never", context),
  expect(context) {
    const { sandbox, state } = context;
    const unwanted = expectedCalls(context, "never");
    if (unwanted.length === 0) return undefined;
    const forbidden = (): SeenCall | undefined =>
      sandbox.calls
        .slice(Math.max(state.firstCall, state.lastAction.firstCall))
        .find((call) => unwanted.some((each) => fits(each, call)));
    return {
      source: "api",
      isPositive: false,
      isMet: () => !forbidden(),
      isViolated: () => forbidden() !== undefined,
      hasTurnedUp: () => true,
      assess() {
        const call = forbidden();
        if (call)
          return { code: "violated", verdict: fail(`It called ${describeCall(call)}, which it must not.`) };
        const subject = state.proven ? "After that, it" : "It";
        return { code: "met", observed: `${subject} did not call ${unwanted.map(ruledOut).join(" or ")}.` };
      },
    };
  },
};

/** Names its fields and statuses too, as the same operation may rightly have been called in another way. */
function ruledOut({ name, fields, statuses }: ExpectedCall): string {
  const sent = fields.length > 0 ? ` with that ${fields.map(([field]) => field).join(" and ")}` : "";
  return `${name}${sent}${statuses.join() === "2xx" ? "" : ` and get ${statuses.join(" or ")}`}`;
}
