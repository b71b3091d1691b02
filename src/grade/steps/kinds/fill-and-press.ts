import { listOf } from "../../../record/formats/scenario-fields.ts";
import type { StepKind } from "../step-kind.ts";
import { textEntries } from "../values.ts";

/** Says what to enter and what to press, in words. `directions.ts` finds the controls that they stand for. */
export const fillAndPress: StepKind<"fill" | "press" | "for" | "via"> = {
  keys: {
    fill: { isAction: true, needsPage: true },
    press: { isAction: true, needsPage: true },
    for: { needsPage: true, needs: "press" },
    via: { needsPage: true },
  },
  direct: ({ step }) => ({
    fill: textEntries(step.fill),
    press: listOf(step.press),
    marks: listOf(step.for),
    via: listOf(step.via),
  }),
};
