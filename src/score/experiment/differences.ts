import { diffArrays } from "diff";
import { type Arm, requestIn } from "../../record/formats/experiment.ts";
import { findMode, SURFACES } from "../../record/formats/mode.ts";
import { asText } from "../../system/json.ts";
import type { ArmDifference } from "./comparison-format.ts";
import type { Matchup } from "./matchup.ts";

/** An arm as it was recorded, or as it is planned, when it may still unset a variable. */
type ArmInputs = Omit<Arm, "env"> & { env: Record<string, string | undefined> };

type ListCode =
  "adds" | "installs" | "turns_off" | "withholds" | "lacks" | "also_has" | "changes" | "sets" | "unsets";

export type Change =
  | { code: "no_docs" }
  /** The names of surfaces, of parts of the docs, or of variables. Those that it sets are `NAME=VALUE`. */
  | { code: ListCode; names: string[] }
  /** The names of the two agents, or of the two models. Null is an agent's default model. */
  | { code: "agent" | "model"; to: string | null; from: string | null }
  /** The sentences of one arm's prompt that the other's lacks. */
  | { code: "told" | "not_told"; prompt: string };

/** One respect in which an arm is not its base. */
export interface Difference {
  kind: ArmDifference["kind"];
  changes: Change[];
}

/** Null where the inputs of the two were not recorded together. */
export function differencesIn({ base, candidate }: Matchup): Difference[] | null {
  const { experiment, identity } = base.run;
  if (!experiment || identity !== candidate.run.identity) return null;
  const { arms, tasks } = experiment.inputs;
  const [before, after] = [base, candidate].map(({ arm }) => arms.find(({ name }) => name === arm));
  // Of a Harbor task that pdesk did not export, only the name is known.
  if (!before || !after || (experiment.environment.harbor && !(before.mode && after.mode))) return null;
  return differencesBetween(before, after, tasks[0]?.prompt ?? "");
}

/** Whether the arm goes without docs, or without some page, on purpose. */
export function lacksDocs(differences: readonly Difference[] | null): boolean {
  const changes = differences?.flatMap((difference) => difference.changes) ?? [];
  return changes.some(({ code }) => code === "no_docs" || code === "withholds");
}

/** What an arm has that its base does not, from their recorded inputs. `brief` is the request of an arm that has none of its own. */
export function differencesBetween(base: ArmInputs, arm: ArmInputs, brief: string): Difference[] {
  const all: Difference[] = [
    { kind: "surfaces", changes: surfaces(base, arm) },
    { kind: "docs", changes: docs(base, arm) },
    { kind: "installs", changes: parts(base.installs, arm.installs, "installs") },
    { kind: "prompt", changes: prompts(requestIn(base, brief), requestIn(arm, brief)) },
    { kind: "env", changes: variables(base, arm) },
    { kind: "agent", changes: agents(base, arm) },
  ];
  return all.filter(({ changes }) => changes.length > 0);
}

function surfaces(base: ArmInputs, arm: ArmInputs): Change[] {
  const [before, after] = [base, arm].map(({ mode }) => findMode(mode ?? "none")?.surfaces);
  if (after?.size === 0 && before?.size) return [{ code: "no_docs" }];
  const added = SURFACES.filter((surface) => after?.has(surface) && !before?.has(surface));
  const removed = SURFACES.filter((surface) => before?.has(surface) && !after?.has(surface));
  return [...listed("adds", added), ...listed("turns_off", removed)];
}

function docs(base: ArmInputs, arm: ArmInputs): Change[] {
  if ([base, arm].some(({ mode }) => mode === "none")) return [];
  return parts(base.docs, arm.docs, "also_has", arm.withheld);
}

/** Compares the digests of parts, by their names. `added` is the code for a part that the base lacks. */
function parts(
  before: Record<string, string> = {},
  after: Record<string, string> = {},
  added: ListCode,
  withheld: readonly string[] = [],
): Change[] {
  const names = Object.keys({ ...before, ...after })
    .filter((name) => before[name] !== after[name])
    .toSorted();
  const by = Map.groupBy(names, (name): ListCode => {
    if (after[name] === undefined) return withheld.includes(name) ? "withholds" : "lacks";
    return before[name] === undefined ? added : "changes";
  });
  return [...by].flatMap(([code, own]) => listed(code, own));
}

function prompts(before: string, after: string): Change[] {
  const sentences = (text: string): string[] =>
    text
      .trim()
      .split(/(?<=[.!?])\s+|\n\s*\n/)
      .map((each) => each.replace(/\s+/g, " "));
  const changes = diffArrays(sentences(before), sentences(after));
  const only = (side: "added" | "removed", code: "told" | "not_told"): Change[] => {
    const prompt = changes.flatMap((change) => (change[side] ? change.value : [])).join(" ");
    return prompt ? [{ code, prompt }] : [];
  };
  return [...only("added", "told"), ...only("removed", "not_told")];
}

function variables(base: ArmInputs, arm: ArmInputs): Change[] {
  const names = Object.keys({ ...base.env, ...arm.env }).filter((name) => base.env[name] !== arm.env[name]);
  const { set = [], unset = [] } = Object.groupBy(names, (name) =>
    arm.env[name] === undefined ? "unset" : "set",
  );
  const assignments = set.map((name) => `${name}=${arm.env[name]}`);
  return [...listed("sets", assignments), ...listed("unsets", unset)];
}

function agents({ agent: before }: ArmInputs, { agent: after }: ArmInputs): Change[] {
  if (!before || !after || before.label === after.label) return [];
  const [from, to] = [before.about, after.about];
  if (from.name === to.name && from.command === to.command && from.model !== to.model)
    return [{ code: "model", to: asText(to.model) ?? null, from: asText(from.model) ?? null }];
  const nameOf = ({ label, about }: typeof before): string => {
    const name = from.name === to.name ? label : (asText(about.name) ?? label);
    return about.model ? `${name} (${about.model})` : name;
  };
  return [{ code: "agent", to: nameOf(after), from: nameOf(before) }];
}

function listed(code: ListCode, names: string[]): Change[] {
  return names.length > 0 ? [{ code, names }] : [];
}
