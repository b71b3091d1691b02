import type { ReadEvent } from "../record/formats/events.ts";
import { findMode } from "../record/formats/mode.ts";
import { usageError } from "../system/error.ts";
import { asText } from "../system/json.ts";
import { type ArmTally, addEvent, emptyTally } from "./arm-tally.ts";

const MOST_ARMS = 100;

/** Starts and docs requests name their mode. Every other event belongs to the arm last named. */
export function splitByArm(name: string): { tallies: ArmTally[]; add(event: ReadEvent): void } {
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
