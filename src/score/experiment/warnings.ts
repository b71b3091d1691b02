import type { Experiment } from "../../record/formats/experiment.ts";
import { type ChangedInput, differingInputs } from "../../record/runs/changed-inputs.ts";
import type { ReadWarning } from "../../record/runs/warnings.ts";
import { type MixedAccess, mixedAccess } from "../warnings.ts";
import { type Difference, differencesIn } from "./differences.ts";
import { type AttemptNote, type Judged, labelOf } from "./judge.ts";
import type { Matchup } from "./matchup.ts";
import { type JudgedRun, type Unfinished, unfinishedIn, unfinishedShards } from "./run.ts";

/** What a reader must know before trusting a report or a comparison. show/experiment/warnings.ts words each. */
export type Warning =
  | ReadWarning
  // Of one run.
  | ({ code: "unfinished"; byHarbor: boolean; unfinishedShards: number[] } & Unfinished)
  | { code: "unplanned"; attempts: string[] }
  | { code: "reviewer_caveats"; attempts: { name: string; caveats: string[] }[] }
  | { code: "attempt_notes"; attempts: { name: string; notes: AttemptNote[] }[] }
  | MixedAccess
  // Of several runs.
  | { code: "separate_runs"; runs: number }
  | { code: "pooled"; runs: number }
  | { code: "pooled_alike"; path: string; earlier: string }
  | { code: "repeat_alike"; path: string; earlier: string; arm: string }
  | { code: "selected_tasks"; part: string; whole: string }
  // Of two arms.
  | { code: "several_arms"; path: string; arms: number }
  | { code: "tasks_in_one_arm"; arm: string; tasks: string[] }
  | { code: "unequal_attempts"; base: string; candidate: string; tasks: string[] }
  | { code: "not_interleaved"; base: string; candidate: string; changed: ChangedInput[] }
  | {
      code: "confounded";
      base: string;
      candidate: string;
      kinds: Difference["kind"][];
      /** Two arms of the run that differ in one thing only. */
      instead?: { base: string; candidate: string };
    };

export function unfinishedWarnings(run: JudgedRun): Warning[] {
  return unfinishedIn(run).map((unfinished) => ({
    code: "unfinished",
    ...unfinished,
    byHarbor: Boolean(run.experiment?.environment.harbor),
    unfinishedShards: unfinishedShards(run),
  }));
}

/** What judging a run's attempts brought up. */
export function attemptWarnings(experiment: Experiment | null, attempts: readonly Judged[]): Warning[] {
  const strays = experiment ? unplanned(experiment, attempts).map(nameOf) : [];
  const reviewed = attempts.flatMap((attempt) =>
    attempt.score?.row.caveats.length ? { name: nameOf(attempt), caveats: attempt.score.row.caveats } : [],
  );
  const noted = attempts
    .filter(({ notes }) => notes.length > 0)
    .map((attempt) => ({ name: nameOf(attempt), notes: attempt.notes }));
  const ways = [...new Set(attempts.flatMap(({ score }) => score?.row.access ?? []))];
  const warnings: (Warning | false)[] = [
    strays.length > 0 && { code: "unplanned", attempts: strays },
    reviewed.length > 0 && { code: "reviewer_caveats", attempts: reviewed },
    noted.length > 0 && { code: "attempt_notes", attempts: noted },
    ...mixedAccess(ways),
  ];
  return warnings.filter((warning) => warning !== false);
}

function nameOf(attempt: Judged): string {
  return `${attempt.arm} ${labelOf(attempt)}`;
}

function unplanned({ inputs, k }: Experiment, attempts: readonly Judged[]): Judged[] {
  const arms = new Set(inputs.arms.map(({ name }) => name.normalize()));
  const tasks = new Set(inputs.tasks.map(({ id }) => id.normalize()));
  return attempts.filter(({ arm, row }) => !arms.has(arm) || !tasks.has(row.task) || row.attempt > k);
}

/** Where two arms are less alike than a comparison supposes. */
export function matchupWarnings(matchup: Matchup): Warning[] {
  const { base, candidate, tasks, onlyIn } = matchup;
  const names = { base: base.name, candidate: candidate.name };
  const warnings = (["base", "candidate"] as const)
    .filter((arm) => onlyIn[arm].length > 0)
    .map((arm): Warning => ({ code: "tasks_in_one_arm", arm: names[arm], tasks: onlyIn[arm] }));
  const uneven = tasks.filter((task) => task.base.length !== task.candidate.length).map(({ task }) => task);
  if (uneven.length > 0) warnings.push({ code: "unequal_attempts", ...names, tasks: uneven });
  if (base.run.identity !== candidate.run.identity && base.run.experiment && candidate.run.experiment) {
    const changed = differingInputs(base.run.experiment.inputs, candidate.run.experiment.inputs);
    warnings.push({ code: "not_interleaved", ...names, changed });
  }
  return [...warnings, ...confounded(matchup)];
}

/** With two things changed at once, a result is the doing of neither alone. Another arm may hold one of them still. */
function confounded(matchup: Matchup): Warning[] {
  const { base, candidate } = matchup;
  const kinds = differencesIn(matchup)?.map(({ kind }) => kind) ?? [];
  if (kinds.length < 2) return [];
  const nearer = base.run.arms.find(
    (arm) => differencesIn({ ...matchup, base: { ...base, arm } })?.length === 1,
  );
  const instead = nearer ? { base: nearer, candidate: candidate.arm } : undefined;
  return [{ code: "confounded", base: base.name, candidate: candidate.name, kinds, instead }];
}

/** A rerun of the lost tasks, added to the run that lost them, would count the same bad luck as evidence. */
export function selectionWarnings(earlier: JudgedRun, later: JudgedRun): Warning[] {
  const [one, other] = [earlier, later].map(({ attempts }) => new Set(attempts.map(({ row }) => row.task)));
  if (!one || !other || one.size === other.size || !(one.isSubsetOf(other) || other.isSubsetOf(one)))
    return [];
  const [part, whole] = one.size < other.size ? [earlier, later] : [later, earlier];
  return [{ code: "selected_tasks", part: part.path, whole: whole.path }];
}
