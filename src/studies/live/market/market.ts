// The market search starts here. tools.ts offers it to an agent, queries.ts plans what is searched, and report.ts
// turns what the agent submits into a report.

import { count } from "../../../system/text/plural.ts";
import type { SearchLedger } from "../../search/format.ts";
import type { SearchSession } from "../../search/session.ts";
import type { LiveWarning } from "../show/messages.ts";
import { companyDomain } from "./companies.ts";
import type { Brief, Coverage, Invented, Lead, MarketReport, QueryPlan, SubmittedReport } from "./format.ts";
import { correctionFor, isSameQuery, pairsOf, planFor, withoutPrivate } from "./queries.ts";
import { assembleReport, type Verification } from "./report.ts";
import { hasUsableExcerpt, originsOf, type Source, sourcesOf } from "./sources.ts";
import { DAY_MS, type Warehouse } from "./warehouse.ts";
import type { RecordSearch } from "./warehouse-search.ts";

const MOST_CALLS = 2;
const RESULTS = { balanced: 10, thorough: 20 };

interface MarketOptions {
  /** Undefined turns the web off. */
  web: SearchSession | undefined;
  warehouse: Warehouse;
  searchRecords: RecordSearch;
  now(): number;
}

/** A step that was not taken, and so cost no call, with what to do instead. */
type Refusal = { refused: string };
export type SearchStep = { plan?: QueryPlan; failure?: string; sources: Source[] } | Refusal;

interface MarketState {
  brief?: Brief;
  plan?: QueryPlan;
  coverage: Coverage;
  warnings: LiveWarning[];
  report?: MarketReport;
  invented?: Invented;
}

/**
 * The market search for one question: one provider call to discover companies, one to verify them, and then a
 * report.
 */
export interface Market {
  discover(brief: Brief): Promise<SearchStep>;
  verify(leads: Lead[]): Promise<SearchStep>;
  submit(submitted: SubmittedReport): MarketReport | Refusal;
  state(): MarketState;
}

export function openMarket({ web, warehouse, searchRecords, now }: MarketOptions): Market {
  let asked: { brief: Brief; plan: QueryPlan; since: string } | undefined;
  let verification: Verification | undefined;
  let submitted: { report: MarketReport; invented: Invented } | undefined;
  let [hasVerified, inFlight] = [false, false];
  const warnings: LiveWarning[] = [];
  const refuse = (tool: string, refused: string): Refusal => {
    warnings.push({ code: "tool_refused", tool, told: refused });
    return { refused };
  };
  const whyNoCall = (used: boolean): string | undefined => {
    if (submitted) return "The report has been submitted.";
    if (used || (web?.ledger.calls.length ?? 0) >= MOST_CALLS)
      return "A question has one call to discover and one to verify, and a failed call is not repeated. Report what you have.";
    return undefined;
  };

  async function search(purpose: string, objective: string, queries: string[]): Promise<SearchStep> {
    if (!web || !asked) return { sources: [] };
    const { brief, plan, since } = asked;
    const notDomains = brief.exclusions.flatMap((each) =>
      /\s/.test(each) ? [] : (companyDomain(each) ?? []),
    );
    const request = {
      objective: withoutPrivate(objective),
      queries,
      depth: plan.depth,
      after: since,
      notDomains,
    };
    inFlight = true;
    const { call, found } = await web.search({ ...request, maxResults: RESULTS[plan.depth] }, purpose);
    inFlight = false;
    return {
      failure: call.failure?.reason,
      sources: found.filter(({ date }) => date === null || date >= since),
    };
  }

  return {
    async discover(given) {
      const spent = whyNoCall(asked !== undefined);
      if (spent) return refuse("discover", spent);
      const correction = correctionFor(given);
      if (correction) return refuse("discover", `The brief is too broad. ${correction}`);
      const plan = planFor(given);
      if (plan.kept.length === 0) {
        const reasons = plan.dropped.map(({ query, reason }) => `"${query}": ${reason}`).join("; ");
        return refuse(
          "discover",
          `Every query was dropped (${reasons}). Change the signals or the exclusions.`,
        );
      }
      const { objective, signals, geographies, exclusions, freshness_days } = given;
      const since = new Date(now() - freshness_days * DAY_MS).toISOString().slice(0, 10);
      asked = { brief: given, plan, since };
      const leaveOut = exclusions.length > 0 ? ` Leave out: ${exclusions.join(", ")}.` : "";
      const step = await search("discover", objective + leaveOut, plan.kept);
      const records = searchRecords({
        words: signals.join(" "),
        boost: [objective, ...geographies].join(" "),
        since,
      });
      return "refused" in step ? step : { ...step, plan, sources: [...step.sources, ...records] };
    },

    async verify(leads) {
      const spent = whyNoCall(hasVerified);
      if (spent) return refuse("verify", spent);
      if (!web) return refuse("verify", "The web is off.");
      if (!asked || inFlight) return refuse("verify", "Call discover first, and wait for its answer.");
      const sources = sourcesOf(web.ledger.evidence, warehouse);
      const baseless = leads.find(({ evidence_ids }) => !evidence_ids.some(sources.byId));
      if (baseless)
        return refuse("verify", `No evidence id of ${baseless.name} is one that a tool returned.`);
      hasVerified = true;
      const knownIds = web.ledger.evidence.map(({ id }) => id);
      const names = leads.map(({ name }) => name);
      // A claim may come from the user's own records, so only names and places leave the machine.
      const queries = leads.map(({ name, geography }) =>
        withoutPrivate(`${name} ${geography}`).slice(0, 200),
      );
      const objective = `Independent sources that confirm or deny (${asked.brief.signals.join("; ")}) for: ${names.join("; ")}.`;
      const step = await search("verify", objective, [...new Set(queries)]);
      const call = web.ledger.calls.findLast(({ purpose }) => purpose === "verify");
      verification = call && { call, names, knownIds };
      return step;
    },

    submit(given) {
      if (submitted) return refuse("submit_report", "The report has been submitted, and it is final.");
      if (inFlight) return refuse("submit_report", "A search is still running. Wait for its answer.");
      const sources = sourcesOf(web?.ledger.evidence ?? [], warehouse);
      const { report, invented } = assembleReport(given, sources, asked?.brief, verification);
      submitted = { report: { ...report, brief: asked?.brief, plan: asked?.plan }, invented };
      return submitted.report;
    },

    state: () => ({
      brief: asked?.brief,
      plan: asked?.plan,
      coverage: coverageOf({
        ledger: web?.ledger,
        brief: asked?.brief,
        since: asked?.since,
        records: warehouse.records.length,
      }),
      warnings,
      ...submitted,
    }),
  };
}

interface Searched {
  /** Undefined with the web off. */
  ledger: SearchLedger | undefined;
  brief: Brief | undefined;
  since: string | undefined;
  records: number;
}

/** What was and was not searched, from the ledger alone, so that no list is taken for the whole market. */
function coverageOf({ ledger, brief, since, records }: Searched): Coverage {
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
