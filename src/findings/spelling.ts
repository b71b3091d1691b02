import type { DocsText } from "../record/formats/docs-text.ts";
import type { CallPart } from "../record/formats/trial-evidence.ts";
import { type DocsLine, docsLines, linesMatching } from "./pages-read.ts";

// An agent learns a call from prose, a table or a sample in any language, so these read lines and parse nothing.

/** What may stand before an API's path: a host, or a variable that holds one. */
const AFTER_HOST = String.raw`(?<=\/\/[^\/\s]{1,100}|\$\w{1,60}|\}|>)`;
const AT_START = String.raw`(?<=^|[\s"'\x60|])`;
const AT_END = String.raw`\/?(?![\w\/{$:<-]|\.\w)`;
const BASE = /^(\/(api|rest|v?\d[\w.-]*)(?=\/))+/i;
const VERB = /\b(GET|POST|PUT|PATCH|DELETE)\b|\.(get|post|put|patch|delete)\(/g;
const CURL_SENDS = /\s(-[a-zA-Z]*[dF]|--(data|json|form)[\w-]*)\b/;

const ANYWHERE = `(${AFTER_HOST}|${AT_START})`;

/** What stands before all of an API's paths, such as `/api/v1`. It may be empty. */
export function baseOf(path: string): string {
  return BASE.exec(path)?.[0] ?? "";
}

/** For a path whose base was wrong: the lines that give that base alone or with this path, and those that give it with others. */
export function linesWithBase(
  texts: readonly DocsText[],
  path: string,
): { spelled: DocsLine[]; others: DocsLine[] } {
  const base = baseOf(path);
  // Pages rightly give paths without their base, so only a whole URL lacks one.
  const own = base
    ? `${ANYWHERE}(${pathPattern(path)}|${RegExp.escape(base)})${AT_END}`
    : String.raw`(?<=\/\/[^\/\s]{1,100})${pathPattern(path)}${AT_END}`;
  const spelled = new Set(linesMatching(texts, base || "://", new RegExp(own)));
  const all = base ? linesMatching(texts, base, new RegExp(`${ANYWHERE}${RegExp.escape(base)}/`)) : [];
  return { spelled: [...spelled], others: all.filter((line) => !spelled.has(line)) };
}

/** The lines that spell a path. Its base may be left out unless the `working` paths show that base to be wrong. */
export function linesWithPath(
  texts: readonly DocsText[],
  path: string,
  working: readonly string[],
): DocsLine[] {
  const base = baseOf(path);
  const rest = path.slice(base.length);
  const search = (word: string, ...forms: (string | false)[]): DocsLine[] =>
    linesMatching(texts, word, new RegExp(forms.filter(Boolean).join("|")));

  const word = rest.split("/").findLast((step) => /^[^{]/.test(step));
  if (word === undefined) return [];
  const isBaseRight = working.length === 0 || working.some((each) => each.startsWith(`${base}/`));
  return search(
    word,
    `${ANYWHERE}${pathPattern(path)}${AT_END}`,
    isBaseRight && `${ANYWHERE}${pathPattern(rest)}${AT_END}`,
    // An RPC method goes by its name alone.
    isBaseRight && /^\/\w[\w-]*\.[\w.-]+$/.test(rest) && `(?<![\\w.-])${RegExp.escape(word)}${AT_END}`,
  );
}

function pathPattern(path: string): string {
  return path
    .split(/\{[^}]*\}/)
    .map((part) => RegExp.escape(part))
    .join(String.raw`[^\/\s"'\x60?]{1,100}`);
}

/** The verb of the request on a line, where it or its command shows one. Of several, the last before this `step` of the path. */
export function verbAt({ text, number }: DocsLine, step: string): string | undefined {
  const lines = docsLines(text);
  const goesOn = (index: number): boolean => /[\\{,(]\s*$/.test(lines[index]?.words ?? "");
  let [from, to] = [number - 1, number - 1];
  if (lines[from]?.inCode) {
    while (/\\\s*$/.test(lines[from - 1]?.words ?? "")) from--;
    while (goesOn(to) && to < number + 10) to++;
  }
  const command = lines.slice(from, to + 1).reduce((all, { words }) => `${all} ${words}`, "");
  const verbs = [...command.matchAll(VERB)];
  const at = command.indexOf(`/${step}`);
  const [, upper, lower] = verbs.findLast(({ index }) => index < at) ?? verbs[0] ?? [];
  if (upper ?? lower) return upper ?? lower?.toUpperCase();
  if (!/\bcurl\s/.test(command)) return undefined;
  return CURL_SENDS.test(command) && !/\s(-G|--get)\b/.test(command) ? "POST" : "GET";
}

/** Matches a name where it is written as one: quoted, or before its value. A word of the prose does not count. */
export function namePattern(part: CallPart, name: string): RegExp {
  const leaf = part === "field" ? leafOf(name) : name;
  const word = RegExp.escape(leaf);
  if (part === "type") return new RegExp(`${word}(?![\\w+-])`, "i");
  if (part === "scheme") return new RegExp(`(?<=authorization\\W{1,6}|\`)${word}\\b`, "i");
  if (part === "header") return new RegExp(`(?<![\\w-])${word}(?=\\\\?["'\`]|\\s*:)`, "i");
  const parent = RegExp.escape(name.slice(0, -leaf.length));
  return new RegExp(`(?<=(?:^|[^\\w.$/-])(?:${parent})?)${word}(?=\\\\?["\`]|'(?!\\w)|\\s*[:=])`);
}

export function linesWithName(texts: readonly DocsText[], part: CallPart, name: string): DocsLine[] {
  return linesMatching(texts, leafOf(name), namePattern(part, name));
}

/** `city` of `address.city`. */
export function leafOf(name: string): string {
  return name.slice(name.lastIndexOf(".") + 1);
}
