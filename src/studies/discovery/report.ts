import type { Review } from "../../record/formats/review.ts";
import { readReview } from "../../record/review-file.ts";
import { trialFolderOf } from "../../record/trial-paths.ts";
import { reasonsFor } from "../../score/experiment/arm-report.ts";
import type { Judged } from "../../score/experiment/judge.ts";
import type { Side } from "../../score/experiment/matchup.ts";
import type { ReportResult } from "../../score/experiment/report-format.ts";
import type { JudgedRun } from "../../score/experiment/run.ts";
import { wordStatusReason } from "../../show/experiment/json.ts";
import { PdeskError, usageError } from "../../system/error.ts";
import type { DiscoveryAttempt, DiscoveryRecord, DiscoveryReport, ReportWithDiscovery } from "./format.ts";
import { readDiscovery } from "./record.ts";
import { discoverySentence } from "./show/report.ts";

/** Takes discovery out of the runs that get rates, and lists it by itself. */
export function discoveryApart(
  runs: readonly JudgedRun[],
  { pool = false } = {},
): { rated: JudgedRun[]; discovery: DiscoveryReport[] } {
  if (pool) refuseDiscovery(runs, "pooled");
  const rated = runs.flatMap((run): JudgedRun[] => {
    if (!hasDiscovery(run)) return [run];
    // Someone may have joined attempts files of both kinds.
    const attempts = run.attempts.filter(({ row }) => !row.discovery);
    const arms = run.arms.filter((name) => attempts.some(({ arm }) => arm === name));
    return attempts.length > 0 ? [{ ...run, attempts, arms }] : [];
  });
  return { rated, discovery: runs.filter(hasDiscovery).flatMap(reportsOf) };
}

/** The attempts of discovery, for a page to lead to. */
export function discoverySides(runs: readonly JudgedRun[]): Side[] {
  return runs.flatMap((run) => {
    const byArm = Map.groupBy(
      run.attempts.filter(({ row }) => row.discovery),
      ({ arm }) => arm,
    );
    return Array.from(byArm, ([arm, attempts]) => ({
      ...{ run, arm, attempts },
      name: runs.length > 1 ? `${arm} (${run.path})` : arm,
    }));
  });
}

/** What `report --json` prints. */
export function withDiscovery(report: ReportResult, discovery: DiscoveryReport[]): ReportWithDiscovery {
  const { format, summary, arms, comparisons, withoutDocs, ...rest } = report;
  const sentences = [...rest.sentences, ...discovery.map(({ sentence }) => sentence)];
  return { format, summary, arms, comparisons, withoutDocs, discovery, ...rest, sentences };
}

export function refuseDiscovery(runs: readonly JudgedRun[], what: "pooled" | "compared"): void {
  const run = runs.find(hasDiscovery);
  if (!run) return;
  throw usageError(
    "discovery_apart",
    `${run.path} is a discovery run, which claims no rate and is never ${what}.`,
    "`pdesk report` without --pool shows it beside other runs.",
  );
}

function hasDiscovery({ experiment, attempts }: JudgedRun): boolean {
  return experiment?.inputs.digests.search !== undefined || attempts.some(({ row }) => row.discovery);
}

function reportsOf({ path, experiment, attempts }: JudgedRun): DiscoveryReport[] {
  const own = attempts.filter(({ row }) => row.discovery);
  const groups =
    own.length > 0 ? [...Map.groupBy(own, ({ row }) => JSON.stringify(row.discovery)).values()] : [[]];
  const { target = null, search } = experiment?.inputs.digests ?? {};
  return groups.map((group) => {
    const voids = group.filter(({ status }) => status === "void");
    const report = {
      path,
      ...(group[0]?.row.discovery ?? { target, hermetic: search === "hermetic" }),
      attempts: group.flatMap(attemptOf).toSorted((a, b) => a.attempt - b.attempt),
      voids: voids.length,
      voidReasons: reasonsFor("void", voids).map(wordStatusReason),
    };
    return { ...report, sentence: discoverySentence(report) };
  });
}

function attemptOf({ row, status, log }: Judged): DiscoveryAttempt[] {
  if (status === "void") return [];
  const { attempt, timedOut = false, tokens = null, flags = [], contamination = [] } = row;
  const folder = log && trialFolderOf(log);
  return [
    {
      ...{ attempt, log: log ?? null, app: status, timedOut, tokens },
      record: folder ? recordIn(folder) : null,
      fit: folder ? fitIn(readReview(folder)) : null,
      ...{ flags, contamination },
    },
  ];
}

function recordIn(folder: string): DiscoveryRecord | null {
  try {
    return readDiscovery(folder) ?? null;
  } catch (error) {
    if (error instanceof PdeskError) return null;
    throw error;
  }
}

function fitIn(review: Review | undefined): DiscoveryAttempt["fit"] {
  if (!review) return null;
  const { choice, target, note } = review.fit;
  return choice || target || note.trim()
    ? { choice, target, note, by: review.people.judged.trim() || null }
    : null;
}
