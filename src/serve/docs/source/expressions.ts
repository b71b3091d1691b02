import type { Props } from "./component-text.ts";

/** The text that a `{…}` stands for, or undefined where only running code would give it. */
export type Evaluate = (expression: string) => string | undefined;

const EXPRESSION = /\{(?<![\\$]\{)[ \t]*("[^"\n]*"|'[^'\n]*'|[^{}\n]{1,200}?)[ \t]*\}/g;
/** A name, or the start of a call or a lookup. */
const CODE = /^[A-Za-z_$][\w$]*($|[.[(])/;

/** What the `import` and `export` statements of a page declare. */
interface Declarations {
  /** The page without them. */
  text: string;
  /** From a local name to the file it is imported from, and its name there. */
  imports: Map<string, { from: string; name: string }>;
  /** Exported constants that are plain text or numbers. */
  constants: Map<string, string>;
}

const IMPORT = /^import\s+(?:([\w\s,{}*$]{1,2000}?)\s+from\s+)?["']([^"'\n]+)["'];?[ \t]*$/gm;
const EXPORT = /^export\s+(?:const|let|var|function|async function|class|default|\{)/gm;
const CONSTANT = /^export\s+const\s+(\w+)\s*=\s*(?:"([^"\n]*)"|'([^'\n]*)'|(-?[\d.]+));?[ \t]*$/gm;

/** Literals, props, constants and imported pictures. No code is ever run. */
export function evaluator(
  { imports, constants }: Declarations,
  props: Props,
  constantsOf: (specifier: string) => Declarations["constants"] | undefined,
): Evaluate {
  return (expression) => {
    if (/^\uE000\d+\uE001$/.test(expression)) return expression;
    if (/^(["'[{\d-]|true$|false$)/.test(expression)) return literal(expression);
    const path = /^(?:require|useBaseUrl)\(["']([^"']+)["']\)(?:\.default)?$/.exec(expression)?.[1];
    if (path) return path;
    const name = expression.replace(/^props\./, "");
    if (Object.hasOwn(props, name)) return props[name];
    const entry = imports.get(name);
    if (!entry) return constants.get(name);
    if (entry.name !== "default") return constantsOf(entry.from)?.get(entry.name);
    return /\.(png|jpe?g|gif|svg|webp)$/i.test(entry.from) ? entry.from : undefined;
  };
}

/** Fills in the expressions of MDX whose code is masked. One that cannot be filled in stays as written. */
export function fillExpressions(
  text: string,
  evaluate: Evaluate,
  unresolved: (what: string) => void,
): string {
  return text.replace(EXPRESSION, (whole, expression: string, offset: number) => {
    // Braces that are joined to what stands before them belong to a formula or a path template.
    const joined = /[\w^}/.]/.test(text[offset - 1] ?? "");
    const value = joined && /^[\d-]/.test(expression) ? undefined : evaluate(expression);
    if (value === undefined && !joined && CODE.test(expression)) unresolved(whole);
    return value ?? whole;
  });
}

/** JSON5 is the part of JavaScript that is only data. */
function literal(expression: string): string | undefined {
  try {
    const value: unknown = Bun.JSON5.parse(expression);
    return typeof value === "string" ? value : JSON.stringify(value);
  } catch {
    return undefined;
  }
}

/** Reads MDX statements out of text whose code is masked. Plain Markdown has imports too, under Docusaurus. */
export function takeDeclarations(source: string, mdx: boolean): Declarations {
  const imports: Declarations["imports"] = new Map();
  const constants: Declarations["constants"] = new Map();
  if (!/(?:im|ex)port\s/.test(source)) return { text: source, imports, constants };
  let text = source.replace(IMPORT, (statement, names: string | undefined, from: string) => {
    if (names === undefined && !mdx && !from.endsWith(".css")) return statement;
    const [, fallback, named = ""] = /^\s*([\w$]+)?[^{]*(?:\{([^}]*)\})?/.exec(names ?? "") ?? [];
    if (fallback) imports.set(fallback, { from, name: "default" });
    for (const [, name = "", local = name] of named.matchAll(/([\w$]+)(?:\s+as\s+([\w$]+))?/g)) {
      imports.set(local, { from, name });
    }
    return "";
  });
  if (!mdx) return { text, imports, constants };

  text = text.replace(CONSTANT, (_statement, name: string, ...values: (string | undefined)[]) => {
    constants.set(name, values[0] ?? values[1] ?? values[2] ?? "");
    return "";
  });
  let kept = "";
  let from = 0;
  for (const { index } of text.matchAll(EXPORT)) {
    if (index < from) continue;
    kept += text.slice(from, index);
    from = endOfStatement(text, index);
  }
  return { text: kept + text.slice(from), imports, constants };
}

/** The first blank line outside brackets. Where they never balance, the first blank line, so no prose is lost. */
export function endOfStatement(text: string, start: number): number {
  let depth = 0;
  let firstBlank: number | undefined;
  for (const { 0: token, index } of text.slice(start).matchAll(/[([{]|[)\]}]|\n[ \t]*\n|$/g)) {
    if (token.trim() !== "") depth += "([{".includes(token) ? 1 : -1;
    else if (depth <= 0) return start + index;
    else firstBlank ??= start + index;
  }
  return firstBlank ?? text.length;
}
