import { maskCode } from "../markdown-code.ts";
import { retargetMasked } from "../markdown-links.ts";
import type { Props } from "./component-text.ts";
import { flattenComponents } from "./components.ts";
import { flattenDirectives, includesInCode } from "./directives.ts";
import { evaluator, fillExpressions, takeDeclarations } from "./expressions.ts";
import { indent } from "./indentation.ts";

const DEEPEST_IMPORT = 8;
const MOST_IMPORTS = 500;
const COMMENT = /<!--[\s\S]*?(?:-->|$)|\{\/\*(?:[^*]|\*(?!\/))*\*\/\s*\}/g;
const SCRIPT = /^[ \t]*<(script|style)\b[\s\S]*?<\/\1>/gm;
const SIGN_OF_JSX = / (?:className=|style=\{\{)/;

export interface SourceFile {
  /** Its path below the docs folder. */
  name: string;
  /** Without front matter. */
  body: string;
}

export interface ConvertContext {
  /** The Markdown file that an import names, if it is inside the docs. */
  imported(specifier: string, from: string): SourceFile | undefined;
  /** Where a link in a file leads in the sandbox. */
  link(target: string, from: string): string | undefined;
  unresolved(component: string): void;
}

/** Plain Markdown from a source file: components flattened, imports inlined, links pointed at the sandbox. */
export function convertSource(page: SourceFile, around: ConvertContext): string {
  let inlined = 0;

  const convert = (file: SourceFile, props: Props, depth: number): string => {
    const mdx = /\.mdx$/i.test(file.name);
    const { text: masked, restore, hide } = maskCode(file.body);
    for (const include of includesInCode(file.body, masked)) around.unresolved(include);
    const declared = takeDeclarations(withoutHidden(masked), mdx);
    // Docusaurus reads .md as MDX too.
    const jsx = mdx || declared.imports.size > 0 || SIGN_OF_JSX.test(masked);
    const evaluate = evaluator(declared, props, (specifier) => {
      const source = around.imported(specifier, file.name);
      return source && takeDeclarations(source.body, true).constants;
    });
    const fill = (text: string): string => (mdx ? fillExpressions(text, evaluate, around.unresolved) : text);
    // An inlined file is finished text. It stands in as a marker so that its links are not resolved twice.
    const snippets: string[] = [];

    let text = flattenComponents(flattenDirectives(declared.text, around.unresolved), {
      jsx,
      code: { hide, show: (text) => restore(fill(text)) },
      evaluate,
      unresolved: around.unresolved,
      snippet(name, given) {
        const entry = declared.imports.get(name);
        const specifier =
          name === "Snippet" && given.file
            ? `/snippets/${given.file}`
            : entry?.name === "default" && entry.from;
        const source = specifier ? around.imported(specifier, file.name) : undefined;
        if (!source || depth >= DEEPEST_IMPORT || ++inlined > MOST_IMPORTS) return undefined;
        return `\uE002${snippets.push(convert(source, given, depth + 1).trim()) - 1}\uE003`;
      },
    });
    text = restore(retargetMasked(fill(text), (target) => around.link(target, file.name)));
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
