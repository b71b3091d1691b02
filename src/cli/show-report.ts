import type { ReportResult } from "../record/formats/report.ts";
import { reportForTerminal } from "../show/experiment-terminal.ts";
import { warn } from "../system/log.ts";
import { print, printJson } from "./output.ts";

/** `said` are the warnings that a run gave at its start. */
export function showReport(
  result: ReportResult,
  json: boolean | undefined,
  said: readonly string[] = [],
): void {
  for (const warning of result.warnings) if (!said.some((each) => warning.includes(each))) warn(warning);
  if (json) printJson(result);
  else print(reportForTerminal(result));
}
