import type { DocsText } from "../../record/formats/docs-text.ts";
import { codeBlocksOf } from "../code-blocks.ts";
import { linesOf } from "../place.ts";
import { type DocRequest, docRequest, VERBS } from "./doc-request.ts";
import { placed } from "./placed-text.ts";

const HOST = String.raw`https?://|\$\{?\w{1,60}\}?(?=/)|\{\{?\w{1,60}\}?\}(?=/)|<[\w-]{1,60}>(?=/)|[A-Z_]{4,60}(?=/)`;
const URL_TEXT = String.raw`(?:${HOST}|/(?=[\w{:<\\]))(?:<(?!br|code)[\w -]{1,60}>|[^\s\`"'|<>()*]){1,500}\*?`;
/** Marks of emphasis, the edge of a table's cell, tags, and words such as "request to the". */
const BETWEEN = String.raw`(?:[ \`*_|:\[\]]|["']>|</?\w{1,20}(?: [^<>]{0,80})?>|\b(?:requests?|calls?|to|on|at|the|endpoint|route)\b){1,16}`;
/** "GET or POST /x" and "GET/POST /x" name the last verb for certain, which is enough. */
const VERB_AND_URL = new RegExp(String.raw`(?<![\w-])(${VERBS})${BETWEEN}(?<!<)(${URL_TEXT})`, "g");
const URL_AND_VERB = new RegExp(String.raw`^\| *\`?(${URL_TEXT})\`? *\| *[\`*]*(${VERBS})[\`*]* *\|`);
const FRONT_MATTER = new RegExp(`^(?:open)?api: *["']?(${VERBS}) +(${URL_TEXT})`, "i");
/** `type="query"` is a kind of parameter. */
const VERB_ATTRIBUTE = new RegExp(
  String.raw`\b(?:method|verb|type(?!=\W+query))=["'{]{1,2}(${VERBS})["']`,
  "i",
);
const URL_ATTRIBUTE = new RegExp(String.raw`\b(?:path|url|endpoint|route)=["'{]{1,2}(${URL_TEXT})["']`);
const BARE = new RegExp(String.raw`\`(?:(${URL_TEXT})|([A-Za-z][\w-]{0,60}(?:\.[\w-]{1,60}){1,8}))\``, "g");
const LINK = /\[([^[\]]{1,200})\]\([^()\s]{1,500}\)/g;
/** Most lines have no request, and this shows it quickly. */
const MAY_HOLD_ONE = new RegExp(`${VERBS}|^(?:open)?api:|(?:method|verb|type)=|\`[^\`\\s./]{0,60}[./]`);

const found = new WeakMap<DocsText, string[]>();

/** The lines of a text, with those of its code blocks left empty. */
export function proseLinesOf(docs: DocsText): readonly string[] {
  return found.getOrInsertComputed(docs, () => {
    const lines = [...linesOf(docs)];
    for (const { line, code } of codeBlocksOf(docs)) lines.fill("", line - 2, line + code.split("\n").length);
    return lines;
  });
}

/** The requests that are named outside code blocks: in sentences, tables, headings, front matter and attributes. */
export function proseRequests(docs: DocsText): DocRequest[] {
  const requests: DocRequest[] = [];
  for (const [at, text] of proseLinesOf(docs).entries())
    if (MAY_HOLD_ONE.test(text))
      for (const each of onLine(text.replace(LINK, "$1"), at + 1)) requests.push(each);
  return requests;
}

function onLine(text: string, line: number): DocRequest[] {
  const named = (verb: string | undefined, url: string, written: "prose" | "name" = "prose"): DocRequest =>
    docRequest({
      ...{ written, line, lastLine: line, verb: verb?.toUpperCase() ?? null, verbLine: verb ? line : null },
      url: placed(url.replace(/\\(?=\W|_)/g, "").replace(/(?<![.,;:!])(?:[.,;:!]|\]\W*)$/, ""), line),
    });

  const matter = FRONT_MATTER.exec(text);
  if (matter?.[2]) return [named(matter[1], matter[2])];
  const row = URL_AND_VERB.exec(text);
  if (row?.[1]) return [named(row[2], row[1])];
  const attribute = URL_ATTRIBUTE.exec(text)?.[1];
  const verb = attribute && VERB_ATTRIBUTE.exec(text)?.[1];
  if (attribute && verb) return [named(verb, attribute)];

  const withVerbs = Array.from(text.matchAll(VERB_AND_URL), ([, verb, url = ""]) => ({ verb, url }));
  const taken = new Set(withVerbs.map(({ url }) => url));
  return [
    ...withVerbs.map(({ verb, url }) => named(verb, url)),
    ...Array.from(text.matchAll(BARE)).flatMap(([, url, name = ""]) =>
      url === undefined ? named(undefined, name, "name") : taken.has(url) ? [] : named(undefined, url),
    ),
  ];
}
