import { shellWord } from "../system/shell/word.ts";
import { terminalTable } from "./table.ts";

export interface ExportResult {
  format: 1;
  out: string;
  /** The control first. */
  tasks: { name: string; task?: string; arm: string; mode: string; folder: string }[];
  oracle: boolean;
  /** Those that must be set where Harbor runs. */
  variables: string[];
  warnings: string[];
}

/** `example` has Harbor's names for the agent that the next step suggests, and for its maker. */
export function exportText(
  { out, tasks, oracle, variables }: ExportResult,
  example: { agent: string; maker: string },
): string {
  const run = `harbor run -p ${shellWord(out)}`;
  const steps = [
    variables.length > 0 ? `Next, with ${variables.join(", ")} set:` : "Next:",
    ...(oracle ? [`  ${run} -a oracle    # every reward should be 1`] : []),
    `  ${run} -a ${example.agent} -m ${example.maker}/MODEL -k 10 --job-name first`,
    "  pdesk report jobs/first --html report.html",
  ];
  const rows = tasks.map(({ arm, folder }) => [arm, folder]);
  return `${terminalTable(["Arm", "Task"], rows)}\n\n${steps.join("\n")}`;
}
