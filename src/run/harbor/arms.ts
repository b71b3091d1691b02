import { noArms, TEAM_ROOM, UNASSIGNED } from "../../builtin/team-room/arms.ts";
import { parseMode } from "../../record/formats/mode.ts";
import { resolveArms, type ScenarioArm } from "../../serve/scenario/arms.ts";
import type { LoadedScenario } from "../../serve/scenario/load.ts";

/** As `run` has them. The team room has no docs, and so one arm. */
export async function armsToExport(
  scenario: LoadedScenario,
  words: readonly string[] | undefined,
): Promise<ScenarioArm[]> {
  if (!isTeamRoom(scenario)) return await resolveArms(scenario, words);
  if (words && words.join() !== UNASSIGNED) throw noArms();
  return [{ name: UNASSIGNED, mode: parseMode("none"), scenario, env: {} }];
}

function isTeamRoom({ name, source }: LoadedScenario): boolean {
  return source.builtIn && name === TEAM_ROOM;
}
