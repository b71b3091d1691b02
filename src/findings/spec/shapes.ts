import { dereference } from "../../serve/docs/openapi/spec.ts";
import { asArray, asObject, asText, isObject, type JsonObject } from "../../system/json.ts";

/** One form that a schema allows, with its `allOf` folded in and one branch of each `oneOf` or `anyOf` chosen. */
export interface Shape {
  /** Empty where any type will do. */
  types: string[];
  values?: unknown[];
  properties: Map<string, unknown>;
  required: string[];
  /** The schema of the fields that it does not name. Undefined where it says nothing of them, or forbids them. */
  others?: unknown;
  items?: unknown;
  /** A request need not send it: it has a default, or only the server sets it. */
  isSupplied: boolean;
  /** Its examples and its default. */
  examples: unknown[];
  description: string;
}

const ANYTHING: Shape = {
  types: [],
  properties: new Map(),
  required: [],
  others: true,
  isSupplied: false,
  examples: [],
  description: "",
};
const MOST_SHAPES = 300;
const MOST_EXAMPLES = 20;
/** Keywords that can add fields in ways that are not followed here. */
const OPENING = ["patternProperties", "if", "dependentSchemas", "dependencies", "$dynamicRef"];

const known = new WeakMap<object, Shape[]>();

export function shapesOf(spec: JsonObject, schema: unknown): Shape[] {
  if (!isObject(schema)) return [ANYTHING];
  const made = known.get(schema);
  if (made) return made;
  // A schema that is made of itself finds this.
  known.set(schema, [ANYTHING]);
  const node = dereference(spec, schema);
  const choices = [node.oneOf, node.anyOf].filter(Array.isArray).filter(({ length }) => length > 0);
  const isLost = typeof schema.$ref === "string" && !schema.$ref.startsWith("#");
  const shapes = [
    ...asArray(node.allOf).map((part) => shapesOf(spec, part)),
    ...choices.map((branches) => branches.flatMap((branch) => shapesOf(spec, branch))),
  ].reduce(
    (all, next) =>
      all.length * next.length > MOST_SHAPES ? [ANYTHING] : all.flatMap((a) => next.map((b) => both(a, b))),
    [isLost ? ANYTHING : ownShape(node, choices.length > 0)],
  );
  known.set(schema, shapes);
  return shapes;
}

function ownShape(node: JsonObject, hasBranches: boolean): Shape {
  const others = node.additionalProperties ?? node.unevaluatedProperties;
  const isOpen = OPENING.some((key) => key in node) || ("discriminator" in node && !hasBranches);
  return {
    types: typesOf(node),
    values: "const" in node ? [node.const] : Array.isArray(node.enum) ? node.enum : undefined,
    properties: new Map(Object.entries(asObject(node.properties))),
    required: asArray(node.required).map(String),
    others: isOpen || others || undefined,
    items: node.prefixItems ? undefined : node.items,
    isSupplied: node.readOnly === true || "default" in node,
    examples: [node.example, node.default, ...asArray(node.examples)].filter((each) => each !== undefined),
    description: asText(node.description) ?? "",
  };
}

const JSON_TYPE = /^(?:string|number|integer|boolean|array|object|null)$/;

function typesOf({ type, format, items }: JsonObject): string[] {
  const stated = [type ?? []].flat().map((each) => String(each).toLowerCase());
  // A type of the file's own invention, such as `file`, rules nothing out.
  if (!stated.every((each) => JSON_TYPE.test(each))) return [];
  // Protocol Buffers' JSON writes a long integer as a string, and reads it either way.
  const implied = [
    ...(/int64$/.test(String(format)) && type === "string" ? ["integer"] : []),
    ...(items ? ["array"] : []),
  ];
  return stated.length === 0 ? [] : [...stated, ...implied];
}

/** Where two parts contradict each other, as generated files often do, either will do. */
function both(a: Shape, b: Shape): Shape {
  const common = <T>(ours: T[], theirs: T[]): T[] => {
    const shared = ours.filter((each) => theirs.includes(each));
    return shared.length > 0 ? shared : [...ours, ...theirs];
  };
  const allOf = (ours: unknown, theirs: unknown): unknown =>
    ours && theirs ? { allOf: [ours, theirs] } : (ours ?? theirs);
  const properties = new Map(a.properties);
  for (const [name, schema] of b.properties) properties.set(name, allOf(properties.get(name), schema));
  return {
    types: common(a.types, b.types),
    values: a.values && b.values ? common(a.values, b.values) : (a.values ?? b.values),
    properties,
    required: [...a.required, ...b.required],
    others: a.others ?? b.others,
    items: allOf(a.items, b.items),
    isSupplied: a.isSupplied || b.isSupplied,
    examples: [...a.examples, ...b.examples].slice(0, MOST_EXAMPLES),
    description: a.description || b.description,
  };
}

const fieldNames = new WeakMap<Shape[], Map<string | undefined, Set<string>>>();

/** The names of the fields that a value of the schema, or an item of it, may have, with those within one field. */
export function fieldNamesOf(spec: JsonObject, schema: unknown, within?: string): ReadonlySet<string> {
  const outer = shapesOf(spec, schema);
  return fieldNames
    .getOrInsertComputed(outer, () => new Map())
    .getOrInsertComputed(within, () => {
      const shapes = outer.flatMap((shape) => (shape.items ? shapesOf(spec, shape.items) : shape));
      const inner = shapes.flatMap(({ properties }) =>
        within === undefined ? [] : (properties.get(within) ?? []),
      );
      return new Set([
        ...shapes.flatMap(({ properties }) => [...properties.keys()]),
        ...inner.flatMap((each) => [...fieldNamesOf(spec, each)]),
      ]);
    });
}
