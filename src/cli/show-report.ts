import { findingsAcross } from "../findings/across-trials.ts";
import { readRuns } from "../record/runs/read-runs.ts";
import type { Side } from "../score/experiment/matchup.ts";
import { latestOf } from "../score/experiment/overview.ts";
import { reportOn } from "../score/experiment/report.ts";
import type { JudgedRun } from "../score/experiment/run.ts";
import { type Report, reportAsJson } from "../show/experiment/json.ts";
import { runEnding } from "../show/experiment/run-ending.ts";
import { detailsForTerminal, reportAsMarkdown, reportForTerminal } from "../show/experiment/text.ts";
import { warningTexts } from "../show/experiment/warnings.ts";
import type { DiscoveryReport } from "../studies/discovery/format.ts";
import { discoveryApart, discoverySides, withDiscovery } from "../studies/discovery/report.ts";
import { discoveryAddendum, discoveryAnswer } from "../studies/discovery/show/report.ts";
import { warn } from "../system/log.ts";
import { judgeRun } from "./judge-run.ts";
import { print, printJson } from "./output.ts";

export interface FullReport extends Report {
  discovery: DiscoveryReport[];
  discoverySides: Side[];
}

/** For `report`, and for the end of `run`. */
export async function readReport(paths: readonly string[], { pool = false } = {}): Promise<FullReport> {
  const runs: JudgedRun[] = [];
  for await (const run of readRuns(paths)) runs.push(await judgeRun(run));
  return fullReport(runs, pool);
}

function fullReport(runs: readonly JudgedRun[], pool: boolean): FullReport {
  const { rated, discovery } = discoveryApart(runs, { pool });
  const report = reportOn(runs, { pool, rated });
  const last = pool || runs.length < 2 ? undefined : latestOf(runs);
  return {
    ...report,
    findings: findingsAcross(report.withDocs),
    discovery,
    discoverySides: discoverySides(runs),
    latest: last && { report: fullReport([last.run], false), isDated: last.isDated },
    unrated: rated.length === 0 && discovery.length > 0 ? discoveryAnswer(discovery) : undefined,
  };
}

const AS_TEXT = { markdown: reportAsMarkdown, details: detailsForTerminal, terminal: reportForTerminal };
/** More warnings than this would push the answers off the screen. */
const MOST_WARNINGS = 3;

export function showReport(
  report: FullReport,
  format: "json" | keyof typeof AS_TEXT = "terminal",
  warnings: readonly string[] = warningTexts(report.warnings),
): void {
  for (const text of warnings) warn(text);
  if (format === "json") printJson(withDiscovery(reportAsJson(report), report.discovery));
  else print(AS_TEXT[format](report, discoveryAddendum(report.discovery)));
}

/** What `run` ends with. `said` are the warnings that it gave at its start, which are not given twice. */
export async function showRun(
  out: string,
  format: "json" | "details" | undefined,
  said: readonly string[],
): Promise<void> {
  const report = await readReport([out]);
  const unsaid = report.warnings.filter((each) => !(each.code === "stored" && said.includes(each.text)));
  const warnings = warningTexts(unsaid);
  if (format) return showReport(report, format, warnings);
  for (const text of warnings.slice(0, MOST_WARNINGS)) warn(text);
  print(runEnding(report, out, Math.max(0, warnings.length - MOST_WARNINGS)));
}
