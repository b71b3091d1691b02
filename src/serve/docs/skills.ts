import { isUtf8 } from "node:buffer";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { DocsText } from "../../record/formats/docs-text.ts";
import { SKILL_FILE } from "../../record/formats/installed.ts";
import { isFolder } from "../../system/disk-paths.ts";
import { usageError } from "../../system/error.ts";
import { asText } from "../../system/json.ts";
import { grouped } from "../../system/text/plural.ts";
import { readInput, readTextFile } from "../../system/text/text-file.ts";
import { MARKDOWN_FILE } from "./source/documents.ts";
import { listFolder } from "./source/files.ts";
import { splitFrontMatter } from "./source/front-matter.ts";

const MOST_SKILLS = 100;
const MOST_FILES = 1000;
const LIMIT_MIB = 20;
/** These three are the Agent Skills specification's. */
const NAME = /^[a-z\d]+(-[a-z\d]+)*$/;
const LONGEST_NAME = 64;
const LONGEST_DESCRIPTION = 1024;

export interface SkillFile {
  /** From the skill's folder. */
  name: string;
  /** The file to edit, as a finding names it. */
  source: string;
  /** Bytes where it is not text. */
  content: string | Uint8Array;
  executable: boolean;
}

export interface Skill {
  name: string;
  description: string;
  /** SKILL.md comes first. */
  files: SkillFile[];
  digest: string;
}

/** Each path is a skill's folder, a folder of those, or a lone SKILL.md. `sourceOf` names a file for findings. */
export function readSkills(paths: readonly string[], sourceOf: (path: string) => string): Skill[] {
  const places = paths.flatMap(skillsAt);
  if (places.length > MOST_SKILLS)
    throw badSkill(`${paths.join(", ")} holds more than ${MOST_SKILLS} skills.`, "Name fewer.");
  const placeOf = new Map<string, string>();
  return places.map((place) => {
    const skill = readSkill(place, sourceOf);
    const other = placeOf.get(skill.name);
    if (other)
      throw badSkill(`${other} and ${place} are both called ${skill.name}.`, "Give each skill its own name.");
    placeOf.set(skill.name, place);
    return skill;
  });
}

/** The Markdown of a skill, which is docs like any page. */
export function textsOfSkill(skill: Skill, pageOf: (skill: string, file: string) => string): DocsText[] {
  return skill.files.flatMap(({ name, source, content }) =>
    typeof content === "string" && MARKDOWN_FILE.test(name)
      ? { source, pages: [pageOf(skill.name, name)], text: content }
      : [],
  );
}

/** A file as an agent gets it, with the sandbox in place of production hosts. */
export function rehosted({ content }: SkillFile, rehost: (text: string) => string): string | Uint8Array {
  return typeof content === "string" ? rehost(content) : content;
}

function badSkill(problem: string, remedy: string): Error {
  return usageError("bad_skill", problem, remedy);
}

function isSkillFile(name: string): boolean {
  return name.toLowerCase() === SKILL_FILE.toLowerCase();
}

function skillsAt(path: string): string[] {
  const isSkill = (folder: string): boolean => isFolder(folder) && readdirSync(folder).some(isSkillFile);
  if (!isFolder(path) || isSkill(path)) return [path];
  const below = readdirSync(path)
    .sort()
    .map((name) => join(path, name))
    .filter(isSkill);
  if (below.length > 0) return below;
  throw badSkill(`${path} holds no ${SKILL_FILE}.`, "Name a skill's folder, or a folder of such folders.");
}

function readSkill(place: string, sourceOf: (path: string) => string): Skill {
  const { files: found, outside } = isFolder(place)
    ? listFolder(place)
    : { files: new Map([[SKILL_FILE, place]]), outside: [] };
  if (outside[0] !== undefined)
    throw badSkill(
      `${join(place, outside[0])} is a link that leaves its skill.`,
      "Copy the file into the skill.",
    );
  const size = found.values().reduce((sum, path) => sum + statSync(path).size, 0);
  if (found.size > MOST_FILES || size > LIMIT_MIB * 2 ** 20)
    throw badSkill(
      `The skill ${place} holds more than ${grouped(MOST_FILES)} files or ${LIMIT_MIB} MiB.`,
      "Name a folder that holds only the skill.",
    );

  const files = [...found]
    .toSorted(([a], [b]) => Number(isSkillFile(b)) - Number(isSkillFile(a)))
    .map(
      ([name, path], at): SkillFile => ({
        name: at === 0 ? SKILL_FILE : name,
        source: sourceOf(path),
        content: contentOf(path, at === 0 || MARKDOWN_FILE.test(name)),
        executable: (statSync(path).mode & 0o100) !== 0,
      }),
    );
  const hasher = new Bun.CryptoHasher("sha256");
  for (const { name, content } of files) hasher.update(`${name}\0${Bun.SHA256.hash(content, "hex")}\0`);
  return { ...headOf(String(files[0]?.content), place), files, digest: hasher.digest("hex").slice(0, 12) };
}

function contentOf(path: string, isMarkdown: boolean): SkillFile["content"] {
  if (isMarkdown) return readTextFile(path, "the skill's file", LIMIT_MIB);
  const bytes = readInput(path, "the skill's file", LIMIT_MIB);
  return isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : bytes;
}

/** An agent may pass over a skill that breaks these rules without a word, and the arm would then test nothing. */
function headOf(text: string, place: string): Pick<Skill, "name" | "description"> {
  const { data, body, problems } = splitFrontMatter(text);
  const hasTabs = /^\t/m.test(text.slice(0, text.length - body.length));
  const problem = hasTabs ? "it is indented with tabs" : problems[0]?.reason;
  const [name = "", description = ""] = [data.name, data.description].map((each) => asText(each)?.trim());
  const refuse = (flaw: string, remedy: string): Error => badSkill(`The skill ${place} ${flaw}.`, remedy);
  if (problem)
    throw refuse(`has front matter that is not YAML: ${problem}`, "Put a value with a colon in quotes.");
  if (!name || !description || !text.startsWith("---"))
    throw refuse(
      "lacks a name or a description",
      `Begin its ${SKILL_FILE} with both, as YAML between two lines of ---.`,
    );
  if (name.length > LONGEST_NAME || !NAME.test(name))
    throw refuse(
      "has a name that the Agent Skills format forbids",
      `Use up to ${LONGEST_NAME} small letters, digits and single hyphens, as in acme-orders.`,
    );
  if ([...description].length > LONGEST_DESCRIPTION)
    throw refuse(`has a description of more than ${grouped(LONGEST_DESCRIPTION)} characters`, "Shorten it.");
  return { name, description };
}
