import { count } from "../../system/text/plural.ts";
import { placeText } from "../findings/section.ts";
import type { Addendum, Report } from "./json.ts";
import { totalText } from "./run-section.ts";
import { conclusionSentence } from "./sentences.ts";

/** The four questions that a report opens with, in order, as plain text. */
export type Summary = { question: string; answer: string }[];

export function summaryOf(report: Report, addendum?: Addendum): Summary {
  const sum = (key: "passes" | "scored"): number => report.arms.reduce((all, arm) => all + arm[key], 0);
  const [finding] = report.findings;
  const [conclusion] = report.conclusions;
  const [run] = report.runs;
  return [
    {
      question: "Can agents do it?",
      answer: addendum?.sentences[0] ?? `${sum("passes")} of ${count(sum("scored"), "attempt")} passed.`,
    },
    { question: "What should we fix?", answer: finding ? `${placeText(finding)}.` : "Nothing was found." },
    { question: "Which arm is better?", answer: conclusion ? conclusionSentence(conclusion) : "Not known." },
    { question: "What did it cost?", answer: (run && totalText(run.total)) ?? "Not known." },
  ];
}
