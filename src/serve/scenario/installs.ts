import { join, relative } from "node:path";
import type { DocsText } from "../../record/formats/docs-text.ts";
import { INSTRUCTIONS_PAGE } from "../../record/formats/installed.ts";
import type { ScenarioConfig } from "../../record/formats/scenario.ts";
import type { DeclaredArm } from "../../record/formats/scenario-arm.ts";
import { listOf } from "../../record/formats/scenario-fields.ts";
import type { KeyPath } from "../../system/json.ts";
import { readTextFile } from "../../system/text/text-file.ts";
import type { Installs } from "../docs/installs.ts";
import { readSkills, type Skill } from "../docs/skills.ts";
import { kindOfSkillPath } from "./named-paths.ts";
import { pathFrom, SCENARIO_FILE, type ScenarioSource } from "./scenario-file.ts";

const INSTRUCTIONS_LIMIT_MIB = 1;

/** Where a scenario's files are, and the folder from which a finding names them. */
interface Origin {
  source: ScenarioSource;
  docs: { folder?: string };
}

/** As for a page, a finding names the file from the docs folder. Without one, it is from the scenario's. */
function sourceNamer({ source, docs }: Origin): (path: string) => string {
  return (path) => relative(docs.folder ?? source.folder, path).replaceAll("\\", "/");
}

/** The skills that a key of scenario.yaml names. */
export function skillsNamed(origin: Origin, key: KeyPath, paths: string | string[] | undefined): Skill[] {
  const onDisk = listOf(paths).map((path) => origin.source.onDisk(key, path, kindOfSkillPath(path)));
  const sourceOf = sourceNamer(origin);
  const skills = readSkills(onDisk, sourceOf);
  const own = sourceOf(join(origin.source.folder, SCENARIO_FILE));
  if (skills.some(({ files }) => files.some(({ source }) => source === own)))
    throw origin.source.mistake(
      key,
      "names a skill whose folder holds the scenario, which the agent must not see",
      "Move the skill to a folder of its own, or name its SKILL.md alone.",
    );
  return skills;
}

/** What an arm installs for its agent. Undefined where that is nothing. */
export function installsOf(origin: Origin, arm: DeclaredArm, key: KeyPath): Installs | undefined {
  const skills = skillsNamed(origin, [...key, "skills"], arm.skills);
  const instructions =
    arm.instructions === undefined
      ? undefined
      : instructionsAt(origin, [...key, "instructions"], arm.instructions);
  return skills.length > 0 || instructions ? { skills, instructions } : undefined;
}

function instructionsAt(origin: Origin, key: KeyPath, written: string): DocsText {
  const path = origin.source.onDisk(key, written, "file");
  const text = readTextFile(path, "the instructions", INSTRUCTIONS_LIMIT_MIB);
  if (text.trim() === "")
    throw origin.source.mistake(key, "names an empty file", "Write the instructions in it.");
  return { source: sourceNamer(origin)(path), pages: [INSTRUCTIONS_PAGE], text };
}

export function declaredArms({ arms = [] }: ScenarioConfig): { arm: DeclaredArm; key: KeyPath }[] {
  return arms.flatMap((arm, index) => (typeof arm === "string" ? [] : { arm, key: ["arms", index] }));
}

/** Where the skills and instructions of every arm are. An arm that lacks them must not find them as pages or files. */
export function skillAndInstructionPaths({ config, folder }: ScenarioSource): string[] {
  const ofArms = declaredArms(config).flatMap(({ arm }) => [arm.skills, arm.instructions, arm.docs?.skills]);
  return [config.docs?.skills, ...ofArms]
    .flatMap((paths) => listOf(paths))
    .map((path) => pathFrom(folder, path));
}
