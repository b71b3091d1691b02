import type { DocsText } from "../../record/formats/docs-text.ts";
import { installedSkillPage } from "../../record/formats/installed.ts";
import { type Skill, textsOfSkill } from "./skills.ts";

/** The docs that an arm puts on its agent's machine, where other docs are served. */
export interface Installs {
  skills: readonly Skill[];
  instructions?: DocsText;
}

export function installedTexts({ skills, instructions }: Installs): DocsText[] {
  return [
    ...skills.flatMap((skill) => textsOfSkill(skill, installedSkillPage)),
    ...(instructions ? [instructions] : []),
  ];
}

/** As an experiment records them. */
export function digestsOfInstalls({ skills, instructions }: Installs): Record<string, string> {
  return {
    ...Object.fromEntries(skills.map(({ name, digest }) => [`skills/${name}`, digest])),
    ...(instructions && { instructions: Bun.SHA256.hash(instructions.text, "hex").slice(0, 12) }),
  };
}
