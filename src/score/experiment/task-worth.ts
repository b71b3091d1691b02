import type { ArmData } from "./arm-report.ts";
import { columnsOf } from "./columns.ts";
import type { TaskTally } from "./comparison-format.ts";
import type { Side } from "./matchup.ts";
import type { TaskWorth } from "./report-format.ts";
import { byTask, scoredOf } from "./tallies.ts";

/** The figures that still tell arms apart where every attempt passes. */
export const EFFORT = ["tokens", "agentMs", "wrongCalls", "deadEnds"] as const;

/** What each task of an experiment on docs can tell. An experiment with no docs in any arm has none. */
export function taskWorth(arms: ReadonlyMap<Side, ArmData>): TaskWorth[] {
  const all = [...arms].filter(([, { mode }]) => mode !== null);
  const attempts = all.map(([side, arm]) => ({ arm, byId: byTask(scoredOf(side.attempts)) }));
  const ids = new Set(all.flatMap(([, { tasks }]) => tasks.map(({ task }) => task)));
  return Array.from(ids, (task) => {
    const tallies = (withDocs: boolean): TaskTally[] =>
      all.flatMap(([, { mode, tasks }]) =>
        (mode !== "none") === withDocs ? tasks.filter((each) => each.task === task && each.scored > 0) : [],
      );
    const withDocs = tallies(true);
    const allPassed = withDocs.length > 0 && withDocs.every(({ passes, scored }) => passes === scored);
    const compared = attempts.flatMap(({ byId }) => byId.get(task) ?? []);
    const effort = attempts.flatMap(({ arm, byId }) => {
      const own = byId.get(task);
      if (!allPassed || !own || arm.mode === "none") return [];
      const { tokens, agentMs, wrongCalls, deadEnds } = columnsOf(own, compared);
      return { arm: arm.name, tokens, agentMs, wrongCalls, deadEnds };
    });
    return { task, tells: whatItTells(withDocs, tallies(false), allPassed), allPassed, effort };
  });
}

function whatItTells(withDocs: TaskTally[], bare: TaskTally[], allPassed: boolean): TaskWorth["tells"] {
  const every = [...withDocs, ...bare];
  if (bare.some(({ passes }) => passes > 0)) return "passed_without_docs";
  if (withDocs.length === 0) return "unknown";
  if (every.every(({ passes, undetermined }) => passes + undetermined === 0)) return "failed_by_all";
  if (allPassed && bare.length === 0) return "passed_by_all";
  if (allPassed) return bare.some(({ undetermined }) => undetermined > 0) ? "unknown" : "needs_docs";
  const hasFailure = withDocs.some(({ passes, undetermined, scored }) => passes + undetermined < scored);
  return hasFailure && withDocs.some(({ passes }) => passes > 0) ? "varies" : "unknown";
}

/** Whether pass rates have nothing to say of the arms with docs. */
export function allPass(tasks: readonly TaskWorth[]): boolean {
  return tasks.length > 0 && tasks.every(({ allPassed }) => allPassed);
}
