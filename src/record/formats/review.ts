import * as v from "valibot";
import { VerdictStatus } from "./check.ts";

export const CAUSES = ["doc_gap", "api_legibility", "agent_error", "unattributed"] as const;
export type Cause = (typeof CAUSES)[number];

export const LONGEST_NOTE = 10_000;
const Note = v.pipe(v.string(), v.maxLength(LONGEST_NOTE, "A note may have 10,000 characters"));
const Blank = v.optional(Note, "");
/** `not_an_iteration` takes a failure out of the count, as for an error that the agent provoked on purpose. */
const Ruling = v.picklist([...CAUSES, "not_an_iteration"]);

const FindingRuling = v.picklist(["confirmed", "dismissed"]);

export const FITS = ["good", "partial", "poor"] as const;
export const Fit = v.picklist(FITS);

/** What a person has judged of a trial. Times are milliseconds since the epoch. */
export const Review = v.looseObject({
  format: v.literal(1),
  /** By outcome id. A null status leaves the outcome to `check`. `agentsFault` lays its failure on no page. */
  outcomes: v.optional(
    v.record(
      v.string(),
      v.looseObject({
        status: v.nullish(VerdictStatus, null),
        note: Blank,
        agentsFault: v.optional(v.boolean()),
      }),
    ),
    {},
  ),
  /** By iteration id. A null ruling leaves the proposal as it is. */
  causes: v.optional(
    v.record(v.string(), v.looseObject({ ruling: v.nullish(Ruling, null), note: Blank })),
    {},
  ),
  /** By the id of a finding. A null ruling leaves it as the evidence has it. `place` still names one that is dismissed. */
  findings: v.optional(
    v.record(
      v.string(),
      v.looseObject({ ruling: v.nullish(FindingRuling, null), note: Blank, place: v.optional(v.string()) }),
    ),
    {},
  ),
  /** In a discovery trial: how well the agent's choice, and the target, suit the brief. */
  fit: v.optional(
    v.looseObject({ choice: v.nullish(Fit, null), target: v.nullish(Fit, null), note: Blank }),
    {},
  ),
  clockStoppedAt: v.nullish(v.number(), null),
  people: v.optional(v.looseObject({ built: Blank, ran: Blank, judged: Blank }), {}),
  caveats: Blank,
  /** The latest webhook probes, as evidence for the reviewer. They decide no outcome. */
  probes: v.nullish(
    v.object({
      at: v.number(),
      target: v.string(),
      status: VerdictStatus,
      results: v.array(v.object({ name: v.string(), status: v.string(), observed: v.string() })),
    }),
    null,
  ),
});

export type Fit = v.InferOutput<typeof Fit>;
export type Review = v.InferOutput<typeof Review>;

export function blankReview(): Review {
  return v.parse(Review, { format: 1 });
}
