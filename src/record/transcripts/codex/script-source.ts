import { type AnyNode, type CallExpression, parse } from "acorn";
import { ancestor } from "acorn-walk";
import { asText } from "../../../system/json.ts";

/** A use of `tools.NAME(…)`. Whatever in it is known only when the script runs is undefined. */
export interface ScriptCall {
  tool: string | undefined;
  args: unknown;
}

type Scope = ReadonlyMap<string, unknown>;

const MOST_CALLS = 200;
const LONGEST_VALUE = 1 << 20;

/** The calls that a script spells out, in order. It is read and never run. Undefined if it is not JavaScript. */
export function callsInScript(source: string): ScriptCall[] | undefined {
  try {
    const program = parse(source, {
      ecmaVersion: "latest",
      sourceType: "module",
      allowReturnOutsideFunction: true,
    });
    const scope = new Map<string, unknown>();
    const calls: ScriptCall[] = [];
    ancestor(program, {
      VariableDeclarator({ id, init }) {
        if (id.type === "Identifier") scope.set(id.name, constantOf(init, scope));
      },
      AssignmentExpression({ left }) {
        if (left.type === "Identifier") scope.delete(left.name);
      },
      CallExpression(node, _state, around) {
        const [owner, tool] = calleeOf(node) ?? [];
        if (owner?.type !== "Identifier" || owner.name !== "tools") return;
        for (const each of roundsOf(around, scope))
          calls.push({ tool: asText(tool), args: constantOf(node.arguments[0], each) });
      },
    });
    return calls.length > MOST_CALLS ? undefined : calls;
  } catch {
    return undefined;
  }
}

function calleeOf({ callee }: CallExpression): [owner: AnyNode, name: unknown] | undefined {
  if (callee.type !== "MemberExpression") return undefined;
  const { object, property, computed } = callee;
  return [
    object,
    !computed && property.type === "Identifier" ? property.name : constantOf(property, new Map()),
  ];
}

/** One scope for each time round the innermost loop, where its list is spelled out. */
function roundsOf(around: readonly AnyNode[], scope: Scope): Scope[] {
  for (const node of around.toReversed()) {
    const [item, list] = loopOf(node) ?? [];
    if (!item) continue;
    const values = constantOf(list, scope);
    if (Array.isArray(values)) return values.map((value) => bind(item, value, new Map(scope)));
    return [bind(item, undefined, new Map(scope))];
  }
  return [scope];
}

function loopOf(node: AnyNode): [item: AnyNode | undefined, list: AnyNode] | undefined {
  if (node.type === "ForOfStatement" && node.left.type === "VariableDeclaration")
    return [node.left.declarations[0]?.id, node.right];
  if (node.type !== "CallExpression") return undefined;
  const [[list, method] = [], [callback]] = [calleeOf(node), node.arguments];
  const isLoop = list && (method === "map" || method === "forEach") && callback && "params" in callback;
  return isLoop ? [callback.params[0], list] : undefined;
}

function bind(pattern: AnyNode | null, value: unknown, scope: Map<string, unknown>): Scope {
  if (pattern?.type === "Identifier") scope.set(pattern.name, value);
  if (pattern?.type === "ArrayPattern") {
    for (const [index, inner] of pattern.elements.entries())
      bind(inner, Array.isArray(value) ? value[index] : undefined, scope);
  }
  return scope;
}

function constantOf(node: AnyNode | null | undefined, scope: Scope): unknown {
  const of = (inner: AnyNode | null | undefined): unknown => constantOf(inner, scope);
  switch (node?.type) {
    case "Literal":
      return node.value;
    case "Identifier":
      return scope.get(node.name);
    case "ArrayExpression":
      return node.elements.map(of);
    case "ObjectExpression":
      return Object.fromEntries(
        node.properties.flatMap((each) =>
          each.type === "Property"
            ? [[each.key.type === "Identifier" ? each.key.name : of(each.key), of(each.value)]]
            : [],
        ),
      );
    case "BinaryExpression":
      return node.operator === "+" ? joined([of(node.left), of(node.right)]) : undefined;
    case "TemplateLiteral":
    case "TaggedTemplateExpression": {
      // The one tag that scripts use is `String.raw`.
      const [{ quasis, expressions }, form] =
        "tag" in node ? [node.quasi, "raw" as const] : [node, "cooked" as const];
      return joined(
        quasis.flatMap(({ value, tail }, index) => [value[form], tail ? "" : of(expressions[index])]),
      );
    }
    case "CallExpression": {
      const [list, method] = calleeOf(node) ?? [];
      const parts = method === "join" ? of(list) : undefined;
      return Array.isArray(parts) ? joined(parts, String(of(node.arguments[0]) ?? ",")) : undefined;
    }
    default:
      return undefined;
  }
}

function joined(parts: readonly unknown[], between = ""): string | undefined {
  if (!parts.every((part) => typeof part === "string" || typeof part === "number")) return undefined;
  const length = parts.reduce<number>((all, part) => all + String(part).length + between.length, 0);
  return length > LONGEST_VALUE ? undefined : parts.join(between);
}
