import type { Remark } from "../../score/experiment/report-format.ts";
import { shellWord } from "../../system/shell/word.ts";
import { count } from "../../system/text/plural.ts";
import { sectionForTerminal } from "../terminal.ts";
import { brief } from "./answers/word-limit.ts";
import { type Report, wordStatusReason } from "./json.ts";
import { firstToReview } from "./report-sections.ts";
import { refusedNotes } from "./run-section.ts";
import { summaryForTerminal } from "./text.ts";

const LONGEST_REASON = 20;

/** What `run` ends with: the four answers, what else puts them in doubt, and the commands for the rest. */
export function runEnding(report: Report, out: string, unshownWarnings: number): string {
  const { arms, runs } = report;
  const doubts = [
    ...runs.flatMap(({ refusedHosts }) => refusedNotes(refusedHosts)),
    ...commonest(
      "An outside fault",
      arms.flatMap(({ voidReasons }) => voidReasons.map(wordStatusReason)),
    ),
    ...commonest(
      "A warning on an attempt",
      arms.flatMap(({ flags }) => flags),
    ),
    ...commonest(
      "What an agent saw",
      arms.flatMap(({ contamination }) => contamination),
    ),
    ...(unshownWarnings > 0 ? [`The full report has ${count(unshownWarnings, "more warning")}.`] : []),
  ];
  const [results, log] = [shellWord(out.replace(/^-/, "./-")), firstToReview(arms)];
  const commands = [
    `The page:     pdesk report ${results} --html report.html`,
    `Every table:  pdesk report ${results}`,
    ...(log ? [`To judge one: pdesk review ${shellWord(log)}`] : []),
  ];
  return [
    summaryForTerminal(report),
    ...(doubts.length > 0 ? [sectionForTerminal({ title: "In doubt", notes: doubts })] : []),
    sectionForTerminal({ title: "Next", notes: commands }),
  ].join("\n\n");
}

function commonest(label: string, remarks: readonly Remark[]): string[] {
  const [first] = remarks.toSorted((a, b) => b.attempts.length - a.attempts.length);
  return first ? [`${label}: ${brief(first.text, LONGEST_REASON)}`] : [];
}
