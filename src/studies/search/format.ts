import * as v from "valibot";

/** One source that the provider returned. A URL has one entry, however often it came back. */
export const WebPage = v.object({
  id: v.string(),
  url: v.string(),
  /** The registrable domain, which stands for the publisher. */
  domain: v.string(),
  title: v.nullable(v.string()),
  /** The day of publication, as YYYY-MM-DD. */
  date: v.nullable(v.string()),
  excerpts: v.array(v.string()),
});
export type WebPage = v.InferOutput<typeof WebPage>;

export const SearchFailure = v.object({
  kind: v.picklist([
    "auth",
    "credit",
    "rejected",
    "rate_limit",
    "unavailable",
    "unreachable",
    "timeout",
    "malformed",
    "interrupted",
  ]),
  /** pdesk's own words, which name no provider. */
  reason: v.string(),
});
export type SearchFailure = v.InferOutput<typeof SearchFailure>;

/** The audit of one call to the provider. */
export const SearchCall = v.object({
  id: v.string(),
  kind: v.picklist(["search", "open"]),
  /** What the call was for, such as `discover`. */
  purpose: v.optional(v.string()),
  objective: v.nullable(v.string()),
  queries: v.array(v.string()),
  /** The pages that an `open` asked for. */
  urls: v.array(v.string()),
  depth: v.nullable(v.picklist(["balanced", "thorough"])),
  startedAt: v.number(),
  ok: v.boolean(),
  failure: v.optional(SearchFailure),
  /** Null where the call never came back. */
  elapsedMs: v.nullable(v.number()),
  resultCount: v.number(),
  sourceDomains: v.array(v.string()),
  evidenceIds: v.array(v.string()),
  /** Whether the provider's session id was the run's id. The value is never kept. */
  sessionIsRun: v.nullable(v.boolean()),
  /** The units that the provider billed, where it said. */
  usage: v.nullable(v.array(v.object({ name: v.string(), count: v.number() }))),
  warnings: v.array(v.string()),
});
export type SearchCall = v.InferOutput<typeof SearchCall>;

/** The ledger: pdesk's own record of every search in one run, and of every page that came back. */
export const SearchLedger = v.object({
  /** Whether a stand-in answered, and not the live provider. */
  hermetic: v.boolean(),
  calls: v.array(SearchCall),
  evidence: v.array(WebPage),
});
export type SearchLedger = v.InferOutput<typeof SearchLedger>;
