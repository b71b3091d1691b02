import { readLog } from "../evidence/log-reader.ts";
import type { LogSource } from "../evidence/log-sources.ts";
import { usageError } from "../formats/error.ts";
import type { ReadEvent } from "../formats/events.ts";
import { asText } from "../formats/json.ts";
import { findMode } from "../formats/mode.ts";
import type { ScoreResult } from "../formats/score.ts";
import { type ArmTally, addEvent, emptyTally, rowOf } from "./arm-tally.ts";
import { caveats } from "./caveats.ts";

const MOST_ARMS = 100;

/** One row for each arm of each log. */
export async function scoreLogs(sources: readonly LogSource[]): Promise<ScoreResult> {
  const result: ScoreResult = { format: 1, warnings: [], rows: [] };
  for (const { name, trial, chunks } of sources) {
    const arms = splitByArm(name);
    const health = await readLog(name, chunks, arms.add);
    result.warnings.push(...health.warnings);
    for (const tally of arms.tallies) {
      const subject = arms.tallies.length > 1 ? `${name} (${tally.arm})` : name;
      result.rows.push(rowOf(tally, trial, health.incomplete));
      result.warnings.push(...caveats(tally).map((caveat) => `${subject}: ${caveat}`));
    }
  }
  const ways = new Set(result.rows.flatMap(({ access }) => access ?? []));
  if (ways.size > 1 || ways.has("mixed")) {
    result.warnings.push(
      `The sandbox was reached in different ways (${[...ways].join(", ")}), and agents fetch differently over each.`,
    );
  }
  return result;
}

/** Starts and docs requests name their mode. Every other event belongs to the arm last named. */
function splitByArm(name: string): { tallies: ArmTally[]; add(event: ReadEvent): void } {
  let current = emptyTally(null, null);
  let currentSpelling: unknown;
  const tallies = [current];

  const enter = (spelling: string, arm: string | undefined): void => {
    const mode = findMode(spelling)?.name ?? spelling.normalize();
    currentSpelling = spelling;
    if (current.mode === null) Object.assign(current, { mode, arm: arm ?? mode });
    const known = tallies.findLast((tally) => tally.mode === mode && tally.arm === (arm ?? tally.arm));
    if (arm === undefined && current.mode === mode) return;
    current = known ?? emptyTally(arm ?? mode, mode);
    if (!known && tallies.push(current) > MOST_ARMS) {
      throw usageError(
        "too_many_arms",
        `${name} names more than ${MOST_ARMS} modes.`,
        "Keep a log for each.",
      );
    }
  };

  return {
    tallies,
    add(event) {
      const { evt, mode } = event;
      if (evt === "start") enter(String(mode), asText(event.arm));
      else if (evt === "docs_request" && mode !== currentSpelling && typeof mode === "string")
        enter(mode, undefined);
      addEvent(current, event);
    },
  };
}
