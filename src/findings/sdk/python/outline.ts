import type { SyntaxNode } from "@lezer/common";
import { parser } from "@lezer/python";
import { DEEPEST } from "../../../system/json.ts";
import { type Outline, withoutPlaceholders } from "../checker.ts";

/** One name that an import statement binds. */
export interface Import {
  /** The whole dotted name after `import` or `from`, and where it stands. */
  module: string;
  moduleNodes: SyntaxNode[];
  /** What is taken from it, after `from … import`. */
  exported?: SyntaxNode;
  alias?: SyntaxNode;
}

const BUILT_IN =
  /^(self|cls|str|int|dict|list|bytes|object|type|super|print|os|sys|json|time|asyncio|datetime)$/;

const TARGET_PART = /^(,|\*|VariableName|TupleExpression)$/;
const MOST_TARGETS = 40;

/** Every node, each before those within it. */
export function nodesOf(code: string): SyntaxNode[] {
  const nodes: SyntaxNode[] = [];
  parser.parse(code).iterate({ enter: ({ node }) => void nodes.push(node) });
  return nodes;
}

export function childrenOf(node: SyntaxNode | null | undefined): SyntaxNode[] {
  const children: SyntaxNode[] = [];
  for (let child = node?.firstChild; child; child = child.nextSibling)
    if (child.name !== "Comment") children.push(child);
  return children;
}

export function importsIn(statement: SyntaxNode, code: string): Import[] {
  const children = childrenOf(statement);
  const keyword = children.findIndex(({ name }) => name === "import");
  const dotted = (nodes: SyntaxNode[]): string => nodes.map(({ from, to }) => code.slice(from, to)).join("");
  const items: SyntaxNode[][] = [[]];
  for (const child of children.slice(keyword + 1))
    if (child.name === ",") items.push([]);
    else if (/^(VariableName|as|\.|\*)$/.test(child.name)) items.at(-1)?.push(child);
  return items.flatMap((item) => {
    const as = item.findIndex(({ name }) => name === "as");
    const [path, alias] = as === -1 ? [item] : [item.slice(0, as), item[as + 1]];
    const moduleNodes = keyword > 0 ? children.slice(1, keyword) : path;
    if (path.length === 0 || keyword === -1) return [];
    return { module: dotted(moduleNodes), moduleNodes, alias, exported: keyword > 0 ? path[0] : undefined };
  });
}

export function outlineOf(sample: string): Outline[] | undefined {
  const code = withoutPlaceholders(sample);
  let [depth, deepest] = [0, 0];
  parser.parse(code).iterate({
    enter() {
      deepest = Math.max(deepest, ++depth);
    },
    leave: () => void depth--,
  });
  if (deepest > 2 * DEEPEST) return undefined;

  const textOf = ({ from, to }: SyntaxNode): string => code.slice(from, to);
  const outline: Outline = { code, line: 0, modules: [], definitions: [], free: new Map() };
  const declared = new Set<string>();
  const define = (target: SyntaxNode, expression: SyntaxNode, around = { before: "", after: "" }): void => {
    const name = textOf(target);
    const origin = originOf(expression, code);
    if (!origin) return void outline.definitions.push({ name });
    const step = {
      before: `${around.before}(${code.slice(expression.from, origin.root.from)}`,
      after: `${code.slice(origin.root.to, expression.to)})${around.after}`,
      shape: origin.shape,
    };
    outline.definitions.push({ name, from: { name: textOf(origin.root), step } });
  };

  for (const node of nodesOf(code)) {
    if (node.type.isError) outline.brokenAt ??= code.slice(0, node.from).split("\n").length - 1;
    if (node.name === "ImportStatement")
      for (const { module, exported, alias } of importsIn(node, code)) {
        outline.modules.push(module);
        const name = alias ? textOf(alias) : exported ? textOf(exported) : (module.split(".")[0] ?? "");
        const value = {
          module: exported || alias ? module : name,
          exported: exported && textOf(exported),
          steps: [],
        };
        outline.definitions.push({ name, value });
        declared.add(name);
      }
    if (node.name !== "VariableName" || node.parent?.name === "ImportStatement") continue;
    const { parent, prevSibling: before, nextSibling: after } = node;
    if (parent?.name === "ArgList" && after?.name === "AssignOp") continue;
    if (!isTarget(node)) {
      const member = after?.name === "." ? after.nextSibling : undefined;
      outline.free.getOrInsert(textOf(node), []).push(...(member ? [textOf(member)] : []));
      continue;
    }
    declared.add(textOf(node));
    if (
      parent?.name === "AssignStatement" &&
      !before &&
      after?.name !== "," &&
      parent.getChild("AssignOp") &&
      parent.lastChild
    )
      define(node, childrenOf(parent).at(-1) ?? parent.lastChild);
    else if (parent?.name === "WithStatement" && before?.prevSibling)
      define(
        node,
        before.prevSibling,
        parent.getChild("async")
          ? { before: "await ", after: ".__aenter__()" }
          : { before: "", after: ".__enter__()" },
      );
    else if (parent?.name !== "ParamList") outline.definitions.push({ name: textOf(node) });
  }
  for (const name of outline.free.keys())
    if (declared.has(name) || BUILT_IN.test(name)) outline.free.delete(name);
  return [outline];
}

/** Whether a name is given a value where it stands. */
function isTarget(node: SyntaxNode): boolean {
  const { parent, prevSibling: before } = node;
  if (!parent) return false;
  if (/^(as|def|class)$/.test(before?.name ?? "")) return true;
  if (parent.name === "ParamList") return before?.name !== "AssignOp";
  if (/^(Tuple|Array|Parenthesized)Expression$/.test(parent.name)) return isTarget(parent);
  const beyondTargets = (way: "prevSibling" | "nextSibling"): string | undefined => {
    let other = node[way];
    for (let steps = 0; steps < MOST_TARGETS && other && TARGET_PART.test(other.name); steps++)
      other = other[way];
    return other?.name;
  };
  const assigns = /^(AssignStatement|NamedExpression)$/.test(parent.name);
  return assigns
    ? /^(AssignOp|TypeDef)$/.test(beyondTargets("nextSibling") ?? "")
    : beyondTargets("prevSibling") === "for";
}

/** The name that a chain of calls and attributes begins with. */
function originOf(
  node: SyntaxNode | undefined,
  code: string,
): { root: SyntaxNode; shape: string } | undefined {
  if (!node) return undefined;
  if (node.name === "VariableName") return { root: node, shape: "" };
  const [first, second] = childrenOf(node);
  const then = (inner: SyntaxNode | undefined, shape: string): ReturnType<typeof originOf> => {
    const origin = originOf(inner, code);
    return origin && { ...origin, shape: origin.shape + shape };
  };
  if (node.name === "CallExpression") return then(first, "()");
  if (node.name === "MemberExpression")
    return then(first, second?.name === "." ? code.slice(second.from, node.to) : "[]");
  if (node.name === "AwaitExpression") return then(second, "!");
  return node.name === "ParenthesizedExpression" ? then(second, "") : undefined;
}
