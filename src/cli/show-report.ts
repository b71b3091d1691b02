import { readRuns } from "../record/runs/read-runs.ts";
import { reportForTerminal } from "../show/experiment-terminal.ts";
import type { ReportWithDiscovery } from "../studies/discovery/format.ts";
import { reportWithDiscovery } from "../studies/discovery/report.ts";
import { discoverySections } from "../studies/discovery/sections.ts";
import { warn } from "../system/log.ts";
import { print, printJson } from "./output.ts";

export async function readReport(
  paths: readonly string[],
  { pool = false } = {},
): Promise<ReportWithDiscovery> {
  return reportWithDiscovery(await readRuns(paths), { pool });
}

/** `said` are the warnings that a run gave at its start. */
export function showReport(
  result: ReportWithDiscovery,
  json: boolean | undefined,
  said: readonly string[] = [],
): void {
  for (const warning of result.warnings) if (!said.some((each) => warning.includes(each))) warn(warning);
  if (json) printJson(result);
  else print(reportForTerminal(result, discoverySections(result.discovery)));
}
