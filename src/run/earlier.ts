import { join } from "node:path";
import { debriefCharge } from "../record/debrief-file.ts";
import type { Attempt } from "../record/formats/attempt.ts";
import { costAt, type Prices } from "../record/formats/money.ts";
import { transcriptsIn } from "../record/transcripts/files.ts";
import { readTranscript } from "../record/transcripts/read.ts";
import { PdeskError } from "../system/error.ts";
import type { Grid } from "./grid.ts";
import { addAttempt, emptyTally, labelIn, type Tally } from "./tally.ts";

/** Of the attempts that a results folder holds. One that was made with no prices is counted at those given now. */
export async function tallyOfEarlier(
  folder: string,
  attempts: readonly Attempt[],
  grid: Grid,
): Promise<Tally> {
  const tally = emptyTally();
  for (const attempt of attempts) {
    const arm = grid.arms.find(({ name }) => name === attempt.arm);
    const costUsd =
      attempt.costUsd ?? (await costAtPrices(folder, attempt, grid.runnerOf(arm ?? {}).agent.prices));
    addAttempt(tally, { ...attempt, costUsd }, labelIn(arm), debriefCharge(folder, attempt));
  }
  return tally;
}

/** A row has only the sum of its tokens, so their kinds are read from its transcript. Null where that cannot be done. */
export async function costAtPrices(
  folder: string,
  { trial }: Attempt,
  prices: Prices | undefined,
): Promise<number | null> {
  if (!prices || trial === undefined) return null;
  try {
    const files = transcriptsIn(join(folder, trial));
    const tokens = files.length > 0 && (await readTranscript(files, () => null)).tokens;
    return tokens ? costAt(prices, tokens) : null;
  } catch (error) {
    if (error instanceof PdeskError) return null;
    throw error;
  }
}
