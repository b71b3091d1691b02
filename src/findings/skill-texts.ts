import { posix } from "node:path";
import { type DocsText, joinedByFile } from "../record/formats/docs-text.ts";
import { SURFACES } from "../record/formats/mode.ts";
import type { DocsLink } from "../serve/docs/corpus.ts";
import { SANDBOX_ORIGIN } from "../serve/docs/hosts.ts";
import { installedTexts } from "../serve/docs/installs.ts";
import { findLinks } from "../serve/docs/markdown-links.ts";
import { isExternal, isWithin, pathOfTarget } from "../serve/docs/paths.ts";
import { type Skill, textsOfSkill } from "../serve/docs/skills.ts";
import { docsSurfaces } from "../serve/docs/surfaces.ts";
import { servedSkillPage } from "../serve/docs/well-known-skills.ts";
import { declaredArms, installsOf, skillsNamed } from "../serve/scenario/installs.ts";
import type { LoadedScenario } from "../serve/scenario/load.ts";

interface SkillsAndInstructions {
  skills: Skill[];
  texts: DocsText[];
}

/** All that a scenario serves as skills, and all that any of its arms installs. */
export function skillsAndInstructionsOf(scenario: LoadedScenario): SkillsAndInstructions {
  const arms = declaredArms(scenario.source.config);
  const served = [
    ...(scenario.corpus.skills ?? []),
    ...arms.flatMap(({ arm, key }) => skillsNamed(scenario, [...key, "docs", "skills"], arm.docs?.skills)),
  ];
  const installs = arms.flatMap(({ arm, key }) => installsOf(scenario, arm, key) ?? []);
  return {
    skills: [...served, ...installs.flatMap(({ skills }) => skills)],
    texts: joinedByFile([
      ...served.flatMap((skill) => textsOfSkill(skill, servedSkillPage)),
      ...installs.flatMap(installedTexts),
    ]),
  };
}

/** Their links to the docs, and a skill's links to its own files. Any other path is one of the reader's project. */
export function skillLinks(
  { corpus, rehost }: LoadedScenario,
  { skills, texts }: SkillsAndInstructions,
): DocsLink[] {
  if (texts.length === 0) return [];
  const answerAt = docsSurfaces(corpus, new Set(SURFACES.filter((surface) => surface !== "pointer")));
  const homes = new Map(
    skills.flatMap(({ files }) => files.map(({ source, name }) => [source, { files, name }] as const)),
  );

  function endOf(target: string, source: string): Pick<DocsLink, "end" | "path"> {
    const moved = rehost(target, SANDBOX_ORIGIN);
    if (moved.startsWith(SANDBOX_ORIGIN)) {
      const path = pathOfTarget(moved.slice(SANDBOX_ORIGIN.length)) || "/";
      if (answerAt(path, "*/*").kind !== "missing") return { end: "found", path };
      return { end: isWithin(path, corpus.root) ? "unresolved" : "unseen", path };
    }
    if (isExternal(target)) return { end: "external", path: "" };
    const [home, written] = [homes.get(source), pathOfTarget(target)];
    const path = posix.join(posix.dirname(home?.name ?? ""), written).replace(/\/$/, "");
    if (!home || written === "" || /^[/{$]/.test(written) || path.startsWith("."))
      return { end: "unseen", path: "" };
    return { end: home.files.some(({ name }) => isWithin(name, path)) ? "found" : "not_in_skill", path: "" };
  }

  return texts.flatMap(({ source, pages: [from = ""], text }) => {
    const targets: string[] = [];
    findLinks(text, (target) => targets.push(target));
    return targets.map((target) => ({ from, file: source ?? "", target, ...endOf(target, source ?? "") }));
  });
}
