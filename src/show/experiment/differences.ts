import type { ComparisonData } from "../../score/experiment/comparison.ts";
import { type Change, type Difference, lacksDocs } from "../../score/experiment/differences.ts";
import { nameList } from "../../system/text/name-list.ts";
import { shortened } from "../../system/text/short-text.ts";
import { masked } from "../masked.ts";
import type { Section } from "../section.ts";

const LONGEST_QUOTE = 200;

const VERBS: Record<Change["code"], string> = {
  no_docs: "serves no docs",
  adds: "adds",
  installs: "installs",
  turns_off: "turns off",
  withholds: "withholds",
  lacks: "lacks",
  also_has: "also has",
  changes: "changes",
  told: "is also told",
  not_told: "is not told",
  sets: "sets",
  unsets: "unsets",
  agent: "is run by",
  model: "uses the model",
};

function changeClause(change: Change): string {
  const verb = VERBS[change.code];
  if ("from" in change)
    return `${verb} ${change.to ?? "that is the default"} in place of ${change.from ?? "the default"}`;
  if ("names" in change) return `${verb} ${nameList(change.names)}`;
  return "prompt" in change ? `${verb} "${shortened(change.prompt, LONGEST_QUOTE)}"` : verb;
}

export function differenceText({ changes }: Difference): string {
  return changes.map(changeClause).join(", and ");
}

/** "adds llms; is also told …", after the arm's name. */
export function differencesText(differences: readonly Difference[]): string {
  return differences.map(differenceText).join("; ") || "differs in nothing";
}

export function differencesSection(comparisons: readonly ComparisonData[]): Section[] {
  const items = comparisons.flatMap(({ base, candidate, differences }) =>
    differences ? [[`Against ${base}, ${candidate} ${masked(differencesText(differences))}.`]] : [],
  );
  const notes = comparisons.some(({ differences }) => lacksDocs(differences))
    ? [
        "No page is blamed for what fails in an arm that lacks docs on purpose. Its outcomes show what they were worth.",
      ]
    : [];
  return items.length > 0 ? [{ title: "What differed between the arms", items, notes }] : [];
}
