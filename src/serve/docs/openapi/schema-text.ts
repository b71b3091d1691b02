import { asArray, asObject, asText, isObject, type JsonObject } from "../../../system/json.ts";
import { code, table } from "../markdown-blocks.ts";
import { linkText } from "../markdown-links.ts";
import { mappedRef, namedSchemas, refsIn, type SchemaUse } from "./named-schemas.ts";
import { dereference } from "./spec.ts";

/** The keywords that have a wording of their own, or that concern only tools. Any other is shown with its value. */
const WORDED = new Set(
  `type nullable enum const title description externalDocs discriminator required properties patternProperties
  additionalProperties unevaluatedProperties propertyNames items prefixItems allOf anyOf oneOf then else dependentSchemas
  contentSchema $schema $id $anchor $dynamicAnchor $vocabulary $comment $defs definitions`.split(/\s+/),
);
/** With only these, a schema holds no other but its fields. Most are like that. */
const PLAIN = new Set(
  `type title description required properties format pattern default example deprecated readOnly writeOnly
  minimum maximum minLength maxLength enum nullable`.split(/\s+/),
);
const FLAGS = ["deprecated", "readOnly", "writeOnly", "uniqueItems"];

export interface SchemaContext {
  spec: JsonObject;
  /** A link to where a named schema is set out. */
  linkTo(name: string): string;
  /** Passes on text that the file's authors wrote. */
  prose(markdown: string): string;
}

export interface FieldRow {
  /** From the schema that was asked about, as in `.lines[].sku`. */
  path: string;
  type: string;
  required: string;
  notes: string;
}

/** A schema within another that is not one of its fields. */
interface Part {
  node: unknown;
  /** From the outer value to the one that it describes. Empty if they are the same. */
  step: string;
  /** What stands before its notes. */
  label: string;
  /** The case in which it holds, if not always. */
  when?: string;
  /** Its notes begin with its type, which the outer type does not name. */
  typed?: boolean;
}

const definitions = new WeakMap<JsonObject, WeakMap<SchemaContext["prose"], Map<string, string[]>>>();

/** A named schema. It may stand on thousands of pages, on which only its links differ, so it is written once. */
export function definitionText(name: string, context: SchemaContext): string {
  const { spec, prose } = context;
  const write = (): string[] => {
    const linkTo = (other: string): string => `\uE010${Buffer.from(other).toHex()}\uE011`;
    const text = schemaText(namedSchemas(spec).definition(name), { spec, prose, linkTo }, name);
    return text
      .split(/\uE010((?:[\da-f]{2})*)\uE011/)
      .map((piece, at) => (at % 2 ? Buffer.from(piece, "hex").toString() : piece));
  };
  const pieces = definitions
    .getOrInsertComputed(spec, () => new WeakMap())
    .getOrInsertComputed(prose, () => new Map())
    .getOrInsertComputed(name, write);
  return pieces.map((piece, at) => (at % 2 ? context.linkTo(piece) : piece)).join("");
}

/** A schema as a table of its fields, with those of unnamed objects inside it, or else as one line. */
export function schemaText(node: unknown, context: SchemaContext, name?: string): string {
  const rows = fieldRows(node, context).map(({ path, type, required, notes }) => [
    code(path.replace(/^\./, "")),
    type,
    required,
    notes,
  ]);
  const type = typeOf(node, context);
  const line = [
    rows.length > 0 && type === "object" ? "" : `Type: ${type}.`,
    notesOn(node, context, { name }),
  ]
    .filter(Boolean)
    .join(" ");
  return [line, rows.length > 0 ? table(["Field", "Type", "Required", "Description"], rows) : ""]
    .filter(Boolean)
    .join("\n\n");
}

function use(node: unknown, { spec }: SchemaContext): SchemaUse {
  return namedSchemas(spec).use(node);
}

function isPlain(keywords: JsonObject): boolean {
  for (const key in keywords) if (!PLAIN.has(key)) return false;
  return true;
}

function isOnlyDescribed(keywords: JsonObject): boolean {
  for (const key in keywords) if (key !== "type" && key !== "description") return false;
  return true;
}

export function typeOf(node: unknown, context: SchemaContext): string {
  if (node === false) return "not allowed";
  const { name, unfollowed, keywords } = use(node, context);
  const { type: stated } = keywords;
  const isScalar = typeof stated === "string" && /^(string|integer|number|boolean)$/.test(stated);
  if (
    isScalar &&
    (name ?? unfollowed ?? keywords.enum ?? keywords.nullable) === undefined &&
    isPlain(keywords)
  )
    return stated;
  const each = (list: unknown[]): string[] => [...new Set(list.map((part) => typeOf(part, context)))];
  // "array of string or null" would not say which of the two may be null.
  const inner = (part: unknown): string => typeOf(part, context).replace(/^.* or null$/, "($&)");
  const { items, prefixItems = items, additionalProperties: others, properties } = keywords;
  const implied = properties || isObject(others) ? "object" : prefixItems ? "array" : [];
  const own = [keywords.type ?? implied].flat().map((type) => {
    if (type === "array" && Array.isArray(prefixItems)) {
      const rest = isObject(items) ? `, then any number of ${inner(items)}` : "";
      return `array of (${prefixItems.map(inner).join(", ")}${rest})`;
    }
    if (type === "array") return `array of ${inner(items)}`;
    return type === "object" && isObject(others) ? `map of ${inner(others)}` : String(type);
  });
  const values = ("const" in keywords ? [keywords.const] : asArray(keywords.enum)).map(valueText);
  const choices = each([...asArray(keywords.oneOf), ...asArray(keywords.anyOf)]);
  const isOpen = choices.length === 0 || choices.includes("any");
  // A plain type adds nothing to a list of values or of forms, but what an array or a map holds does.
  const isBare = own.every((type) => /^\w+$|^array of any$/.test(type));
  const parts = [
    name === undefined ? "" : context.linkTo(name),
    unfollowed === undefined ? "" : `as defined at ${code(unfollowed)}`,
    isBare && (values.length > 0 || !isOpen || name !== undefined) ? "" : own.join(" or "),
    values.join(" or "),
    choices.join(" or "),
    ...each(asArray(keywords.allOf)),
  ].filter((part) => part !== "" && part !== "any");
  return `${[...new Set(parts)].join(" and ") || "any"}${keywords.nullable === true ? " or null" : ""}`;
}

export function valueText(value: unknown): string {
  return code(value === "" ? '""' : value);
}

/** The name of an object's only field, where that is required and holds one plain value. */
function soleFieldOf({ properties, required }: JsonObject): string[] {
  const names = Object.keys(asObject(properties));
  const isScalar = Object.values(asObject(properties)).every((field) =>
    /^(string|number|integer)$/.test(`${asObject(field).type}`),
  );
  return names.length === 1 && isScalar && asArray(required).includes(names[0]) ? names : [];
}

function partsOf(keywords: JsonObject, context: SchemaContext): Part[] {
  if (isPlain(keywords)) return [];
  const choices = [...asArray(keywords.oneOf), ...asArray(keywords.anyOf)];
  const isSole = choices.filter((node) => asObject(node).type !== "null").length < 2;
  const soleFields = choices.flatMap((node) => soleFieldOf(use(node, context).keywords));
  const isOneOfFields = new Set(soleFields).size === choices.length;
  const choice = (node: unknown, at: number): Part => {
    if (isSole) return { node, step: "", label: "" };
    const { name, keywords: own } = use(node, context);
    const isForm = name === undefined && (own.properties || own.required || own.allOf || own.items);
    const label = isForm ? `Alternative ${at + 1}` : `As ${name ?? typeOf(node, context)}`;
    const others = soleFields.filter((_, other) => other !== at).map(code);
    const when = isOneOfFields
      ? `unless ${others.join(" or ")} is given`
      : `in alternative ${at + 1} of ${choices.length}`;
    return { node, step: "", label, when };
  };
  const { items, prefixItems = items } = keywords;
  const parts: Part[] = [
    ...asArray(keywords.allOf).map((node) => ({ node, step: "", label: "" })),
    ...choices.map(choice),
    ...asArray(prefixItems).map((node, at) => ({ node, step: `[${at}]`, label: `Item ${at}` })),
    { node: items, step: "[]", label: "Each item" },
    { node: keywords.additionalProperties, step: ".{key}", label: "Each value" },
  ];
  const others: Part[] = [
    { node: keywords.unevaluatedProperties, step: ".{key}", label: "Each other value" },
    { node: keywords.propertyNames, step: "", label: "Each key" },
    { node: keywords.contentSchema, step: "", label: "Once decoded" },
    { node: keywords.then, step: "", label: "Where `if` holds", when: "where `if` holds" },
    { node: keywords.else, step: "", label: "Where `if` fails", when: "where `if` fails" },
    ...Object.entries(asObject(keywords.dependentSchemas)).map(([name, node]) => ({
      ...{ node, step: "" },
      ...{ label: `With ${code(name)}`, when: `with ${code(name)}` },
    })),
  ];
  return [...parts, ...others.map((part) => ({ ...part, typed: true }))].filter(({ node }) => isObject(node));
}

/**
 * The description, every constraint that a caller could trip over, and the same of the unnamed schemas within it.
 * `name` is that of the schema, where this is its definition, and `facts` stand before its own.
 */
export function notesOn(
  node: unknown,
  context: SchemaContext,
  { name, facts = [] }: { name?: string; facts?: string[] } = {},
): string {
  const { keywords } = use(node, context);
  if (facts.length === 0 && isOnlyDescribed(keywords)) return describedText(keywords, context);
  const title = asText(keywords.title);
  const all = [...facts, ...factsOf(keywords, context), ...choiceFacts(keywords, context, name)].join(", ");
  const within = partsOf(keywords, context).map(({ node: part, label, typed }) => {
    const type = typed ? typeOf(part, context).replace(/^(any|object)$/, "") : "";
    const notes = [type, notesOn(part, context)].filter(Boolean).join(" ");
    return notes && label ? `${label}: ${notes}` : notes;
  });
  const notes = [
    title === undefined || title === name ? "" : `*${linkText(title).trim()}*`,
    describedText(keywords, context),
    all && `(${all})`,
    ...within,
  ];
  return [...new Set(notes)].filter(Boolean).join(" ");
}

/** The description of any object of the file, and its link to more. */
export function describedText({ description, externalDocs }: JsonObject, { prose }: SchemaContext): string {
  const text = asText(description)?.trimEnd();
  if (externalDocs === undefined) return text ? prose(text) : "";
  const { url, description: about } = asObject(externalDocs);
  const link =
    asText(url) && `See [${linkText(asText(about) ?? "more")}](${String(url).replaceAll(" ", "%20")}).`;
  return [text, link].flatMap((each) => (each ? prose(each) : [])).join("\n\n");
}

function factsOf(keywords: JsonObject, context: SchemaContext): string[] {
  const shown = Object.entries(keywords).flatMap(([key, value]) => {
    if (WORDED.has(key) || value === undefined || /^x-(?!enum|examples?$)/i.test(key)) return [];
    if (FLAGS.includes(key)) return value === true ? key : [];
    if (key === "example" && asText(asObject(value).$ref))
      return `${key} ${code(dereference(context.spec, value))}`;
    const named = [...refsIn(value)].flatMap(($ref) => use({ $ref }, context).name ?? []);
    return [`${key} ${valueText(value)}`, ...named.map((each) => `see ${context.linkTo(each)}`)];
  });
  const absent = asArray(keywords.required).filter(
    (name) => !(String(name) in asObject(keywords.properties)),
  );
  const isClosed = keywords.additionalProperties === false || keywords.unevaluatedProperties === false;
  return [
    ...shown,
    ...(absent.length > 0 ? [`requires ${absent.map(code).join(" and ")}`] : []),
    ...(isClosed ? ["no other fields"] : []),
  ];
}

/** The value of a discriminator that picks each schema. One that its mapping leaves out is picked by its name. */
function choiceFacts(keywords: JsonObject, context: SchemaContext, name: string | undefined): string[] {
  const { propertyName = keywords.discriminator, mapping, defaultMapping } = asObject(keywords.discriminator);
  if (typeof propertyName !== "string") return [];
  const nameOf = (target: unknown): string | undefined =>
    use({ $ref: mappedRef(String(target)) }, context).name;
  const link = (target: unknown): string => {
    const named = nameOf(target);
    return named === undefined ? code(target) : context.linkTo(named);
  };
  const stated = Object.entries(asObject(mapping));
  const mapped = new Set(stated.map(([, target]) => nameOf(target)));
  const choices = [...asArray(keywords.oneOf), ...asArray(keywords.anyOf)].map(
    (each) => use(each, context).name,
  );
  const heirs = name === undefined ? [] : namedSchemas(context.spec).heirsOf(name);
  // A schema that fixes the value itself is not picked by its name, and one from another file has none.
  const components = asObject(asObject(context.spec.components).schemas);
  const isPickedByName = (each: string | undefined): each is string => {
    const schema = dereference(context.spec, components[each ?? ""]);
    const fixes = [schema, ...asArray(schema.allOf)].some((part) => {
      const field = dereference(context.spec, asObject(asObject(part).properties)[propertyName]);
      return "const" in field || "enum" in field;
    });
    return each !== undefined && each in components && !mapped.has(each) && !fixes;
  };
  const cases = [
    ...stated.map(([value, target]) => `${valueText(value)} for ${link(target)}`),
    ...(choices.length > 0 ? choices : heirs)
      .filter(isPickedByName)
      .map((each) => `${code(each)} for ${context.linkTo(each)}`),
    ...(defaultMapping === undefined ? [] : [`otherwise ${link(defaultMapping)}`]),
  ];
  const unlinked =
    choices.length > 0 ? [] : heirs.filter((each) => !mapped.has(each) && !isPickedByName(each));
  return [
    `chosen by ${code(propertyName)}${cases.length > 0 ? `: ${cases.join("; ")}` : ""}`,
    ...unlinked.map((each) => `see ${context.linkTo(each)}`),
  ];
}

/** The fields of a schema, and of the unnamed ones within it. */
export function fieldRows(node: unknown, context: SchemaContext): FieldRow[] {
  const rows: FieldRow[] = [];
  const visit = (
    schema: unknown,
    path: string,
    cases: readonly string[],
    inherited: readonly unknown[],
  ): void => {
    const { keywords } = use(schema, context);
    if (keywords.properties === undefined && isPlain(keywords)) return;
    // One part of an `allOf` may require a field that another describes.
    const required = [keywords, ...asArray(keywords.allOf).map((part) => dereference(context.spec, part))]
      .flatMap((part) => asArray(part.required))
      .concat(inherited);
    const needed = new Set(required);
    const when = cases.join(", ");
    const fields = [
      ...Object.entries(asObject(keywords.properties)),
      ...Object.entries(asObject(keywords.patternProperties)).map(
        ([key, field]) => [`{${key}}`, field] as const,
      ),
    ];
    for (const [name, field] of fields) {
      rows.push({
        path: `${path}.${name}`,
        type: typeOf(field, context),
        required: needed.has(name) ? when || "yes" : `no${when && ` (${when})`}`,
        notes: notesOn(field, context),
      });
      visit(field, `${path}.${name}`, cases, []);
    }
    for (const part of partsOf(keywords, context))
      visit(
        part.node,
        path + part.step,
        part.when ? [...cases, part.when] : cases,
        part.step ? [] : required,
      );
  };
  visit(node, "", [], []);
  return rows;
}
