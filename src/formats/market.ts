import * as v from "valibot";
import { about, between, list, text, whole } from "./fields.ts";

export const Brief = v.strictObject({
  objective: about("What kind of company is wanted, and why, in a sentence or two.", text(300)),
  signals: about(
    'Events that show a reason to buy, a few words each, such as "new plant".',
    list(text(200), 1, 4),
  ),
  geographies: v.optional(about("Places, such as a region or a country.", list(text(100), 0, 3)), []),
  freshness_days: v.optional(about("How old a source may be, in days.", whole(1, 730)), 365),
  exclusions: v.optional(about("Companies, domains or topics to leave out.", list(text(100), 0, 5)), []),
  target_results: about("The most candidates to return.", whole(1, 10)),
});
export type Brief = v.InferOutput<typeof Brief>;

export const Plan = v.object({
  kept: about("The queries that were searched.", v.array(v.string())),
  dropped: v.optional(
    about("The queries that were not.", v.array(v.object({ query: v.string(), reason: v.string() }))),
    [],
  ),
  depth: v.picklist(["balanced", "thorough"]),
});
export type Plan = v.InferOutput<typeof Plan>;

export const Confidence = v.picklist(["high", "medium", "low"]);
const Words = v.pipe(v.string(), v.maxLength(100_000, "is over 100,000 characters"));

const Citation = v.object({
  id: about(
    "The evidence id that pdesk gave, a record's id, or one of the report's own `ledger`.",
    text(200),
  ),
  url: v.nullish(v.string()),
  date: v.nullish(
    about(
      "The day of publication.",
      v.pipe(v.string(), v.regex(/^\d{4}-\d\d-\d\d/, "does not start as YYYY-MM-DD")),
    ),
  ),
  excerpt: v.nullish(about("The source's own words.", Words)),
  stance: v.nullish(about("Default: supports.", v.picklist(["supports", "contradicts"]))),
});
export type Citation = v.InferOutput<typeof Citation>;

const Candidate = v.object({
  name: text(300),
  domain: v.nullish(about("The company's own domain.", v.string())),
  geography: v.nullish(v.string()),
  claim: about("What the sources say that the company did.", Words),
  status: v.picklist(["discovered", "verified", "uncertain", "contradicted"]),
  statusReason: v.nullish(v.string()),
  confidence: v.nullish(Confidence),
  independentSources: v.nullish(about("One publisher, or one syndicated story, is one.", whole(0, 1000))),
  commercialRelevance: v.nullish(
    about(
      "Why the company might buy. Plain text, or `inference` other than true, is flagged as stated as fact.",
      v.union([v.object({ text: Words, inference: v.nullish(v.boolean()) }), Words]),
    ),
  ),
  merged: v.nullish(
    about(
      "The entries that were merged into this one.",
      v.array(v.object({ name: v.string(), reason: v.string() })),
    ),
  ),
  evidence: list(Citation, 0, 100),
});
export type Candidate = v.InferOutput<typeof Candidate>;

/** What a subject prints, and what the market search makes of an agent's findings. Other keys are ignored. */
export const MarketReport = v.object({
  format: v.optional(v.literal(1), 1),
  answer: about("What the seller is told.", Words),
  candidates: about("The best first.", list(Candidate, 0, 100)),
  reflection: v.nullish(about("The system's remarks on its own search.", Words)),
  warnings: v.nullish(v.array(v.string())),
  brief: v.nullish(about("The question as the system parsed it.", v.record(v.string(), v.unknown()))),
  plan: v.nullish(Plan),
  candidatesBeforeMerging: v.nullish(whole(0, 100_000)),
  costUsd: v.nullish(between(0, 100_000)),
  ledger: v.nullish(
    about(
      "For a system with evidence ids of its own: the page that each stands for.",
      v.array(v.object({ id: v.string(), url: v.nullish(v.string()) })),
    ),
  ),
});
export type MarketReport = v.InferOutput<typeof MarketReport>;

/** What the model gave that no ledger holds. It is kept out of the candidates and the answer. */
export const Invented = v.object({
  evidenceIds: v.array(v.string()),
  urls: v.array(v.string()),
  /** The names of those that were left with no evidence. */
  candidates: v.array(v.string()),
});
export type Invented = v.InferOutput<typeof Invented>;

export const Coverage = v.object({
  web: v.picklist(["searched", "failed", "off", "not searched"]),
  queries: v.array(v.string()),
  /** Pairs of a signal and a place that no query covered. */
  notSearched: v.array(v.string()),
  since: v.nullable(v.string()),
  documents: v.number(),
  withoutExcerpt: v.number(),
  undated: v.number(),
  tooOld: v.number(),
  origins: v.number(),
  records: v.number(),
  statement: v.string(),
});
export type Coverage = v.InferOutput<typeof Coverage>;

/** One row of the user's own records, by the name of each column that pdesk knows. */
export const WarehouseRow = v.looseObject({
  name: about("The company. Also: company, company name, account, account name, organization.", text(300)),
  id: v.optional(
    about(
      "The row's evidence id. Default: row_N for the Nth company. Also: account id, record id.",
      v.string(),
    ),
  ),
  domain: v.optional(about("The company's domain or home page. Also: website, web site.", v.string())),
  geography: v.optional(
    about(
      "Where it is. Also: location, city, state, province, region, country; several are joined.",
      v.string(),
    ),
  ),
  signal: v.optional(
    about("What is known of it. Also: notes, note, description; several are joined.", v.string()),
  ),
  date: v.optional(about("When that was noted. Also: signal date, last updated, updated.", v.string())),
  url: v.optional(about("A page that says so. Also: source url, link.", v.string())),
});
