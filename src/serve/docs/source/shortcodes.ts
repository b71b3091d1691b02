import { fenced } from "../markdown-blocks.ts";
import type { CodeMask } from "./element-text.ts";
import { dedent } from "./indentation.ts";

export const SHORTCODE =
  /\{\{[<%]\s*(\/?)\s*(\w[\w./-]*?)(?![\w./-])((?:"[^"\n]*"|[^"{}]){0,2000}?)\/?\s*[>%]\}\}/g;
export const PARAM = /\{\{[<%]\s*param\s+"?([\w.-]+)"?\s*\/?[>%]\}\}/g;
const ARGUMENT = /(?:([\w-]+)\s*=\s*)?(?:"((?:[^"\\]|\\.)*)"|`([^`]*)`|([^\s"`]+))/g;
const HIGHLIGHT =
  /\{\{[<%]\s*highlight\s+"?([\w+#-]*)[^{}]*\}\}((?:(?!\{\{[<%]\s*highlight)[\s\S])*?)\{\{[<%]\s*\/\s*highlight\s*[>%]\}\}/g;
const LOOKS_ONLY = /^(class|color|style|icon|id|width|height)$/;

export interface ShortcodeContext {
  code: CodeMask;
  /** Where a `ref` leads in the sandbox. */
  link(target: string): string;
  /** The text of the Markdown file that an `include` names, if it is inside the docs. */
  include(path: string): string | undefined;
  unresolved(what: string, spelled: string): void;
}

/** The page that a `ref` or `relref` shortcode names. */
export function refTarget(name: string, given: string): string | undefined {
  if (!/^(rel)?ref$/.test(name)) return undefined;
  return argumentsOf(given).find(({ key }) => key === undefined || key === "path")?.value;
}

/**
 * Turns Hugo's shortcodes into Markdown, in text whose code is masked. One that wraps text keeps that text and its own
 * arguments. What any other shows comes from a template, so it stays as written.
 */
export function flattenShortcodes(text: string, context: ShortcodeContext): string {
  if (!text.includes("{{")) return text;
  const { code } = context;
  const highlighted = text.replace(HIGHLIGHT, (_whole, language: string, inner: string) =>
    code.hide(inner.includes("\n") ? fenced(dedent(code.show(inner)), language) : `\`${code.show(inner)}\``),
  );
  const wrapping = wrappingIn(highlighted);
  return highlighted.replace(SHORTCODE, (whole, slash: string, name: string, masked: string, at: number) => {
    if (slash) return "";
    const given = code.show(masked);
    const target = refTarget(name, given);
    if (target !== undefined) return code.hide(context.link(target));
    const all = argumentsOf(given).filter(({ key = "" }) => !LOOKS_ONLY.test(key));
    const src = all.find(({ key }) => key === "src")?.value;
    // Hugo has no such shortcode of its own, and many themes add one.
    const included =
      /^(include|readfile)$/.test(name) && all.length === 1 && context.include(all[0]?.value ?? "");
    if (included) return included;
    const words = all.flatMap(({ key, value }) =>
      key === "src" || /^(true|false)$/.test(value) ? [] : value,
    );
    if (name === "figure" && src) return `![](<${src}>) ${words.join(" ")}`;
    if (wrapping.has(at))
      return words.length > 0 ? `**${/tab/i.test(name) ? "" : `${name}: `}${words.join(", ")}** ` : "";
    context.unresolved(code.show(whole).slice(0, 80), whole);
    return whole;
  });
}

/** Where the shortcodes start that wrap some text. */
function wrappingIn(text: string): Set<number> {
  const open = new Map<string, RegExpExecArray[]>();
  const wrapping = new Set<number>();
  for (const tag of text.matchAll(SHORTCODE)) {
    const [whole, slash, name = ""] = tag;
    const opener = slash ? open.get(name)?.pop() : undefined;
    if (opener && /\S/.test(text.slice(opener.index + opener[0].length, tag.index)))
      wrapping.add(opener.index);
    if (!slash && !/\/\s*[>%]\}\}$/.test(whole)) open.getOrInsert(name, []).push(tag);
  }
  return wrapping;
}

function argumentsOf(given: string): { key: string | undefined; value: string }[] {
  return Array.from(given.matchAll(ARGUMENT), ([, key, quoted, raw, bare]) => ({
    key,
    value: quoted?.replaceAll('\\"', '"') ?? raw ?? bare ?? "",
  }));
}
