import { SKILL_FILE } from "../../record/formats/installed.ts";
import { rehosted, type Skill, textsOfSkill } from "./skills.ts";
import type { DocsAnswer, MadeBody } from "./surfaces.ts";

/** Agent Skills Discovery 0.2.0, and the draft before it, which installers still try. */
const CURRENT = "/.well-known/agent-skills";
const FIRST = "/.well-known/skills";
const SCHEMA = "https://schemas.agentskills.io/discovery/0.2.0/schema.json";
const JSON_TYPE = "application/json; charset=utf-8";

export const SKILLS_INDEX = `${CURRENT}/index.json`;

/** The page that stands for a skill's file in the log, at whichever address it was fetched. */
export function servedSkillPage(skill: string, file: string): string {
  return `${CURRENT}/${skill}/${file}`;
}

export function isSkillsAddress(path: string, root: string): boolean {
  const plain = path.toLowerCase();
  return (
    /\/\.well-known\/(agent-)?skills(\/|$)/.test(plain) || ["/skill.md", `${root}/skill.md`].includes(plain)
  );
}

/** All that the `skills` surface serves, by path. */
export function wellKnownSkills(skills: readonly Skill[]): Map<string, DocsAnswer> {
  const answers = new Map<string, DocsAnswer>();
  const add = (
    path: string,
    type: string,
    body: string | Uint8Array | MadeBody,
    pages: string[] = [],
  ): unknown => answers.set(path, { kind: "document", format: "skills", type, body, pages });

  const entries = skills.map((skill) => {
    const { name, description, files } = skill;
    const pages = textsOfSkill(skill, servedSkillPage).flatMap((text) => text.pages);
    for (const file of files) {
      const page = pages.filter((each) => each === servedSkillPage(name, file.name));
      const type =
        page.length > 0
          ? "text/markdown; charset=utf-8"
          : typeof file.content === "string"
            ? "text/plain; charset=utf-8"
            : "application/octet-stream";
      // Mintlify's addresses have this name in small letters.
      for (const spelling of file.name === SKILL_FILE ? [SKILL_FILE, "skill.md"] : [file.name])
        for (const base of [CURRENT, FIRST]) add(`${base}/${name}/${spelling}`, type, file.content, page);
    }
    const [main, ...others] = files;
    if (main && others.length === 0) {
      const body: MadeBody = async (rehost) => Buffer.from(rehosted(main, rehost));
      return { name, type: "skill-md", description, url: servedSkillPage(name, SKILL_FILE), body };
    }
    const [url, body] = [`${CURRENT}/${name}.tar.gz`, archiveOf(skill)];
    add(url, "application/gzip", body, pages);
    return { name, type: "archive", description, url, body };
  });

  // An installer refuses a skill whose digest is not that of the bytes it gets, and those hold the sandbox's address.
  add(SKILLS_INDEX, JSON_TYPE, async (rehost) => {
    const listed = entries.map(async ({ body, ...entry }) => ({
      ...entry,
      digest: `sha256:${Bun.SHA256.hash(await body(rehost), "hex")}`,
    }));
    return Buffer.from(rehost(JSON.stringify({ $schema: SCHEMA, skills: await Promise.all(listed) })));
  });
  const first = skills.map(({ name, description, files }) => ({
    ...{ name, description },
    files: files.map((file) => file.name),
  }));
  add(`${FIRST}/index.json`, JSON_TYPE, JSON.stringify({ skills: first }));

  const [only, other] = skills;
  const lone = only && !other ? answers.get(servedSkillPage(only.name, SKILL_FILE)) : undefined;
  return answers.set("/skill.md", lone ?? { kind: "redirect", to: `${FIRST}/index.json` });
}

/** An archive holds the time at which it was made, so each is made once. */
function archiveOf({ files }: Skill): MadeBody {
  const made = new Map<string, Promise<Uint8Array>>();
  return (rehost) => {
    const contents = files.map((file) => [file.name, rehosted(file, rehost)] as const);
    const version = contents.map(([, content]) => Bun.hash(content)).join();
    return made.getOrInsertComputed(version, async () =>
      Bun.gzipSync(await new Bun.Archive(Object.fromEntries(contents)).bytes()),
    );
  };
}
