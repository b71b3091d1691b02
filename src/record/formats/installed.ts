/** What an arm can install for its agent. The report lists these after the surfaces that are served. */
export const INSTALLED_SURFACES = ["installed-skills", "instructions"] as const;
export type InstalledSurface = (typeof INSTALLED_SURFACES)[number];

export const SKILL_FILE = "SKILL.md";

/** An installed file has no URL, so findings and the copy of the docs give it a page of this form. */
const PREFIX = "installed:";
export const INSTRUCTIONS_PAGE = `${PREFIX}instructions`;

export function installedSkillPage(skill: string, file: string): string {
  return `${PREFIX}skills/${skill}/${file}`;
}

export function isInstalledPage(page: string): boolean {
  return page.startsWith(PREFIX);
}

/** The inverse of `installedSkillPage`. Undefined for any other page. */
export function skillOfPage(page: string): { skill: string; file: string } | undefined {
  const [folder, skill = "", ...file] = page.split("/");
  return folder === `${PREFIX}skills` ? { skill, file: file.join("/") } : undefined;
}
