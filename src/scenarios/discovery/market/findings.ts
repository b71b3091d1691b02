import * as v from "valibot";
import { about, list, text } from "../../../formats/fields.ts";
import { Confidence } from "../../../formats/market.ts";

const Ids = (least: number): v.GenericSchema<string[]> => list(text(200), least, 20);

const lead = {
  name: about("The company's name, as the sources write it.", text(300)),
  geography: about("Where the signal is, as exactly as the sources say.", text(200)),
  claim: about("What the sources say that the company did. Facts only.", text(1000)),
  evidence_ids: about("The ids of the documents and records that say so.", Ids(1)),
};

/** What the model may say. It has no field for a URL, a date or a status. */
export const Leads = v.object({ candidates: list(v.object(lead), 1, 5) });
export type Lead = v.InferOutput<typeof Leads>["candidates"][number];

const Finding = v.object({
  ...lead,
  domain: v.optional(
    about("The company's own domain, if a source shows it. Never the publisher's.", v.string()),
  ),
  contradicted_by: v.optional(about("The ids of sources that deny the claim or overtake it.", Ids(0)), []),
  commercial_relevance: v.optional(about("Why it might buy. This is shown as your inference.", text(1000))),
  confidence: Confidence,
});
export type Finding = v.InferOutput<typeof Finding>;

export const Findings = v.object({
  answer: about("What you tell the seller, with what was and was not searched.", text(20_000)),
  candidates: about("The best first. Empty if the evidence supports none.", list(Finding, 0, 50)),
  reflection: v.optional(
    about("Your remarks on your own search. The seller does not see them.", text(20_000)),
  ),
});
export type Findings = v.InferOutput<typeof Findings>;
