import { diffArrays } from "diff";
import type { ArmDifference } from "../../record/formats/comparison.ts";
import type { Arm } from "../../record/formats/experiment.ts";
import { findMode, SURFACES } from "../../record/formats/mode.ts";
import { nameList } from "../../system/text/name-list.ts";
import { shortened } from "../../system/text/short-text.ts";
import type { Matchup } from "./matchup.ts";

const NO_DOCS = "serves no docs";
const WITHHOLDS = "withholds";

type Side = Omit<Arm, "env"> & { env: Record<string, string | undefined> };

const LONGEST_QUOTE = 200;

/** Null where the inputs of the two were not recorded together. */
export function differencesIn({ base, candidate }: Matchup): ArmDifference[] | null {
  const { experiment, identity } = base.run;
  if (!experiment || identity !== candidate.run.identity) return null;
  const { arms, tasks } = experiment.inputs;
  const [before, after] = [base, candidate].map(({ arm }) => arms.find(({ name }) => name === arm));
  // Of a Harbor task that pdesk did not export, only the name is known.
  if (!before || !after || (experiment.environment.harbor && !(before.mode && after.mode))) return null;
  return differencesBetween(before, after, tasks[0]?.prompt ?? "");
}

/** "adds llms; is also told …", after the arm's name. */
export function differencesText(differences: readonly ArmDifference[]): string {
  return differences.map(({ text }) => text).join("; ") || "differs in nothing";
}

export function isDeprivation({ kind, text }: ArmDifference): boolean {
  return text === NO_DOCS || (kind === "docs" && text.includes(`${WITHHOLDS} /`));
}

/** What an arm has that its base does not, from their recorded inputs. `brief` is the request of an arm that has none of its own. */
export function differencesBetween(base: Side, arm: Side, brief: string): ArmDifference[] {
  const texts: [ArmDifference["kind"], (string | false)[]][] = [
    ["surfaces", surfaces(base, arm)],
    ["docs", docs(base, arm)],
    ["prompt", prompts(base.prompt ?? brief, arm.prompt ?? brief)],
    ["env", variables(base, arm)],
  ];
  return texts.flatMap(([kind, clauses]) =>
    clauses.some(Boolean) ? { kind, text: clauses.filter(Boolean).join(", and ") } : [],
  );
}

function surfaces(base: Side, arm: Side): (string | false)[] {
  const [before, after] = [base, arm].map(({ mode }) => findMode(mode ?? "none")?.surfaces);
  if (after?.size === 0 && before?.size) return [NO_DOCS];
  const added = SURFACES.filter((surface) => after?.has(surface) && !before?.has(surface));
  const removed = SURFACES.filter((surface) => before?.has(surface) && !after?.has(surface));
  return [clause("adds", added), clause("turns off", removed)];
}

function docs(base: Side, arm: Side): (string | false)[] {
  if ([base, arm].some(({ mode }) => mode === "none")) return [];
  const [before = {}, after = {}] = [base.docs, arm.docs];
  const names = Object.keys({ ...before, ...after })
    .filter((name) => before[name] !== after[name])
    .toSorted();
  const by = Object.groupBy(names, (name) => {
    if (after[name] === undefined) return arm.withheld?.includes(name) ? WITHHOLDS : "lacks";
    return before[name] === undefined ? "also has" : "changes";
  });
  return Object.entries(by).map(([verb, own]) => clause(verb, own));
}

function prompts(before: string, after: string): (string | false)[] {
  const sentences = (text: string): string[] =>
    text
      .trim()
      .split(/(?<=[.!?])\s+|\n\s*\n/)
      .map((each) => each.replace(/\s+/g, " "));
  const changes = diffArrays(sentences(before), sentences(after));
  const quote = (side: "added" | "removed"): string => {
    const text = changes.flatMap((change) => (change[side] ? change.value : [])).join(" ");
    return text && `"${shortened(text, LONGEST_QUOTE)}"`;
  };
  return [
    quote("added") && `is also told ${quote("added")}`,
    quote("removed") && `is not told ${quote("removed")}`,
  ];
}

function variables(base: Side, arm: Side): (string | false)[] {
  const names = Object.keys({ ...base.env, ...arm.env }).filter((name) => base.env[name] !== arm.env[name]);
  const { set = [], unset = [] } = Object.groupBy(names, (name) =>
    arm.env[name] === undefined ? "unset" : "set",
  );
  return [
    clause(
      "sets",
      set.map((name) => `${name}=${arm.env[name]}`),
    ),
    clause("unsets", unset),
  ];
}

function clause(verb: string, names: readonly string[]): string | false {
  return names.length > 0 && `${verb} ${nameList(names)}`;
}
