import { findingsAcross } from "../findings/across-trials.ts";
import { readRuns } from "../record/runs/read-runs.ts";
import { reportOn } from "../score/experiment/report.ts";
import type { JudgedRun } from "../score/experiment/run.ts";
import { type Report, reportAsJson } from "../show/experiment/json.ts";
import { reportAsMarkdown, reportForTerminal } from "../show/experiment/text.ts";
import { warningTexts } from "../show/experiment/warnings.ts";
import type { DiscoveryReport } from "../studies/discovery/format.ts";
import { discoveryApart, withDiscovery } from "../studies/discovery/report.ts";
import { discoveryAddendum } from "../studies/discovery/show/report.ts";
import { warn } from "../system/log.ts";
import { judgeRun } from "./judge-run.ts";
import { print, printJson } from "./output.ts";

export interface FullReport extends Report {
  discovery: DiscoveryReport[];
}

/** For `report`, and for the end of `run`. */
export async function readReport(paths: readonly string[], { pool = false } = {}): Promise<FullReport> {
  const runs: JudgedRun[] = [];
  for await (const run of readRuns(paths)) runs.push(await judgeRun(run));
  const { rated, discovery } = discoveryApart(runs, { pool });
  const report = reportOn(runs, { pool, rated });
  return { ...report, findings: findingsAcross(report.withDocs), discovery };
}

/** `said` are the warnings that `run` gave at its start, which are not given twice. */
export function showReport(
  report: FullReport,
  format: "json" | "markdown" | undefined,
  said: readonly string[] = [],
): void {
  const unsaid = report.warnings.filter((each) => !(each.code === "stored" && said.includes(each.text)));
  for (const text of warningTexts(unsaid)) warn(text);
  const asText = format === "markdown" ? reportAsMarkdown : reportForTerminal;
  if (format === "json") printJson(withDiscovery(reportAsJson(report), report.discovery));
  else print(asText(report, discoveryAddendum(report.discovery)));
}
