import { sumOf } from "../../score/statistics/sum.ts";
import { checkCitations, type PageAccess } from "./citations.ts";
import { flagsOf } from "./flags.ts";
import type { Capture, Gates, Observation, RunKind, StoredFlag } from "./format.ts";
import { whySame } from "./market/companies.ts";
import { type Invented, type MarketReport, relevanceOf } from "./market/format.ts";
import { type CitedSources, citedIn, sourcesOf } from "./market/sources.ts";
import type { Warehouse } from "./market/warehouse.ts";
import { evidenceIdsIn, urlsIn } from "./market/words.ts";
import { storedFlag, warningText } from "./show/messages.ts";

interface CaptureOptions extends PageAccess {
  kind: RunKind;
  warehouse: Warehouse;
}

/**
 * What is stored of one answer: its plan, cost, candidates, gates, flags and checked citations. The provider
 * is not called.
 */
export async function captureOf(observation: Observation, options: CaptureOptions): Promise<Capture> {
  const { slot, askedAt, ledger, report, coverage, trouble, costUsd, tokens, leaks } = observation;
  const { calls } = ledger;
  const cited = report && citedIn(report, sourcesOf(ledger.evidence, options.warehouse));
  const judged = cited && {
    citations: await checkCitations(report, cited, options),
    gates: gatesOf(report, cited, observation.invented),
    flags: flagsOf(report, cited, slot.question.control).map(storedFlag),
  };
  const outside = observation.contamination.map((detail): StoredFlag => ({ kind: "outside_tools", detail }));
  const warnings = [
    ...calls.flatMap(({ id, failure, warnings }) =>
      failure ? warningText({ code: "call_failed", call: id, failure }) : warnings,
    ),
    ...observation.warnings,
    ...(report?.warnings ?? []),
    ...(report && trouble ? [trouble] : []),
  ];
  return {
    format: 1,
    kind: options.kind,
    ...slot,
    askedAt,
    failure: report ? null : trouble,
    plan: planOf(observation),
    spend: {
      audit: calls,
      providerMs: calls.some(({ elapsedMs }) => elapsedMs === null)
        ? null
        : sumOf(calls, (call) => call.elapsedMs ?? 0),
      totalMs: observation.elapsedMs,
      costUsd: costUsd ?? report?.costUsd ?? null,
      tokens,
    },
    yield: {
      documents: coverage.documents,
      withoutExcerpt: coverage.withoutExcerpt,
      candidatesBeforeMerging: report?.candidatesBeforeMerging ?? null,
      candidatesAfterMerging: report?.candidates.length ?? null,
      candidates: report?.candidates ?? [],
      coverage,
    },
    citations: judged?.citations ?? [],
    words: { warnings: [...new Set(warnings)], answer: report?.answer ?? null },
    gates: judged?.gates ?? null,
    flags: [...(judged?.flags ?? []), ...outside],
    leaks,
  };
}

/** What was searched comes from pdesk's own records. The subject is believed only on what it dropped, and why. */
function planOf({ ledger: { calls }, brief, plan, report, keptSession }: Observation): Capture["plan"] {
  const answered = calls.filter(({ ok }) => ok);
  return {
    brief: brief ?? report?.brief ?? null,
    kept: plan?.kept ?? calls.flatMap(({ queries }) => queries),
    dropped: (plan ?? report?.plan)?.dropped ?? null,
    depth: plan?.depth ?? calls.find(({ depth }) => depth)?.depth ?? null,
    sessionIsRun:
      answered.length > 0 ? keptSession && answered.every(({ sessionIsRun }) => sessionIsRun) : null,
  };
}

/**
 * Made-up ids and links count even though the market search took them out of the report: the model did cite
 * them.
 */
function gatesOf(report: MarketReport, cited: CitedSources, invented: Invented | null): Gates {
  const { answer, candidates, ledger } = report;
  const citations = candidates.flatMap(({ evidence }) => evidence);
  const prose = [
    answer,
    ...candidates.flatMap((each) => [each.claim, each.statusReason ?? "", relevanceOf(each).text]),
  ].join("\n");
  const ids = [...citations.map(({ id }) => id), ...evidenceIdsIn(prose)];
  const urls = [
    ...citations.flatMap(({ url }) => url || []),
    ...(ledger ?? []).filter(({ id }) => ids.includes(id)).map(({ url }) => url),
    ...urlsIn(prose),
  ];
  const once = (found: string[], takenOut: string[] = []): string[] => [...new Set([...found, ...takenOut])];
  return {
    duplicates: candidates.flatMap((later, index) => {
      const earlier = candidates.slice(0, index).find((each) => whySame(each, later));
      return earlier ? `${later.name} repeats ${earlier.name}: ${whySame(earlier, later)}` : [];
    }),
    noEvidence: once(
      candidates.filter(({ evidence }) => !evidence.some(cited.sourceOf)).map(({ name }) => name),
      invented?.candidates,
    ),
    urlsNotInLedger: once(
      urls.filter((url) => !cited.hasUrl(url)),
      invented?.urls,
    ),
    idsNotInLedger: once(
      ids.filter((id) => !cited.byId(id)),
      invented?.evidenceIds,
    ),
  };
}
