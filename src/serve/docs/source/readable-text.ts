import { maskCode } from "../markdown-code.ts";
import { LOOKS_ONLY } from "./component-text.ts";
import type { Document } from "./documents.ts";
import { endOfStatement } from "./expressions.ts";
import { replaceMagicBlocks } from "./magic-blocks.ts";
import { PARAM, SHORTCODE } from "./shortcodes.ts";

/** Front matter for search engines, menus, the build and other tools, such as `og:image`. No generator shows it in the page. */
const METADATA =
  /(title|description|summary|keywords?|tags?|categor(y|ies)|product|audience)$|^(head|authors?|icon|image|next|prev|language_tabs|includes|api|openapi|slug|(grand_)?parent|date|cascade)$|^(sidebar|menu|nav|meta|seo|og_|twitter|pagination|last|created|updated|modified|publish|cspell|_)|:/i;
const PROSE = /\p{L}\S* +\S+ +\S/u;
const ENTRY = /^(\s*(?:- +)?)(?:["']?([\w.$:-]+?)["']?\s*(?::(?=\s|$)|=))?(.*)/;

const UNSHOWN =
  /<!--(?:(?!<!--)[\s\S])*?-->|\{\/\*(?:(?!\{\/\*)[\s\S])*?\*\/\s*\}|<(script|style)\b(?:(?!<\1)[\s\S])*?<\/\1>|<%.{0,300}?%>/g;
const STATEMENT =
  /^(?:import\s+(?:[\w\s,{}*$]{1,2000}?\sfrom\s+)?["']|export\s+(?:const|let|var|function|async|class|default|\{))/gm;
/** Braces, with others nested in them. */
const BRACES = Array.from({ length: 12 }).reduce<string>(
  (inner) => String.raw`\{(?:[^{}]|${inner})*\}`,
  "(?!)",
);
const TAG = new RegExp(
  String.raw`<\/?([A-Za-z][\w.-]*)((?:\s(?:"[^"]*"|'[^']*'|${BRACES}|[^<>"'{}]){0,5000})?)\/?>`,
  "g",
);
const PROP = new RegExp(String.raw`([\w:@.-]+)\s*=\s*("[^"]*"|'[^']*')|${BRACES}|[^\s"'{]+?(?=[\s=]|$)`, "g");
const ADDRESS = /^(href|to|link|url|src|file)$/;
const TARGET = /\]\((?:[^()\n]|\([^()\n]*\))*\)|^[ \t>]*\[[^\]^\n]+\]:.*/gm;
const EXPRESSION = /\{[^{}\n]*\}/g;
const DIRECTIVE = /^[ \t]*(?:(?::{3,}|\/{3,}) ?[\w-]+|(?:!!!|\?\?\?|===)[^"\n]*)/gm;
const VARIABLE = /\{\{\w+\}\}/g;
const WORD_WITH_PARAM = new RegExp(String.raw`(?<!\w)\w*(?:${PARAM.source}\w*)+`, "g");
const MARKER = /\uE000\d+\uE001/g;

/**
 * The words and code of a file that are meant for its reader, on their own lines. This only blanks out markup, apart from
 * the conversion, so that it can show what that dropped.
 */
export function readableText({ text, body }: Pick<Document, "text" | "body">): string {
  const { text: masked, restore } = maskCode(replaceMagicBlocks(body, (_markdown, block) => blank(block)));
  // Blanking keeps lengths, so code comes back in its own column.
  const blanked = (markup: string): string => blank(markup.replace(MARKER, (marker) => restore(marker)));
  const prose = withoutStatements(masked.replace(UNSHOWN, blanked), blanked)
    .replace(SHORTCODE, blanked)
    .replace(TAG, (_tag, name: string, props: string) => ` ${proseOfProps(name, props, blanked)} `)
    .replace(TARGET, blanked)
    .replace(EXPRESSION, blanked)
    .replace(DIRECTIVE, blanked);
  return (
    frontMatterProse(text.slice(0, text.length - body.length)) +
    restore(prose).replace(VARIABLE, " ").replace(WORD_WITH_PARAM, blank)
  );
}

function blank(text: string): string {
  return text.replace(/[^\n]+/g, " ");
}

function withoutStatements(text: string, blanked: (markup: string) => string): string {
  let [kept, from] = ["", 0];
  for (const { 0: opening, index } of text.matchAll(STATEMENT)) {
    if (index < from) continue;
    const lineEnd = text.indexOf("\n", index + opening.length);
    const end = opening.startsWith("import")
      ? lineEnd === -1
        ? text.length
        : lineEnd
      : endOfStatement(text, index);
    kept += text.slice(from, index) + blanked(text.slice(index, end));
    from = end;
  }
  return kept + text.slice(from);
}

/** A component shows the phrases that it is given, and an HTML element none of its attributes. */
function proseOfProps(tag: string, props: string, blanked: (markup: string) => string): string {
  if (!/^[A-Z]/.test(tag)) return blanked(props);
  return props.replace(PROP, (prop, key = "", value = "") =>
    /\S\s+\S/.test(value) && !LOOKS_ONLY.test(key) && !ADDRESS.test(key) ? value : blanked(prop),
  );
}

function frontMatterProse(head: string): string {
  let topKey = "";
  return head.replace(/.+/g, (line) => {
    const [, indent, key, value = ""] = ENTRY.exec(line) ?? [];
    if (indent === "" && key) topKey = key;
    const words = value.replace(/<[^<>]*>|(^|\s)#.*|^\s*[[{].*/g, " ");
    return PROSE.test(words) && !METADATA.test(topKey) ? words : "";
  });
}
