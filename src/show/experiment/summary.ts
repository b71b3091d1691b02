import type { Summary } from "../../score/experiment/report-format.ts";
import { betterAnswer } from "./answers/better.ts";
import { canDoAnswer } from "./answers/can-do.ts";
import { costAnswer } from "./answers/cost.ts";
import { toFixAnswer } from "./answers/to-fix.ts";
import { brief, fitted, needed, wordsIn } from "./answers/word-limit.ts";
import type { Report } from "./json.ts";

export type { Summary };

const QUESTIONS = ["Can agents do it?", "What should we fix?", "Which arm is better?", "What did it cost?"];
/** With the questions. It leaves the page's first screen room for the task and the agent. */
const MOST_WORDS = 124;

/** What a report says to someone who has never seen pdesk. Of several runs, it answers for the latest. */
export function summaryOf({ latest, ...whole }: Report): Summary {
  const report = latest?.report ?? whole;
  const which = `${latest?.isDated ? "latest" : "last"} of ${whole.runs.length} runs`;
  const scope = latest && [
    `These answers are for ${brief(report.runs[0]?.path ?? "")}, the ${which}.`,
    `For the ${which}:`,
  ];
  const answers = fitted(
    [
      [needed(...(scope ?? [])), ...(report.unrated ?? canDoAnswer(report))],
      toFixAnswer(report),
      betterAnswer(report),
      costAnswer(report),
    ],
    MOST_WORDS - wordsIn(QUESTIONS.join(" ")),
  );
  return QUESTIONS.map((question, at) => ({ question, answer: answers[at] ?? "" }));
}
