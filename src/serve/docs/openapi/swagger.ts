import { upgradeFromTwoToThree } from "@scalar/openapi-upgrader/2.0-to-3.0";
import { asObject, asText, type JsonObject } from "../../../system/json.ts";
import { nameFor } from "./named-schemas.ts";
import { dereference, pointedAt, stepsOf } from "./spec.ts";

/** The converter points these at their new places, and no others. */
const FOLLOWED = /^#\/(definitions\/|(parameters|responses)\/[^/]+$)/;
const SEPARATORS = new Map(Object.entries({ csv: "commas", ssv: "spaces", tsv: "tabs", pipes: "`|`" }));

/** Swagger 2.0 as OpenAPI 3.0. Files that it refers to must be folded in already. */
export function fromSwagger(swagger: JsonObject): JsonObject {
  const host = asText(swagger.host) ?? "";
  const schemes = [/^(localhost|127\.)/.test(host) ? "http" : "https"];
  return asObject(
    upgradeFromTwoToThree({ ...(host && { schemes }), ...withPlainRefs(swagger), swagger: "2.0" }),
  );
}

/** OpenAPI 3 has no style for tabs, and only commas outside a query or a form, so the description says it instead. */
function withSeparator(value: unknown): unknown {
  const { type, collectionFormat: format, in: place, description } = asObject(value);
  const separator = type === "array" && SEPARATORS.get(String(format));
  const hasStyle =
    place === "query" || place === "formData" ? format !== "tsv" : format === "csv" && place !== undefined;
  if (!separator || hasStyle) return value;
  const said = [asText(description), `Its values are separated by ${separator}.`];
  return { ...asObject(value), description: said.filter(Boolean).join("\n\n") };
}

/**
 * Folding files in leaves pointers into `paths`, whose parts the conversion moves. A schema that is pointed at becomes
 * a definition, and anything else is written out. The copy shares no object, as the converter changes each in place.
 */
function withPlainRefs(swagger: JsonObject): JsonObject {
  const definitions = new Map(Object.entries(asObject(swagger.definitions)));
  const moved = new Map<string, string>();
  const move = (ref: string): string => {
    const target = pointedAt(swagger, ref);
    const name = nameFor(ref, target, definitions);
    definitions.set(name, target);
    return `#/definitions/${name}`;
  };
  const plain = (_key: string, value: unknown): unknown => {
    const ref = asText(asObject(value).$ref);
    if (ref === undefined) return withSeparator(value);
    if (FOLLOWED.test(ref) || pointedAt(swagger, ref) === undefined) return value;
    const isSchema = !ref.startsWith("#/paths/") || stepsOf(ref).includes("schema");
    return isSchema
      ? { ...asObject(value), $ref: moved.getOrInsertComputed(ref, move) }
      : withSeparator(dereference(swagger, value));
  };
  const copy = (value: unknown): unknown => JSON.parse(JSON.stringify(value, plain));
  const rest = asObject(copy({ ...swagger, definitions: undefined }));
  // Copying one can add more, which iterating over a Map picks up.
  const copies = Array.from(definitions, ([name, schema]) => [name, copy(schema)]);
  return { ...rest, definitions: Object.fromEntries(copies) };
}
