import type { Props } from "./component-text.ts";
import type { Declarations } from "./modules.ts";

/** The text that a `{…}` stands for, or undefined where only running code would give it. */
export type Evaluate = (expression: string) => string | undefined;

const EXPRESSION = /\{(?<![\\$]\{)[ \t]*("[^"\n]*"|'[^'\n]*'|[^{}\n]{1,200}?)[ \t]*\}/g;
/** A name, or the start of a call or a lookup. */
const CODE = /^[A-Za-z_$][\w$]*($|[.[(])/;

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
