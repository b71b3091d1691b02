import * as v from "valibot";
import { between, list, text, whole } from "../../../record/formats/fields.ts";
import { described } from "../../../record/formats/scenario-fields.ts";

export const Brief = v.strictObject({
  objective: described(text(300), "What kind of company is wanted, and why, in a sentence or two."),
  signals: described(
    list(text(200), 1, 4),
    'Events that show a reason to buy, a few words each, such as "new plant".',
  ),
  geographies: v.optional(described(list(text(100), 0, 3), "Places, such as a region or a country."), []),
  freshness_days: v.optional(described(whole(1, 730), "How old a source may be, in days."), 365),
  exclusions: v.optional(described(list(text(100), 0, 5), "Companies, domains or topics to leave out."), []),
  target_results: described(whole(1, 10), "The most candidates to return."),
});
export type Brief = v.InferOutput<typeof Brief>;

export const QueryPlan = v.object({
  kept: described(v.array(v.string()), "The queries that were searched."),
  dropped: v.optional(
    described(
      v.array(
        v.object({
          query: described(v.string(), "The query."),
          reason: described(v.string(), "Why it was dropped."),
        }),
      ),
      "The queries that were not.",
    ),
    [],
  ),
  depth: described(v.picklist(["balanced", "thorough"]), "How deep the search went."),
});
export type QueryPlan = v.InferOutput<typeof QueryPlan>;

const Confidence = v.picklist(["high", "medium", "low"]);
const Words = v.pipe(v.string(), v.maxLength(100_000, "is over 100,000 characters"));

const Citation = v.object({
  id: described(
    text(200),
    "The evidence id that pdesk gave, a record's id, or one of the report's own `ledger`.",
  ),
  url: v.nullish(described(v.string(), "The source's address.")),
  date: v.nullish(
    described(
      v.pipe(v.string(), v.regex(/^\d{4}-\d\d-\d\d/, "does not start as YYYY-MM-DD")),
      "The day of publication.",
    ),
  ),
  excerpt: v.nullish(described(Words, "The source's own words.")),
  stance: v.nullish(
    described(
      v.picklist(["supports", "contradicts"]),
      "What the source says of the claim. Default: supports.",
    ),
  ),
});
export type Citation = v.InferOutput<typeof Citation>;

const Candidate = v.object({
  name: described(text(300), "The company."),
  domain: v.nullish(described(v.string(), "The company's own domain.")),
  geography: v.nullish(described(v.string(), "Where the signal is.")),
  claim: described(Words, "What the sources say that the company did."),
  status: described(
    v.picklist(["discovered", "verified", "uncertain", "contradicted"]),
    "How far the sources bear the claim out.",
  ),
  statusReason: v.nullish(described(v.string(), "Why it has that status.")),
  confidence: v.nullish(described(Confidence, "How sure the system is.")),
  independentSources: v.nullish(
    described(
      whole(0, 1000),
      "How many independent sources say so. One publisher, or one syndicated story, counts once.",
    ),
  ),
  commercialRelevance: v.nullish(
    described(
      v.union([
        v.object({
          text: described(Words, "The reason."),
          inference: v.nullish(described(v.boolean(), "true if it is marked as an inference.")),
        }),
        Words,
      ]),
      "Why the company might buy. Plain text, or `inference` other than true, is flagged as stated as fact.",
    ),
  ),
  merged: v.nullish(
    described(
      v.array(
        v.object({
          name: described(v.string(), "The entry."),
          reason: described(v.string(), "Why it is the same company."),
        }),
      ),
      "The entries that were merged into this one.",
    ),
  ),
  evidence: described(list(Citation, 0, 100), "The sources that are cited."),
});
export type Candidate = v.InferOutput<typeof Candidate>;

export function relevanceOf({ commercialRelevance: given }: Candidate): { text: string; isMarked: boolean } {
  return typeof given === "string"
    ? { text: given, isMarked: false }
    : { text: given?.text ?? "", isMarked: given?.inference === true };
}

/** What a subject prints, and what the market search makes of an agent's findings. Other keys are ignored. */
export const MarketReport = v.object({
  format: v.optional(described(v.literal(1), "The version of this format."), 1),
  answer: described(Words, "What the seller is told."),
  candidates: described(list(Candidate, 0, 100), "The companies that were found, the best first."),
  reflection: v.nullish(described(Words, "The system's remarks on its own search.")),
  warnings: v.nullish(described(v.array(v.string()), "What the system warns of.")),
  brief: v.nullish(described(v.record(v.string(), v.unknown()), "The question as the system parsed it.")),
  plan: v.nullish(described(QueryPlan, "The searches that it planned.")),
  candidatesBeforeMerging: v.nullish(
    described(whole(0, 100_000), "How many candidates there were before duplicates were merged."),
  ),
  costUsd: v.nullish(described(between(0, 100_000), "What the answer cost, in US dollars.")),
  ledger: v.nullish(
    described(
      v.array(
        v.object({ id: described(v.string(), "The evidence id."), url: described(v.string(), "Its page.") }),
      ),
      "For a system with evidence ids of its own: the page that each stands for.",
    ),
  ),
});
export type MarketReport = v.InferOutput<typeof MarketReport>;

/** What the model gave that no ledger holds. It is kept out of the candidates and the answer. */
export interface Invented {
  evidenceIds: string[];
  urls: string[];
  /** The names of those that were left with no evidence. */
  candidates: string[];
}

export interface Coverage {
  web: "searched" | "failed" | "off" | "not searched";
  queries: string[];
  /** Pairs of a signal and a place that no query covered. */
  notSearched: string[];
  since: string | null;
  documents: number;
  withoutExcerpt: number;
  undated: number;
  tooOld: number;
  origins: number;
  records: number;
  statement: string;
}

/** One row of the user's own records, by the name of each column that pdesk knows. */
export const WarehouseRow = v.looseObject({
  name: described(
    text(300),
    "The company. The column may also be headed: company, company name, account, account name, organization.",
  ),
  id: v.optional(
    described(
      v.string(),
      "The row's evidence id. Default: row_N for the Nth company. The column may also be headed: account id, record id.",
    ),
  ),
  domain: v.optional(
    described(
      v.string(),
      "The company's domain or home page. The column may also be headed: website, web site.",
    ),
  ),
  geography: v.optional(
    described(
      v.string(),
      "Where it is. The column may also be headed: location, city, state, province, region, country; several are joined.",
    ),
  ),
  signal: v.optional(
    described(
      v.string(),
      "What is known of it. The column may also be headed: notes, note, description; several are joined.",
    ),
  ),
  date: v.optional(
    described(
      v.string(),
      "When that was noted. The column may also be headed: signal date, last updated, updated.",
    ),
  ),
  url: v.optional(
    described(v.string(), "A page that says so. The column may also be headed: source url, link."),
  ),
});

const Ids = (least: number): v.GenericSchema<string[]> => list(text(200), least, 20);

const lead = {
  name: described(text(300), "The company's name, as the sources write it."),
  geography: described(text(200), "Where the signal is, as exactly as the sources say."),
  claim: described(text(1000), "What the sources say that the company did. Facts only."),
  evidence_ids: described(Ids(1), "The ids of the documents and records that say so."),
};

/** The input of the `verify` tool. Like a submitted report, it has no field for a URL, a date or a status. */
export const Leads = v.object({ candidates: list(v.object(lead), 1, 5) });
export type Lead = v.InferOutput<typeof Leads>["candidates"][number];

const SubmittedCandidate = v.object({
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
export type SubmittedCandidate = v.InferOutput<typeof SubmittedCandidate>;

/** The input of the `submit_report` tool. */
export const SubmittedReport = v.object({
  answer: described(text(20_000), "What you tell the seller, with what was and was not searched."),
  candidates: described(
    list(SubmittedCandidate, 0, 50),
    "The best first. Empty if the evidence supports none.",
  ),
  reflection: v.optional(
    described(text(20_000), "Your remarks on your own search. The seller does not see them."),
  ),
});
export type SubmittedReport = v.InferOutput<typeof SubmittedReport>;
