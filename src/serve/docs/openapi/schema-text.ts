import { asArray, asObject, asText, isObject, type JsonObject } from "../../../system/json.ts";
import { code, table } from "../markdown-blocks.ts";
import { dereference } from "./spec.ts";

const DEEPEST = 8;
const NAMED = /^#\/components\/schemas\/([^/]+)$/;
const LIMITS = [
  "format",
  "pattern",
  "default",
  "minimum",
  "maximum",
  "exclusiveMinimum",
  "exclusiveMaximum",
  "minLength",
  "maxLength",
  "minItems",
  "maxItems",
  "example",
  "examples",
];

export interface SchemaContext {
  spec: JsonObject;
  /** A link to where a named schema is set out. */
  linkTo(name: string): string;
  /** Passes on text that the file's authors wrote. */
  prose(markdown: string): string;
}

/** A schema as a table of its fields, with those of unnamed objects inside it, or else as one line. */
export function schemaText(node: unknown, context: SchemaContext): string {
  const rows = fieldRows(node, "", context, 0);
  const schema = asObject(node);
  const plainObject =
    rows.length > 0 && ["allOf", "anyOf", "oneOf", "items"].every((key) => !(key in schema));
  const line = [plainObject ? "" : `Type: ${typeOf(node, context, 0)}.`, notesOn(node, context)]
    .filter(Boolean)
    .join(" ");
  return [line, rows.length > 0 ? table(["Field", "Type", "Required", "Description"], rows) : ""]
    .filter(Boolean)
    .join("\n\n");
}

export function typeOf(node: unknown, context: SchemaContext, depth: number): string {
  const name = nameOf(node);
  if (name !== undefined) return context.linkTo(name);
  const ref = asText(asObject(node).$ref);
  if (ref !== undefined && !ref.startsWith("#")) return `as defined at ${code(ref)}`;
  const schema = dereference(context.spec, node);
  if (depth > DEEPEST) return "object";
  const each = (list: unknown[]): string[] => [
    ...new Set(list.map((part) => typeOf(part, context, depth + 1))),
  ];
  // "array of string or null" would not say which of the two may be null.
  const inner = (part: unknown): string => typeOf(part, context, depth + 1).replace(/^.* or null$/, "($&)");
  const choices = [...asArray(schema.oneOf), ...asArray(schema.anyOf)];
  const values = "const" in schema ? [schema.const] : asArray(schema.enum);
  const own = [schema.type ?? (schema.properties ? "object" : [])].flat().map((type) => {
    if (type === "array") return `array of ${inner(schema.items)}`;
    const entries = schema.additionalProperties;
    return type === "object" && isObject(entries) ? `map of ${inner(entries)}` : String(type);
  });
  const kinds = values.length > 0 ? values.map(code) : choices.length > 0 ? each(choices) : own;
  const parts = [kinds.join(" or "), ...each(asArray(schema.allOf))].filter(Boolean);
  return `${[...new Set(parts)].join(" and ") || "any"}${schema.nullable === true ? " or null" : ""}`;
}

/** The description, then every constraint that a caller could trip over. */
export function notesOn(node: unknown, context: SchemaContext): string {
  const schema = nameOf(node) === undefined ? dereference(context.spec, node) : asObject(node);
  const parts = [schema, ...asArray(schema.anyOf).map(asObject)];
  const limits = parts.flatMap((part) =>
    LIMITS.filter((key) => key in part).map((key) => `${key} ${code(part[key])}`),
  );
  const flags = ["deprecated", "readOnly", "writeOnly"].filter((key) => schema[key] === true);
  const chooser = asText(asObject(schema.discriminator).propertyName);
  const facts = [...flags, ...limits, ...(chooser ? [`chosen by ${code(chooser)}`] : [])].join(", ");
  return [context.prose(asText(schema.description) ?? ""), facts && `(${facts})`].filter(Boolean).join(" ");
}

export function hasOwnFields(node: unknown, context: SchemaContext): boolean {
  return fieldRows(node, "", { ...context, linkTo: code }, 0).length > 0;
}

function fieldRows(
  node: unknown,
  prefix: string,
  context: SchemaContext,
  depth: number,
  within: readonly unknown[] = [],
): string[][] {
  const ref = asObject(node).$ref;
  if (nameOf(node) !== undefined || depth > DEEPEST || (ref !== undefined && within.includes(ref))) return [];
  const inside = (child: unknown, path: string): string[][] =>
    fieldRows(child, path, context, depth + 1, [...within, ref]);
  const schema = dereference(context.spec, node);
  const required = asArray(schema.required);
  const own = Object.entries(asObject(schema.properties)).flatMap(([name, field]) => [
    [
      code(prefix + name),
      typeOf(field, context, 0),
      required.includes(name) ? "yes" : "no",
      notesOn(field, context),
    ],
    ...inside(field, `${prefix}${name}.`),
  ]);
  const choices = [...asArray(schema.oneOf), ...asArray(schema.anyOf)]
    .map((part) => inside(part, prefix))
    .filter((rows) => rows.length > 0);
  const alternatives = choices.flatMap((rows, index) =>
    rows.map(([field = "", type = "", needed = "", notes = ""]) => {
      const when = choices.length > 1 && needed === "yes" ? `in form ${index + 1}` : needed;
      return [field, type, when, notes];
    }),
  );
  const items = schema.items === undefined ? [] : inside(schema.items, `${prefix.replace(/\.$/, "")}[].`);
  return [
    ...own,
    ...asArray(schema.allOf).flatMap((part) => inside(part, prefix)),
    ...alternatives,
    ...items,
  ];
}

function nameOf(node: unknown): string | undefined {
  return NAMED.exec(asText(asObject(node).$ref) ?? "")?.[1];
}
