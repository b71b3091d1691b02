import { reasonOf } from "../../../system/error.ts";
import { asObject, isObject, type JsonObject, parseJson } from "../../../system/json.ts";
import { parseYaml } from "../../../system/text/yaml.ts";

export interface FrontMatter {
  /** With lower-case keys. */
  data: JsonObject;
  body: string;
  /** The entries that could not be read. They are left out of the body all the same. */
  problems: { line: number; reason: string }[];
}

const FENCED = /^(\s*(---|\+\+\+)[ \t]*\n)(?:([\s\S]*?)\n)??\2[ \t]*(?:\n|$)/;
const JSON_OBJECT = /^\s*\{\s*"[\s\S]*?\n\}[ \t]*(?:\n|$)|^\s*\{\s*"[^\n]*\}[ \t]*(?:\n|$)/;
/** A value that runs on at the start of the next line. YAML forbids that, and site generators allow it. */
const RUN_ON_LINE = /^(?![\s#}\]-]|$|(?:[\w.$:-]+|"[^"\n]*"|'[^'\n]*') *:(?:\s|$)|[\w ]+: )/gm;
const BEFORE_ENTRY = /\n(?=["']?[\w.$:-]+["']?[ \t]*[:=])/;
const DRAFT_LINE = /^[ \t]*["']?(draft|published)["']?[ \t]*[:=][ \t]*["']?(\w+)/gim;

/** YAML between `---` lines, TOML between `+++` lines, or a JSON object. */
export function splitFrontMatter(text: string): FrontMatter {
  const none: FrontMatter = { data: {}, body: text, problems: [] };
  const match = FENCED.exec(text);
  if (!match) {
    const head = JSON_OBJECT.exec(text)?.[0];
    const data = head && parseJson(head);
    return head && isObject(data) ? { ...none, data: lowerKeys(data), body: text.slice(head.length) } : none;
  }
  const [whole, opening = "", fence, head = ""] = match;
  const body = text.slice(whole.length);
  const parse = (part: string): unknown => (fence === "---" ? parseLenientYaml(part) : Bun.TOML.parse(part));
  try {
    const data = parse(head) ?? {};
    // Prose between two horizontal rules is valid YAML too.
    return isObject(data) ? { ...none, data: lowerKeys(data), body } : none;
  } catch {
    if (!/^(?:\s*#.*\n)*\s*["']?[\w.$:-]+["']?\s*[:=]/.test(head)) return none;
    return { ...entryByEntry(head, opening.split("\n").length, parse), body };
  }
}

/** Whether front matter keeps its page off the site. */
export function isDraft({ draft, published, headless, build, _build }: JsonObject): boolean {
  const says = (value: unknown, words: RegExp): boolean => words.test(String(value));
  return (
    says(draft, /^(true|yes|on|1)$/i) ||
    says(published, /^(false|no|off)$/i) ||
    says(asObject(build ?? _build).render, /^(never|link|false)$/i) ||
    headless === true
  );
}

/** Hugo publishes a page only between these dates. */
export function isOutsideItsDates(
  { publishdate, expirydate, unpublishdate }: JsonObject,
  now: number,
): boolean {
  const time = (date: unknown): number => Date.parse(String(date));
  return time(publishdate) > now || time(expirydate ?? unpublishdate) < now;
}

/** The value at a dotted name such as `versions.java`, in any letter case, if it is text or a number. */
export function valueNamed(data: unknown, name: string): string | undefined {
  const value = name
    .toLowerCase()
    .split(".")
    .reduce((within, key) => lowerKeys(within)[key], data);
  return typeof value === "string" || typeof value === "number" ? String(value) : undefined;
}

/** The parsers of Hugo and Jekyll take tabs in more places than Bun's does. */
function parseLenientYaml(text: string): unknown {
  const spaced = text.replace(/^[ \t]+/gm, (indent) => indent.replaceAll("\t", "  "));
  return parseYaml(
    spaced
      .replace(/^(?=[\]}])/gm, " ")
      .replace(/^([\w-]+:)\t/gm, "$1 ")
      .replace(RUN_ON_LINE, " "),
  );
}

/** One bad entry must not cost a page its title, and must never publish a draft. */
function entryByEntry(
  head: string,
  firstLine: number,
  parse: (part: string) => unknown,
): Omit<FrontMatter, "body"> {
  const data: JsonObject = {};
  const problems: FrontMatter["problems"] = [];
  let line = firstLine;
  for (const entry of head.split(BEFORE_ENTRY)) {
    try {
      const parsed = parse(entry) ?? {};
      if (!isObject(parsed)) throw new Error("it is not a key with a value");
      Object.assign(data, lowerKeys(parsed));
    } catch (error) {
      problems.push({ line, reason: reasonOf(error) });
    }
    line += entry.split("\n").length;
  }
  for (const [, key = "", value] of head.matchAll(DRAFT_LINE)) data[key.toLowerCase()] ??= value;
  return { data, problems };
}

function lowerKeys(data: unknown): JsonObject {
  return Object.fromEntries(Object.entries(asObject(data)).map(([key, value]) => [key.toLowerCase(), value]));
}
