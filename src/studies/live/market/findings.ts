import * as v from "valibot";
import { list, text } from "../../../record/formats/fields.ts";
import { described } from "../../../record/formats/scenario-fields.ts";
import { Confidence } from "./format.ts";

const Ids = (least: number): v.GenericSchema<string[]> => list(text(200), least, 20);

const lead = {
  name: described(text(300), "The company's name, as the sources write it."),
  geography: described(text(200), "Where the signal is, as exactly as the sources say."),
  claim: described(text(1000), "What the sources say that the company did. Facts only."),
  evidence_ids: described(Ids(1), "The ids of the documents and records that say so."),
};

/** What the model may say. It has no field for a URL, a date or a status. */
export const Leads = v.object({ candidates: list(v.object(lead), 1, 5) });
export type Lead = v.InferOutput<typeof Leads>["candidates"][number];

const Finding = v.object({
  ...lead,
  domain: v.optional(
    described(v.string(), "The company's own domain, if a source shows it. Never the publisher's."),
  ),
  contradicted_by: v.optional(
    described(Ids(0), "The ids of sources that deny the claim or overtake it."),
    [],
  ),
  commercial_relevance: v.optional(
    described(text(1000), "Why it might buy. This is shown as your inference."),
  ),
  confidence: Confidence,
});
export type Finding = v.InferOutput<typeof Finding>;

export const Findings = v.object({
  answer: described(text(20_000), "What you tell the seller, with what was and was not searched."),
  candidates: described(list(Finding, 0, 50), "The best first. Empty if the evidence supports none."),
  reflection: v.optional(
    described(text(20_000), "Your remarks on your own search. The seller does not see them."),
  ),
});
export type Findings = v.InferOutput<typeof Findings>;
