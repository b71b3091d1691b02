import { lineAround } from "./quote.ts";

const MOST_NAMES = 10;
/** An error comes at the start or the end of an output. */
const SEARCHED = 50_000;

/** A name that a program said does not exist. */
export interface MissingName {
  name: string;
  /** What it was sought on, as the code spells that: `client` in `client.wait`. */
  owner?: string;
  /** The module or the class in which it was sought. */
  within?: string;
  /** The program's own "did you mean". */
  instead?: string;
  line: string;
  language: Language;
}

export type Language = "javascript" | "python" | "ruby" | "go";

const NAME = String.raw`(?<name>[\w$]{1,80})`;
const quoted = (inner: string): string => `['"‘]{1,2}${inner}['"’]{1,2}`;
const WITHIN = quoted(String.raw`(?<within>[^'"\n]{1,120})`);

/** How Node, Bun, TypeScript, Python, Ruby and Go say it. */
const WORDINGS: Record<Language, string[]> = {
  javascript: [
    String.raw`(?<![\w$])(?:(?<owner>[\w$]{1,80})(?:\(\.{0,3}\))?\.)?${NAME}\)? is not a (?:function|constructor)`,
    `module ${WITHIN} does not provide an export named ${quoted(NAME)}`,
    String.raw`[Ee]xport (?:named )?${quoted(NAME)} not found(?: in module ${WITHIN}|\. The requested module ${WITHIN})?`,
    `${WITHIN} has no exported member (?:named )?${quoted(NAME)}`,
    `${quoted(NAME)} does not exist (?:on|in) type ${WITHIN}`,
  ],
  python: [
    `${WITHIN} (?:object )?has no attribute ${quoted(NAME)}`,
    `cannot import name ${quoted(NAME)} from ${WITHIN}`,
    `unexpected keyword argument ${quoted(NAME)}`,
  ],
  ruby: [String.raw`undefined method [\x60']${NAME}'`],
  go: [String.raw`(?<![\w$])(?<owner>\w{1,80})\.${NAME} undefined \(type`],
};
const SAYINGS = Object.entries(WORDINGS).flatMap(([language, sources]) =>
  sources.map((source) => ({ language: language as Language, saying: new RegExp(source, "g") })),
);
const ANY_SAYING = /is not a [fc]|export|not exist|no attribute|cannot import|keyword arg|undefined [m(]/i;

export function missingNamesIn(whole: string): MissingName[] {
  const output =
    whole.length > 2 * SEARCHED ? `${whole.slice(0, SEARCHED)}\n${whole.slice(-SEARCHED)}` : whole;
  if (!ANY_SAYING.test(output)) return [];
  const names = new Map<string, MissingName>();
  for (const { language, saying } of SAYINGS)
    for (const { groups: { name = "", owner, within } = {}, index } of output
      .matchAll(saying)
      .take(MOST_NAMES)) {
      const line = lineAround(output, index);
      const instead = /Did you mean(?: to write)?:? ['"]([\w$]+)/.exec(line)?.[1];
      // A slice would keep the whole output alive, and a copy does not.
      names.getOrInsert(
        `${owner}.${name}`,
        structuredClone({ name, owner, within, instead, line, language }),
      );
    }
  return [...names.values()].slice(0, MOST_NAMES);
}
