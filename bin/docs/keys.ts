import { type JsonSchema, toJsonSchema } from "@valibot/to-json-schema";
import type { GenericSchema } from "valibot";
import { code, linkTo, prose, splitDefault, table } from "./markdown.ts";

/** One set of keys. Where it turns up inside another set of the page, that one links to it. */
export interface KeySection {
  heading: string;
  intro: string;
  schema: GenericSchema;
}

const TYPE_WORDS: Record<string, string> = {
  string: "text",
  integer: "whole number",
  number: "number",
  boolean: "boolean",
  null: "null",
};

export function keyBlocks(sections: KeySection[]): string[] {
  const parts = sections.map((each) => ({
    ...each,
    root: toJsonSchema(each.schema, { errorMode: "ignore" }),
  }));
  const headings = new Map(parts.map(({ root, heading }) => [identityOf(root), heading]));

  function rowsOf(object: JsonSchema, prefix: string): string[][] {
    return keysOf(object).flatMap(([name, schema]) => {
      const key = prefix + name;
      const description = formsOf(schema).find((form) => form.description)?.description;
      if (!description) throw new Error(`The key ${key} has no description in its schema.`);
      const [meaning, stated] = splitDefault(description);
      const byDefault = object.required?.includes(name) ? "Required" : stated || defaultOf(schema);
      const inner = objectIn(schema);
      const isList = (alternativesOf(schema)[0] ?? schema).type === "array";
      const isLinked =
        inner === undefined || headings.has(identityOf(inner)) || headings.has(identityOf(schema.items));
      return [
        [code(key), typeOf(schema), byDefault, meaning],
        ...(isLinked ? [] : rowsOf(inner, `${key}${isList ? "[]" : ""}.`)),
      ];
    });
  }

  function typeOf(schema: JsonSchema): string {
    const heading = headings.get(identityOf(schema));
    if (heading) return `[${heading.replace(/^An? /, "")}](${linkTo(heading)})`;
    if (schema.const !== undefined) return code(schema.const);
    if (schema.enum) return schema.enum.map(code).join(", ");
    const forms = alternativesOf(schema);
    const [one, many] = forms;
    if (one && forms.length === 2 && Bun.deepEquals(one, many?.items)) return `${typeOf(one)}, or a list`;
    if (one) return [...new Set(forms.map(typeOf))].join(" or ");
    if (schema.type === "array") {
      const [item] = schemasIn(schema.items);
      return `list of ${typeOf(item ?? {})}${rangeOf(schema.minItems, schema.maxItems, " entries")}`;
    }
    if (schema.type === "object") return schema.properties ? "keys" : "map";
    const words = [schema.type ?? []].flat().map((type) => TYPE_WORDS[type]);
    return (words.join(" or ") || "any") + rangeOf(schema.minimum, schema.maximum);
  }

  return parts.flatMap(({ heading, intro, root }) => [
    `## ${heading}`,
    intro,
    root.properties ? table(["Key", "Type", "Default", "Meaning"], rowsOf(root, "")) : variantTable(root),
  ]);
}

/** For objects that are told apart by their first key, which carries the description. */
function variantTable(root: JsonSchema): string {
  const rows = alternativesOf(root).map((variant) => {
    const [tag, ...others] = keysOf(variant);
    const keys = others.map(([name, key]) => code(name) + (defaultOf(key) && ` (default ${defaultOf(key)})`));
    return [code(tag?.[1].const), keys.join(", "), prose(tag?.[1].description ?? "")];
  });
  return table(["Type", "Keys", "Meaning"], rows);
}

/** The same for a set of keys wherever it stands, and for a task whether or not it must have an id. */
function identityOf(given: JsonSchema["items"]): string {
  const [schema = {}] = schemasIn(given);
  return JSON.stringify(schema.properties ?? schema.oneOf ?? null);
}

function objectIn(schema: JsonSchema): JsonSchema | undefined {
  if (schema.properties) return schema;
  return [...alternativesOf(schema), ...schemasIn(schema.items)].map(objectIn).find(Boolean);
}

function formsOf(schema: JsonSchema): JsonSchema[] {
  return [schema, ...alternativesOf(schema)];
}

function alternativesOf({ anyOf, oneOf }: JsonSchema): JsonSchema[] {
  return schemasIn(anyOf ?? oneOf);
}

function keysOf({ properties = {} }: JsonSchema): [string, JsonSchema][] {
  return Object.entries(properties).map(([name, schema]) => [name, schemasIn(schema)[0] ?? {}]);
}

function schemasIn(given: JsonSchema["items"]): JsonSchema[] {
  return [given].flat().filter((each) => typeof each === "object");
}

function defaultOf(schema: JsonSchema): string {
  return ["undefined", "object"].includes(typeof schema.default) ? "" : code(schema.default);
}

function rangeOf(least = 0, most?: number, unit = ""): string {
  return most === undefined ? "" : ` (${least} to ${most}${unit})`;
}
