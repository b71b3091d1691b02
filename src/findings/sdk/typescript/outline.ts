import type TS from "typescript-api";
import { DEEPEST } from "../../../system/json.ts";
import { type Definition, type Outline, type Step, withoutPlaceholders } from "../checker.ts";

export type TypeScript = typeof TS;

/** `require` has types only in JavaScript files, where TypeScript's syntax has none. So each call gives way to an import. */
const REQUIRE = /\brequire\((["'])([^"'\n]{1,200})\1\)/g;
const REQUIRED = /^pdesk_required_([\da-f]+)$/;
/** `...` that stands for what was left out, and is not a spread. */
const ELLIPSIS = /(?<!\.)(?:\.\.\.|…)(?=[ \t]{0,8}(?:$|[,;)\]}]|\/[/*]))/gm;

export function moduleRequiredAs(name: string): string | undefined {
  const hex = REQUIRED.exec(name)?.[1];
  return hex && Buffer.from(hex, "hex").toString();
}

/** JSX and `<Type>value` cannot be in one file, so the code decides. */
export function parse(ts: TypeScript, path: string, code: string): TS.SourceFile {
  const kind = /<\/[\w>]|\/>/.test(code) ? ts.ScriptKind.TSX : ts.ScriptKind.TS;
  return ts.createSourceFile(path, code, ts.ScriptTarget.Latest, true, kind);
}

/** A sample is cut wherever it declares a name again, since the checker would keep to the first declaration. */
export function outlineOf(ts: TypeScript, sample: string): Outline[] | undefined {
  const code = withoutPlaceholders(sample)
    .replace(
      REQUIRE,
      (_call, _quote, module: string) => `pdesk_required_${Buffer.from(module).toString("hex")}`,
    )
    .replace(ELLIPSIS, (dots, at: number, whole: string) =>
      /[:=] ?$/.test(whole.slice(Math.max(0, at - 2), at)) ? "pdesk_placeholder" : " ".repeat(dots.length),
    );
  let file: TS.SourceFile;
  try {
    file = parse(ts, "sample.ts", code);
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
  const isTooDeep = (node: TS.Node, depth: number): boolean =>
    depth > 2 * DEEPEST || Boolean(node.forEachChild((child) => isTooDeep(child, depth + 1)));
  if (isTooDeep(file, 0)) return undefined;

  const starts = [0];
  const declared = new Set<string>();
  for (const statement of file.statements) {
    const names = definitionsIn(ts, statement).map(({ name }) => name);
    if (names.some((name) => declared.has(name))) {
      starts.push(statement.getStart());
      declared.clear();
    }
    for (const name of names) declared.add(name);
  }
  return starts.map((start, index) => ({
    ...partOf(ts, starts.length === 1 ? file : parse(ts, "sample.ts", code.slice(start, starts[index + 1]))),
    line: file.getLineAndCharacterOfPosition(start).line,
  }));
}

function partOf(ts: TypeScript, file: TS.SourceFile): Omit<Outline, "line"> {
  const modules: string[] = [];
  const definitions: Definition[] = [];
  const declared = new Set<string>();
  const free = new Map<string, string[]>();
  let brokenAt: number | undefined;
  const visit = (node: TS.Node): void => {
    if (node.flags & ts.NodeFlags.ThisNodeHasError)
      brokenAt ??= file.getLineAndCharacterOfPosition(node.pos).line;
    if (ts.isImportDeclaration(node) && ts.isStringLiteral(node.moduleSpecifier))
      modules.push(node.moduleSpecifier.text);
    if (ts.isCallExpression(node) && node.expression.kind === ts.SyntaxKind.ImportKeyword)
      modules.push(...node.arguments.filter(ts.isStringLiteral).map(({ text }) => text));
    definitions.push(...definitionsIn(ts, node));
    if (ts.isIdentifier(node)) {
      const { parent, text } = node;
      const module = moduleRequiredAs(text);
      const role = roleOf(ts, node);
      if (module) modules.push(module);
      else if (role === "declared") declared.add(text);
      else if (role === "used")
        free.getOrInsert(text, []).push(...(ts.isPropertyAccessExpression(parent) ? [parent.name.text] : []));
    }
    node.forEachChild(visit);
  };
  visit(file);
  for (const name of [...declared, ""]) free.delete(name);
  for (const name of free.keys())
    if (name in globalThis || /^(document|window)$/.test(name)) free.delete(name);
  return { code: file.text, modules, definitions, free, brokenAt };
}

function roleOf(ts: TypeScript, node: TS.Identifier): "declared" | "used" | "label" {
  const { parent } = node;
  if (ts.isShorthandPropertyAssignment(parent)) return "used";
  if (
    ts.isBinaryExpression(parent) &&
    parent.left === node &&
    parent.operatorToken.kind === ts.SyntaxKind.EqualsToken
  )
    return "declared";
  if ("name" in parent && parent.name === node) {
    const isMember =
      ts.isPropertyAccessExpression(parent) ||
      ts.isObjectLiteralElement(parent) ||
      ts.isClassElement(parent) ||
      ts.isTypeElement(parent);
    return isMember ? "label" : "declared";
  }
  const isLabel = ("propertyName" in parent && parent.propertyName === node) || ts.isLabeledStatement(parent);
  return isLabel || (ts.isQualifiedName(parent) && parent.right === node) ? "label" : "used";
}

/** What this one statement defines. */
function definitionsIn(ts: TypeScript, node: TS.Node): Definition[] {
  if (ts.isImportDeclaration(node) && ts.isStringLiteral(node.moduleSpecifier)) {
    const module = node.moduleSpecifier.text;
    const imported = ({ text }: TS.Identifier, exported?: string): Definition => ({
      name: text,
      value: { module, exported, steps: [] },
    });
    const { name, namedBindings: named } = node.importClause ?? {};
    const others =
      named && ts.isNamedImports(named)
        ? named.elements.map((each) => imported(each.name, (each.propertyName ?? each.name).text))
        : named
          ? [imported(named.name)]
          : [];
    return name ? [imported(name, "default"), ...others] : others;
  }
  if (ts.isVariableStatement(node))
    return node.declarationList.declarations.flatMap(({ name, initializer }) =>
      initializer ? bound(ts, name, initializer) : [],
    );
  if (ts.isExpressionStatement(node) && ts.isBinaryExpression(node.expression)) {
    const { left, operatorToken, right } = node.expression;
    if (ts.isIdentifier(left) && operatorToken.kind === ts.SyntaxKind.EqualsToken)
      return bound(ts, left, right);
  }
  if ((ts.isFunctionDeclaration(node) || ts.isClassDeclaration(node)) && node.name)
    return [{ name: node.name.text }];
  return [];
}

function bound(ts: TypeScript, target: TS.BindingName, expression: TS.Expression, path = ""): Definition[] {
  if (!ts.isIdentifier(target))
    return target.elements.flatMap((element, index) => {
      if (!ts.isBindingElement(element) || element.dotDotDotToken) return [];
      const key = ts.isArrayBindingPattern(target)
        ? `[${index}]`
        : `.${(element.propertyName ?? element.name).getText()}`;
      return bound(ts, element.name, expression, path + key);
    });
  const name = target.text;
  const origin = originOf(ts, expression);
  if (!origin) return [{ name }];
  const { root, shape } = origin;
  const { text } = expression.getSourceFile();
  const step: Step = {
    before: `(${text.slice(expression.getStart(), root.getStart())}`,
    after: `${text.slice(root.end, expression.end)})${path}`,
    shape: shape + path,
  };
  const module = moduleRequiredAs(root.text);
  if (!module) return [{ name, from: { name: root.text, step } }];
  // `const { Client } = require("sdk")` is an import like any other.
  if (/^(\.[\w$]+)?$/.test(step.shape))
    return [{ name, value: { module, exported: step.shape.slice(1) || REQUIRED_WHOLE, steps: [] } }];
  return [{ name, value: { module, exported: REQUIRED_WHOLE, steps: [step] } }];
}

/** Stands for the name of an export where the value is what `require` returns, which may be a function. */
export const REQUIRED_WHOLE = "=";

/** The name that a chain of calls and properties begins with. */
function originOf(ts: TypeScript, node: TS.Expression): { root: TS.Identifier; shape: string } | undefined {
  if (ts.isIdentifier(node)) return { root: node, shape: "" };
  const then = (inner: TS.Expression, shape: string): ReturnType<typeof originOf> => {
    const origin = originOf(ts, inner);
    return origin && { ...origin, shape: origin.shape + shape };
  };
  if (ts.isPropertyAccessExpression(node)) return then(node.expression, `.${node.name.text}`);
  if (ts.isCallExpression(node) || ts.isNewExpression(node)) return then(node.expression, "()");
  if (ts.isElementAccessExpression(node)) return then(node.expression, "[]");
  if (ts.isAwaitExpression(node)) return then(node.expression, "!");
  return ts.isParenthesizedExpression(node) || ts.isNonNullExpression(node)
    ? then(node.expression, "")
    : undefined;
}
