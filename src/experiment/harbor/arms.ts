import { usageError } from "../../formats/error.ts";
import { parseMode } from "../../formats/mode.ts";
import { resolveArms, type ScenarioArm } from "../../scenarios/arms.ts";
import type { LoadedScenario } from "../../scenarios/load.ts";

const TEAM_ROOM_ARM = "unassigned";

/** As `run` has them. The team room has no docs, and so one arm. */
export async function armsToExport(
  scenario: LoadedScenario,
  words: readonly string[] | undefined,
): Promise<ScenarioArm[]> {
  if (!isTeamRoom(scenario)) return await resolveArms(scenario, words);
  if (words && words.join() !== TEAM_ROOM_ARM)
    throw usageError("usage", "The team room has no docs of its own, so it has no --arms.", "Leave it out.");
  return [{ name: TEAM_ROOM_ARM, mode: parseMode("none"), scenario, env: {} }];
}

export function isTeamRoom({ name, source }: LoadedScenario): boolean {
  return source.builtIn && name === "team-room";
}
