import type { Side } from "../../record/formats/change.ts";
import { type RoundsSoFar, type RoundsTest, roundsToGo } from "../../score/statistics/rounds.ts";
import type { SeenAttempt } from "./seen-attempt.ts";

/** Whether one version of the docs is worse than the other, at some tasks. They take the rounds in turn. */
export interface Question {
  tasks: readonly string[];
  suspect: Side;
  test: RoundsTest;
  wentBadly(attempt: SeenAttempt, side: Side): boolean;
}

/** The nth attempt that passed or failed, counted from 0, at a task with one version. */
export interface Wanted {
  task: string;
  side: Side;
  nth: number;
}

/** With an empty `wanted` the question is settled. Otherwise those attempts are needed, whatever any of them shows. */
export interface Standing {
  isWorse: boolean;
  wanted: Wanted[];
}

/**
 * Plays the rounds with the attempts in the order in which they were begun. So the answer is the same whether an attempt
 * is new or reused, and whichever ends first.
 */
export function standingOf(
  { tasks, suspect, test, wentBadly }: Question,
  attemptAt: (wanted: Wanted) => SeenAttempt | undefined,
): Standing {
  const other = suspect === "after" ? "before" : "after";
  const [soFar, wanted]: [RoundsSoFar, Wanted[]] = [{ falls: 0, others: 0 }, []];
  const triedAgain = new Map<string, number>();
  const isBad = (place: Wanted): boolean | undefined => {
    const attempt = attemptAt(place);
    if (!attempt) wanted.push(place);
    return attempt && wentBadly(attempt, place.side);
  };

  // Rounds whose result is not in yet may go either way, so play goes on only while no result of theirs could end it.
  for (let round = 0, open = 0; open < roundsToGo(test, soFar); round++) {
    const task = tasks[round % tasks.length] ?? "";
    const suspectIsBad = isBad({ task, side: suspect, nth: Math.floor(round / tasks.length) });
    const nth = triedAgain.get(task) ?? 0;
    if (suspectIsBad) triedAgain.set(task, nth + 1);
    const otherIsBad = suspectIsBad ? isBad({ task, side: other, nth }) : suspectIsBad === false || undefined;
    if (otherIsBad === undefined || open > 0) open++;
    else soFar[otherIsBad ? "others" : "falls"]++;
  }
  return { isWorse: soFar.falls >= test.falls, wanted };
}
