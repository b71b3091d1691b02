import { posix } from "node:path";
import { fenced } from "../markdown-blocks.ts";
import { maskCode } from "../markdown-code.ts";
import { retargetMasked } from "../markdown-links.ts";
import { foldersAbove } from "../paths.ts";
import type { Props } from "./component-text.ts";
import { flattenComponents } from "./components.ts";
import { flattenDirectives } from "./directives.ts";
import { evaluator, fillExpressions, takeDeclarations } from "./expressions.ts";
import { includesIn } from "./includes.ts";
import { indent } from "./indentation.ts";
import { replaceMagicBlocks } from "./magic-blocks.ts";
import { flattenShortcodes, PARAM } from "./shortcodes.ts";
import type { SiteConfig } from "./site-config.ts";

const DEEPEST_IMPORT = 8;
const MOST_IMPORTS = 500;
/** VitePress writes an include as a comment. */
const COMMENT = /<!--(?! *@include:)[\s\S]*?(?:-->|$)|\{\/\*(?:[^*]|\*(?!\/))*\*\/\s*\}/g;
const SCRIPT = /^[ \t]*<(script|style)\b[\s\S]*?<\/\1>/gm;
const SIGN_OF_JSX = / (?:className=|style=\{\{)/;
const RUBY_PARTIAL = /<%=\s*partial[ (]+["']([^"'\n]+)["'] *\)?\s*%>/g;
/** Hugo shows a shortcode whose inside is a comment, and does not run it. */
const ESCAPED_SHORTCODE = /(\{\{[<%])\/\*([^{}]*?)\*\/([>%]\}\})/g;

export interface SourceFile {
  /** Its path below the docs folder. */
  name: string;
  /** Without front matter. */
  body: string;
}

export interface ConvertContext {
  /** Fern reads every page as MDX, and has components of its own. ReadMe reads HTML as JSX. */
  generator?: SiteConfig["generator"];
  /** The value of Hugo's `param` shortcode. */
  param?(name: string): string | undefined;
  /** The Markdown file that an import names, if it is inside the docs. */
  imported(specifier: string, from: string): SourceFile | undefined;
  /** The text of another file that is included as code. */
  sample?(specifier: string, from: string): string | undefined;
  /** The file that a component stands for though nothing imports it. */
  block?(component: string): SourceFile | undefined;
  /** Is told of each file whose text goes into the page. */
  shows?(name: string): void;
  /** Where a link in a file leads in the sandbox. `isRef` is for Hugo's shortcode, which may give only a page's name. */
  link(target: string, from: string, isRef?: true): string | undefined;
  /** `spelled` is how it stands in the file, by which its line is found. */
  unresolved(what: string, from: string, spelled: string): void;
}

/** Plain Markdown from a source file: components flattened, imports inlined, links pointed at the sandbox. */
export function convertSource(page: SourceFile, around: ConvertContext): string {
  const isFern = around.generator === "fern";
  let inlined = 0;

  const convert = (file: SourceFile, props: Props, depth: number): string => {
    around.shows?.(file.name);
    const mdx = isFern || /\.mdx$/i.test(file.name);
    // Hugo fills in a param in code too.
    const filled = file.body.replace(PARAM, (whole, name: string) => around.param?.(name) ?? whole);
    const body = replaceMagicBlocks(filled, (markdown) => markdown);
    const { text: masked, restore, hide } = maskCode(isFern ? withVariables(body, props) : body);
    const unresolved = (what: string, spelled = what): void =>
      around.unresolved(what, file.name, restore(spelled));
    const declared = takeDeclarations(withoutHidden(masked), mdx);
    // Docusaurus reads .md as MDX too.
    const jsx = mdx || around.generator === "readme" || declared.imports.size > 0 || SIGN_OF_JSX.test(masked);
    const evaluate = evaluator(declared, props, (specifier) => {
      const source = around.imported(specifier, file.name);
      return source && takeDeclarations(source.body, true).constants;
    });
    const fill = (text: string): string => (mdx ? fillExpressions(text, evaluate, unresolved) : text);
    const code = { hide, show: (text: string): string => restore(fill(text)) };

    // An inlined file is finished text. It stands in as a marker so that its links are not resolved twice.
    const snippets: string[] = [];
    const marker = (text: string): string => `\uE002${snippets.push(text.trim()) - 1}\uE003`;
    const inline = (source: SourceFile | undefined, given: Props): string | undefined =>
      !source || depth >= DEEPEST_IMPORT || ++inlined > MOST_IMPORTS
        ? undefined
        : marker(convert(source, given, depth + 1));
    const snippet = (name: string, given: Props): string | undefined => {
      if (name === "Code" && given.src) {
        const sample = ++inlined > MOST_IMPORTS ? undefined : around.sample?.(given.src, file.name);
        return sample === undefined ? undefined : marker(sampleBlock(sample, given));
      }
      const entry = declared.imports.get(name);
      const specifier =
        (name === "Snippet" && given.file && `/snippets/${given.file}`) ||
        (name === "Markdown" && given.src) ||
        (entry?.name === "default" && entry.from);
      return inline(specifier ? around.imported(specifier, file.name) : around.block?.(name), given);
    };

    const include = (path: string): string | undefined => {
      const above = foldersAbove(file.name).map((folder) => posix.join("/", folder, "_includes", path));
      const places = [path, ...above, `/${path}`, `/includes/${path}`];
      return inline(
        places
          .values()
          .map((place) => around.imported(place, file.name))
          .find(Boolean),
        {},
      );
    };
    let text = declared.text.replace(RUBY_PARTIAL, (whole, path: string) => include(path) ?? whole);
    for (const each of includesIn(body, text, restore)) unresolved(restore(each).slice(0, 80), each);
    text = flattenShortcodes(text, {
      ...{ code: { hide, show: restore }, include, unresolved },
      link: (target) => around.link(target, file.name, true) ?? target,
    });
    text = flattenComponents(flattenDirectives(text), {
      ...{ jsx, code, evaluate, unresolved, snippet },
      pathIsName: isFern,
    });
    // A target that starts with a marker is a shortcode's, and leads to the sandbox already.
    const link = (target: string): string | undefined =>
      target.startsWith("\uE000") ? undefined : around.link(target, file.name);
    text = restore(retargetMasked(fill(text), link)).replace(ESCAPED_SHORTCODE, "$1$2$3");
    if (snippets.length === 0) return text;
    return text.replace(
      /(^[ \t]*)?\uE002(\d+)\uE003/gm,
      (_marker, prefix: string | undefined, index: string) =>
        indent(snippets[Number(index)] ?? "", prefix ?? ""),
    );
  };
  return convert(page, {}, 0);
}

function withoutHidden(text: string): string {
  const uncommented = text.includes("<!--") || text.includes("{/*") ? text.replace(COMMENT, "") : text;
  return /<\/(?:script|style)>/.test(text) ? uncommented.replace(SCRIPT, "") : uncommented;
}

/** Fern fills a snippet's `{{name}}` from its props, in code too. */
function withVariables(body: string, props: Props): string {
  return body.replace(
    /\{\{(\w+)\}\}/g,
    (whole, name: string) => (Object.hasOwn(props, name) && props[name]) || whole,
  );
}

/** Fern's `<Code src>`, whose `lines` may pick ranges such as `1-3,7`. */
function sampleBlock(sample: string, { src = "", title, language, lines }: Props): string {
  const ranges = Array.from(lines?.matchAll(/(\d+)(?:-(\d+))?/g) ?? [], ([, from, to = from]) =>
    sample.split("\n").slice(Number(from) - 1, Number(to)),
  );
  const shown = ranges.length > 0 ? ranges.flat().join("\n") : sample;
  return `**${title ?? posix.basename(src)}**\n\n${fenced(shown, language ?? posix.extname(src))}`;
}
