import * as v from "valibot";

/** `debrief.json`: what the agent said of the docs once its work was over. It enters no figure. */
export const Debrief = v.object({
  format: v.literal(1),
  /** As it was given, which may not be the JSON that was asked for. Empty where tokens were spent and none came. */
  answer: v.string(),
  /** Of the debrief alone. Null where the agent does not report them. */
  tokens: v.nullable(v.number()),
  costUsd: v.nullable(v.number()),
});

export type Debrief = v.InferOutput<typeof Debrief>;

/** Whether a run asks for debriefs, and if not, why. With `some`, only some of its agents can be asked. */
export type DebriefState = "on" | "some" | "off" | "no_docs" | "needs_command";
