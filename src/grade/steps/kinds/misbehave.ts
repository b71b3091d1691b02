import { listOf } from "../../../record/formats/scenario-fields.ts";
import { requestTest, validateCalls } from "../call-matching.ts";
import type { StepKind } from "../step-kind.ts";
import { textEntries } from "../values.ts";

/** Has the API refuse, fail or dawdle on purpose during one step. */
export const misbehave: StepKind<"misbehave"> = {
  keys: { misbehave: {} },
  validate(step, context) {
    validateCalls(step, "misbehave", context);
    for (const { status, delaySeconds, takesEffect } of listOf(step.misbehave)) {
      if (status === undefined && (delaySeconds === undefined || takesEffect !== undefined))
        throw context.mistake(["misbehave"], "has no status", "Give it a status, or only delaySeconds.");
    }
  },
  async act({ step, sandbox, operations }) {
    sandbox.tampering.troubles = listOf(step.misbehave).map((given) => ({
      ...requestTest(given, operations),
      left: given.times ?? 1,
      status: given.status,
      headers: Object.fromEntries(textEntries(given.headers)),
      body: given.body,
      takesEffect: given.takesEffect === true,
      delayMs: 1000 * (given.delaySeconds ?? 0),
    }));
    return undefined;
  },
};
