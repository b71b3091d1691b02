import { sumOf } from "../../score/statistics/sum.ts";
import { checkCitations } from "./citations.ts";
import { citedIn } from "./evidence.ts";
import { flagsOf } from "./flags.ts";
import type { Capture, Flag, Observation, RunKind } from "./format.ts";
import { gatesOf } from "./gates.ts";
import { sourcesOf } from "./market/sources.ts";
import type { Warehouse } from "./market/warehouse.ts";
import type { Reach } from "./open-page.ts";

export interface Judging extends Reach {
  kind: RunKind;
  warehouse: Warehouse;
}

/** Holds an observation to the gates and flags, and opens its citations. The provider is not called. */
export async function captureOf(observation: Observation, judging: Judging): Promise<Capture> {
  const { slot, askedAt, ledger, report, coverage, trouble, costUsd, tokens, leaks } = observation;
  const { calls } = ledger;
  const cited = report && citedIn(report, sourcesOf(ledger.evidence, judging.warehouse));
  const judged = cited && {
    citations: await checkCitations(report, cited, judging),
    gates: gatesOf(report, cited, observation.invented),
    flags: flagsOf(report, cited, slot.question.control),
  };
  const outside = observation.contamination.map((detail): Flag => ({ kind: "outside_tools", detail }));
  const warnings = [
    ...calls.flatMap(({ id, failure, warnings }) =>
      failure ? `${id} failed: ${failure.reason}.` : warnings,
    ),
    ...observation.warnings,
    ...(report?.warnings ?? []),
    ...(report && trouble ? [trouble] : []),
  ];
  return {
    format: 1,
    kind: judging.kind,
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

/** What was searched is the ledger's word. Only what was dropped, and why, may be the subject's. */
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
