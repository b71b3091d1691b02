import { maskCode } from "../markdown-code.ts";
import { retargetMasked } from "../markdown-links.ts";
import type { Props } from "./component-text.ts";
import { flattenComponents } from "./components.ts";
import { flattenDirectives } from "./directives.ts";
import { type Declarations, takeDeclarations } from "./modules.ts";

const DEEPEST_IMPORT = 8;
const MOST_IMPORTS = 500;
const HIDDEN =
  /<!--[\s\S]*?(?:-->|$(?![\s\S]))|\{\/\*[\s\S]*?\*\/\}|^[ \t]*<(script|style)\b[\s\S]*?<\/\1>/gm;

export interface SourceFile {
  /** Its path below the docs folder. */
  name: string;
  /** Without front matter. */
  body: string;
}

export interface Surroundings {
  /** The Markdown file that an import names, if it is inside the docs. */
  imported(specifier: string, from: string): SourceFile | undefined;
  /** Where a link in a file leads in the sandbox. */
  link(target: string, from: string): string | undefined;
  unresolved(component: string): void;
}

/** Plain Markdown from a source file: components flattened, imports inlined, links pointed at the sandbox. */
export function convertSource(page: SourceFile, around: Surroundings): string {
  let inlined = 0;

  const convert = (file: SourceFile, props: Props, depth: number): string => {
    const mdx = /\.mdx$/i.test(file.name);
    const { text: masked, restore } = maskCode(file.body);
    const declared = takeDeclarations(masked.replace(HIDDEN, ""), mdx);
    const evaluate = evaluator(file, declared, props, around);
    // An inlined file is finished text. It stands in as a marker so that its links are not resolved twice.
    const snippets: string[] = [];

    let text = flattenComponents(flattenDirectives(declared.text, around.unresolved), {
      mdx,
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
    if (mdx)
      text = text.replace(
        /(?<![\\$])\{([^{}\n]{1,200})\}/g,
        (whole, code: string) => evaluate(code.trim()) ?? whole,
      );
    text = restore(retargetMasked(text, (target) => around.link(target, file.name)));
    if (snippets.length === 0) return text;
    return text.replace(
      /(^[ \t]*)?\uE002(\d+)\uE003/gm,
      (_marker, prefix: string | undefined, index: string) =>
        (snippets[Number(index)] ?? "").replace(/^(?=.)/gm, prefix ?? ""),
    );
  };
  return convert(page, {}, 0);
}

/** Literals, props, constants and imported pictures. No code is ever run. */
function evaluator(
  file: SourceFile,
  { imports, constants }: Declarations,
  props: Props,
  around: Surroundings,
): (expression: string) => string | undefined {
  return (expression) => {
    const literal = /^(?:"([^"]*)"|'([^']*)'|(true|false|-?[\d.]+|\uE000\d+\uE001))$/.exec(expression);
    if (literal) return literal[1] ?? literal[2] ?? literal[3];
    const path = /^(?:require|useBaseUrl)\(["']([^"']+)["']\)(?:\.default)?$/.exec(expression)?.[1];
    if (path) return path;
    const name = expression.replace(/^props\./, "");
    if (Object.hasOwn(props, name)) return props[name];
    const entry = imports.get(name);
    if (!entry) return constants.get(name);
    if (entry.name === "default")
      return /\.(png|jpe?g|gif|svg|webp)$/i.test(entry.from) ? entry.from : undefined;
    const source = around.imported(entry.from, file.name);
    return source && takeDeclarations(source.body, true).constants.get(entry.name);
  };
}
