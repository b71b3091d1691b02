import { count } from "../../../system/text/plural.ts";
import type { SearchLedger } from "../../search/format.ts";
import type { Brief, Coverage } from "./format.ts";
import { originsOf } from "./origins.ts";
import { isSameQuery, pairsOf, withoutPrivate } from "./plan.ts";
import { hasUsableExcerpt } from "./sources.ts";

export interface Searched {
  /** Undefined with the web off. */
  ledger: SearchLedger | undefined;
  brief: Brief | undefined;
  since: string | undefined;
  records: number;
}

/** What was and was not searched, from the ledger alone, so that no list is taken for the whole market. */
export function coverageOf({ ledger, brief, since, records }: Searched): Coverage {
  const { calls = [], evidence = [] } = ledger ?? {};
  const queries = calls.filter(({ ok }) => ok).flatMap((call) => call.queries);
  const failure = calls.find((call) => call.failure)?.failure;
  const web = !ledger ? "off" : calls.some(({ ok }) => ok) ? "searched" : failure ? "failed" : "not searched";
  const partly = failure ? ` Another call failed: ${failure.reason}.` : "";
  const origins = originsOf(evidence).length;
  const ofTheWeb = {
    off: "The web was off.",
    "not searched": "The web was not searched.",
    failed: `The web search failed: ${failure?.reason}.`,
    searched: `${count(queries.length, "web query", "web queries")} gave ${count(evidence.length, "document")} from ${count(origins, "origin")}.${partly}`,
  }[web];
  return {
    web,
    queries,
    notSearched: (brief ? pairsOf(brief) : [])
      .filter(({ query }) => !queries.some((each) => isSameQuery(each, query)))
      .map(({ query }) => withoutPrivate(query)),
    since: since ?? null,
    documents: evidence.length,
    withoutExcerpt: evidence.filter((source) => !hasUsableExcerpt(source)).length,
    undated: evidence.filter(({ date }) => date === null).length,
    tooOld: evidence.filter(({ date }) => date !== null && date < (since ?? "")).length,
    origins,
    records,
    statement: `${ofTheWeb} The warehouse holds ${count(records, "record")}. A company that was not found may still exist.`,
  };
}
