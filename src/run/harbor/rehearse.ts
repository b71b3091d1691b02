import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { graderOf } from "../../grade/grader.ts";
import { differingParts } from "../../serve/docs/differing-parts.ts";
import type { ScenarioArm } from "../../serve/scenario/arms.ts";
import { type LoadedScenario, loadScenario } from "../../serve/scenario/load.ts";
import { environmentError, PdeskError, usageError } from "../../system/error.ts";
import { progress } from "../../system/log.ts";
import { scratchFolder } from "../../system/process/scratch-folder.ts";
import { nameList } from "../../system/text/name-list.ts";
import type { Builtins } from "../builtin.ts";
import type { RunRequest } from "../plan.ts";
import type { Carried } from "./carry.ts";
import { writeFiles } from "./file-set.ts";
import { armsToExport } from "./open-task.ts";

const REMEDY =
  "Move what it needs into the scenario's folder, as files that are not hidden and not in node_modules.";
const IN_A_COPY =
  "It ran in a copy without hidden files, node_modules or links that leave the folder, so have it install what it needs.";

/**
 * Loads the scenario from nothing but the files that go along, and refuses if any arm would differ. It gives an
 * account's variables, whose names the instruction must hold and only `setup` can tell.
 */
export async function rehearse(
  carried: Carried,
  arms: readonly ScenarioArm[],
  { builtins, signal }: Pick<RunRequest, "builtins" | "signal">,
): Promise<Record<string, string>> {
  await using scratch = scratchFolder();
  writeFiles(scratch.path, carried.files);
  const name = carried.files.size > 0 ? join(scratch.path, carried.name) : carried.name;
  const copy = await loaded(name, arms, builtins).catch((error: unknown) => {
    if (!(error instanceof PdeskError)) throw error;
    const problem = error.message.replaceAll(`${name}/`, "");
    throw usageError(
      "not_exportable",
      `The scenario would not be the same in a container. ${problem}`,
      REMEDY,
    );
  });
  const { builtIn, config } = copy.source;
  if (builtIn || (config.setup ?? config.api?.command) === undefined) return {};
  progress("Trying the scenario's commands once, with only the files that go along.");
  const folder = join(scratch.path, "trial");
  mkdirSync(folder);
  await using backend = await copy.openBackend?.({ folder, signal }).catch((error: unknown) => {
    if (!(error instanceof PdeskError)) throw error;
    throw environmentError(error.code, error.message, `${error.remedy} ${IN_A_COPY}`);
  });
  return { ...backend?.variables };
}

async function loaded(
  name: string,
  arms: readonly ScenarioArm[],
  builtins: Builtins,
): Promise<LoadedScenario> {
  const copy = await loadScenario(name, { builtins });
  for (const task of copy.tasks) await graderOf(copy, task, builtins);
  for (const arm of arms) {
    const [same] = await armsToExport(copy, [arm.name], builtins);
    if (!same || same.scenario.corpus.digest === arm.scenario.corpus.digest) continue;
    const parts = differingParts([arm.scenario, same.scenario]).flatMap((own) => Object.keys(own));
    const where = parts.length > 0 ? `, in ${nameList([...new Set(parts)])}` : "";
    throw usageError("not_exportable", `The docs of the arm ${arm.name} would differ${where}.`, REMEDY);
  }
  return copy;
}
