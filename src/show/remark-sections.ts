import type { ArmReport, Hint } from "../score/experiment/report-format.ts";
import { nameList } from "../system/text/name-list.ts";
import { count } from "../system/text/plural.ts";
import { oneLine, shortened } from "../system/text/short-text.ts";
import { listed } from "./failure-sections.ts";
import { masked } from "./masked.ts";
import type { Section } from "./section.ts";

const LONGEST_QUOTE = 300;

const KINDS = [
  ["Voids", "voidReasons"],
  ["Undetermined", "undeterminedReasons"],
  ["Flags", "flags"],
  ["Contamination", "contamination"],
] as const;

/** These quote an agent or a check, so they are masked, and only then shortened. */
function quoted(text: string): string {
  return shortened(oneLine(masked(text)), LONGEST_QUOTE);
}

export function remarkSections(arms: readonly ArmReport[]): Section[] {
  return KINDS.flatMap(([title, key]) =>
    listed(
      title,
      arms.flatMap((arm) =>
        arm[key].map(({ text, attempts }) => [
          `${arm.name}, ${count(attempts.length, "time")}: ${quoted(text)}`,
          nameList([...new Set(attempts)], 5),
        ]),
      ),
    ),
  );
}

export function hintSections(hints: readonly Hint[]): Section[] {
  const where = ({ task, arm, attempts, of }: Hint): string => `${task} in ${arm} (${attempts} of ${of})`;
  const commonest = hints.toSorted((a, b) => b.attempts / b.of - a.attempts / a.of);
  const { checks = [], patterns = [] } = Object.groupBy(commonest, ({ kind }) =>
    kind === "check" ? "checks" : "patterns",
  );
  return [
    ...listed(
      "Checks that failed",
      Array.from(
        Map.groupBy(checks, ({ task, arm }) => `${task} in ${arm}`),
        ([name, own]) => [
          name,
          ...own.map(({ text, attempts, of }) => `${attempts} of ${of}: ${quoted(text)}`),
        ],
      ),
    ),
    ...listed(
      "Reading the failures",
      Array.from(
        Map.groupBy(patterns, ({ text }) => text),
        ([text, own]) => [text, nameList(own.map(where))],
      ),
    ),
  ];
}
