import { reasonOf } from "../../../system/error.ts";
import { isObject, type JsonObject } from "../../../system/json.ts";
import { parseYaml } from "../../../system/text/yaml.ts";

export interface Matter {
  /** With lower-case keys. */
  data: JsonObject;
  body: string;
  /** Why the front matter could not be read. It is left out of the body all the same. */
  problem?: string;
}

/** A value that runs on at the start of the next line. YAML forbids that, and site generators allow it. */
const RUN_ON_LINE = /^(?![\s#}\]-]|$|(?:[\w.$:-]+|"[^"\n]*"|'[^'\n]*') *:(?:\s|$)|[\w ]+: )/gm;

/** YAML between `---` lines, or TOML between `+++` lines. */
export function splitFrontMatter(text: string): Matter {
  const match = /^\s*(---|\+\+\+)[ \t]*\n(?:([\s\S]*?)\n)??\1[ \t]*(?:\n|$)/.exec(text);
  if (!match) return { data: {}, body: text };
  const [whole, fence, head = ""] = match;
  const body = text.slice(whole.length);
  try {
    const data: unknown =
      (fence === "---" ? parseYaml(head.replace(RUN_ON_LINE, " ")) : Bun.TOML.parse(head)) ?? {};
    // Prose between two horizontal rules is valid YAML too.
    if (!isObject(data)) return { data: {}, body: text };
    return {
      data: Object.fromEntries(Object.entries(data).map(([key, value]) => [key.toLowerCase(), value])),
      body,
    };
  } catch (error) {
    return /^\s*[\w-]+\s*[:=]/.test(head)
      ? { data: {}, body, problem: reasonOf(error) }
      : { data: {}, body: text };
  }
}
