import { scoreWarningText } from "../../show/score-warnings.ts";
import { nameList } from "../../system/text/name-list.ts";
import { count } from "../../system/text/plural.ts";
import { mixedAccess } from "../warnings.ts";
import { type Judged, labelOf } from "./judge.ts";
import { remarksOf } from "./remarks.ts";

const MOST_KINDS = 20;

/** The reviewers' caveats and the scorer's warnings, each once however many trials share it. */
export function trialWarnings(attempts: readonly Judged[]): string[] {
  const lines = (said: (attempt: Judged) => string[] | undefined): string[] =>
    remarksOf(attempts, said, (attempt) => `${attempt.arm} ${labelOf(attempt)}`).map(
      ({ text, attempts: names }) => `${nameList(names, 2)}: ${text}`,
    );
  const remarks = lines(({ notes }) => notes);
  const caveats = lines(({ score }) => score?.row.caveats.map((caveat) => `the reviewer notes: ${caveat}`));
  const warnings = [...caveats, ...remarks.slice(0, MOST_KINDS)];
  if (remarks.length > MOST_KINDS)
    warnings.push(
      `${count(remarks.length - MOST_KINDS, "more warning")} on single trials: \`pdesk score LOG\` shows each.`,
    );
  const distinct = (of: (attempt: Judged) => string | string[] | null | undefined): string[] => [
    ...new Set(attempts.flatMap((attempt) => (attempt.status === "void" ? [] : (of(attempt) ?? [])))),
  ];
  warnings.push(...mixedAccess(distinct(({ score }) => score?.row.access)).map(scoreWarningText));
  return warnings;
}
