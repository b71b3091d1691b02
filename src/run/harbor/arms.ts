import { parseMode } from "../../record/formats/mode.ts";
import { resolveArms, type ScenarioArm } from "../../serve/scenario/arms.ts";
import type { LoadedScenario } from "../../serve/scenario/load.ts";
import { type Builtins, noArms, testsPackages, UNASSIGNED } from "../builtin.ts";

/** As `run` has them. */
export async function armsToExport(
  scenario: LoadedScenario,
  words: readonly string[] | undefined,
  builtins: Builtins,
): Promise<ScenarioArm[]> {
  if (!testsPackages(scenario, builtins)) return await resolveArms(scenario, words);
  if (words && words.join() !== UNASSIGNED) throw noArms(scenario);
  return [{ name: UNASSIGNED, mode: parseMode("none"), scenario, env: {} }];
}
