import { differingInputs } from "../../record/runs/changed-inputs.ts";
import type { Run } from "../../record/runs/read-runs.ts";
import { shellWord } from "../../system/shell/word.ts";
import { nameList } from "../../system/text/name-list.ts";
import { differencesIn } from "./differences.ts";
import type { Matchup } from "./matchup.ts";

const KIND_NAMES = { surfaces: "its surfaces", docs: "its docs", prompt: "its prompt", env: "its variables" };

/** Where two arms are less alike than a comparison supposes. */
export function matchupWarnings(matchup: Matchup): string[] {
  const { base, candidate, tasks, onlyIn } = matchup;
  const warnings = (["base", "candidate"] as const).flatMap((arm) =>
    onlyIn[arm].length > 0
      ? [
          `Only ${matchup[arm].name} has scored attempts at ${nameList(onlyIn[arm])}, so the comparison leaves ${onlyIn[arm].length > 1 ? "them" : "it"} out.`,
        ]
      : [],
  );
  const uneven = tasks.filter((task) => task.base.length !== task.candidate.length).map(({ task }) => task);
  if (uneven.length > 0) {
    warnings.push(
      `${base.name} and ${candidate.name} have unequal attempts at ${nameList(uneven)}. Rates weigh tasks equally, while the p-value and tokens per success weigh them by their attempts.`,
    );
  }
  if (base.run.identity !== candidate.run.identity && base.run.experiment && candidate.run.experiment) {
    const differences = differingInputs(base.run.experiment.inputs, candidate.run.experiment.inputs);
    warnings.push(
      `${base.name} and ${candidate.name} were not interleaved in one experiment, so whatever changed between the runs counts as the candidate's doing.${differences.length > 0 ? ` Their inputs differ in ${differences.join("; ")}.` : ""}`,
    );
  }
  return [...warnings, ...confounded(matchup)];
}

/** With two things changed at once, a result is the doing of neither alone. Another arm may hold one of them still. */
function confounded(matchup: Matchup): string[] {
  const { base, candidate } = matchup;
  const kinds = differencesIn(matchup)?.map(({ kind }) => KIND_NAMES[kind]) ?? [];
  if (kinds.length < 2) return [];
  const nearer = base.run.arms.find(
    (arm) => differencesIn({ ...matchup, base: { ...base, arm } })?.length === 1,
  );
  const remedy = nearer
    ? ` For one alone, give \`pdesk compare\` --base ${shellWord(nearer)} --candidate ${shellWord(candidate.arm)}.`
    : "";
  return [
    `${candidate.name} differs from ${base.name} in ${kinds.join(" and in ")}, so its result cannot be put down to one of them.${remedy}`,
  ];
}

/** A rerun of the lost tasks, added to the run that lost them, would count the same bad luck as evidence. */
export function selectionWarnings(earlier: Run, later: Run): string[] {
  const [one, other] = [earlier, later].map(({ attempts }) => new Set(attempts.map(({ row }) => row.task)));
  if (!one || !other || one.size === other.size || !(one.isSubsetOf(other) || other.isSubsetOf(one)))
    return [];
  const [part, whole] = one.size < other.size ? [earlier, later] : [later, earlier];
  return [
    `${part.path} has only some of the tasks of ${whole.path}. If they were picked for how they did there, a p-value over both is too small: compare ${part.path} alone.`,
  ];
}
