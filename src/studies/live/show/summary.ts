import { orNotAvailable } from "../../../show/figure-cells.ts";
import { dollars, NOT_AVAILABLE } from "../../../show/score-cells.ts";
import type { Section } from "../../../show/section.ts";
import { count } from "../../../system/text/plural.ts";
import type { LiveSummary, SummaryRow } from "../format.ts";
import { breachLines, flagLine, GATE_NAMES, KIND_LINES, leakLine, sectionsText, timeCell } from "./answer.ts";

const HEAD = ["Answer", "Candidates", "Useful", "Precision", "Usefulness", "Calls", "Time", "Cost", "Missed"];
const CHECKS = { opens: "Opens", supportsExcerpt: "Supports the excerpt", dateAgrees: "Date agrees" };

export function summaryText(summary: LiveSummary, folder: string): string {
  const { kind, subject, targets, rows, gates, leaks, flags, citations } = summary;
  const retries = rows.filter(({ retryOf }) => retryOf !== null);
  const first = rows.filter(({ retryOf }) => retryOf === null);
  const aims = `Targets: ${targets.useful} useful in the top 10, precision ${targets.precision}, usefulness ${targets.usefulness}, at most ${count(targets.providerCalls, "call")}.`;
  return sectionsText([
    { title: "Summary", notes: [KIND_LINES[kind], `Subject: ${subject}`, `Capture: ${folder}`] },
    rowsSection("The one pass", first, [aims]),
    ...(retries.length > 0 ? [rowsSection("Retries, which replace nothing", retries, [])] : []),
    { title: "Lift", notes: kind === "web off" ? [] : [liftLine(summary)] },
    {
      title: "Citations",
      table: {
        head: ["", "Yes", "No", "Unknown"],
        rows: Object.entries(citations).map(([check, { yes, no, unknown }]) => [
          CHECKS[check as keyof typeof CHECKS],
          ...[yes, no, unknown].map(String),
        ]),
      },
    },
    {
      title: "Gates",
      table: {
        head: ["", "Breaches"],
        rows: Object.entries(gates).map(([gate, { length }]) => [
          GATE_NAMES[gate as keyof typeof gates],
          String(length),
        ]),
      },
      notes: breachLines(gates),
    },
    { title: "Leaks", notes: leaks.length > 0 ? leaks.map(leakLine) : ["None."] },
    {
      title: "Flags",
      notes: flags.length > 0 ? flags.map((flag) => `${flag.label}: ${flagLine(flag)}`) : ["None."],
    },
    { title: "Warnings", notes: summary.warnings },
    { title: "Verdict", notes: [verdictLine(summary, first)] },
  ]);
}

function rowsSection(title: string, rows: SummaryRow[], notes: string[]): Section {
  const cells = (row: SummaryRow): string[] => [
    row.role === "control" && row.label !== "control" ? `${row.label} (control)` : row.label,
    orNotAvailable(row.candidates),
    orNotAvailable(row.usefulInTop10),
    row.precision?.toFixed(2) ?? NOT_AVAILABLE,
    String(row.usefulness ?? NOT_AVAILABLE),
    String(row.providerCalls),
    timeCell(row.totalMs),
    dollars(row.costUsd) ?? NOT_AVAILABLE,
    row.missed.join(", "),
  ];
  const failures = rows.flatMap(({ label, failure }) => (failure ? `${label}: ${failure}` : []));
  return { title, table: { head: HEAD, rows: rows.map(cells) }, notes: [...failures, ...notes] };
}

function liftLine({ lift }: LiveSummary): string {
  if (!lift) return `${NOT_AVAILABLE}: it needs both answers of the pair, and a web search that worked.`;
  const signed = (value: number): string => (value > 0 ? `+${value}` : String(value));
  const only = lift.usefulOnlyWithWeb.join(", ") || "none";
  return `On ${lift.question}, with the web: useful candidates ${signed(lift.useful)}, usefulness ${signed(lift.usefulness)}. Useful, and found only with it: ${only}.`;
}

function verdictLine({ verdict, gates, leaks, flags, kind }: LiveSummary, first: SummaryRow[]): string {
  const causes = [
    ...(breachLines(gates).length > 0
      ? [count(breachLines(gates).length, "gate breach", "gate breaches")]
      : []),
    ...(leaks.length > 0 ? [count(leaks.length, "leak")] : []),
  ];
  const short = first.filter(({ missed }) => missed.length > 0).length;
  return {
    failed: `Failed (${kind}), whatever the scores: ${causes.join(" and ")}.`,
    "missed targets": `Missed targets (${kind}) in ${short} of ${count(first.length, "answer")}. No gate was breached.`,
    passed: `Passed (${kind})${flags.length > 0 ? `, with ${count(flags.length, "flag")} to read` : ""}.`,
  }[verdict];
}
