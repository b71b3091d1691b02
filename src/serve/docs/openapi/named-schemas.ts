import { asArray, asObject, asText, isObject, type JsonObject } from "../../../system/json.ts";
import { pointedAt, stepsOf } from "./spec.ts";

const COMPONENT = /^#\/components\/schemas\/[^/]+$/;
const LONGEST_REF_CHAIN = 20;
/** The keywords under which a schema holds others. */
const NESTING =
  /^((pattern|additional|unevaluated)?properties|(prefix)?items|(all|any|one)Of|then|else|dependentSchemas|propertyNames|contentSchema)$/i;
/** Steps of a pointer that say nothing of what stands there. */
const STRUCTURE = /^(schema|itemSchema|content|requestBody|responses|parameters|\d+|\w+\/[\w.+*-]+)$/;

/** A schema at one of its uses. */
export interface SchemaUse {
  /** Its name, if it is set out elsewhere. */
  name?: string;
  /** A `$ref` that leads to nothing in the file. */
  unfollowed?: string;
  /** What is to be said here. Of a named schema, that is only what stands beside the `$ref`. */
  keywords: JsonObject;
}

/**
 * The schemas that are set out once and linked to: the file's components, and any other that holds more schemas and
 * that a `$ref` points at. So no schema is written out twice, however widely it is shared, and none within itself.
 */
export interface NamedSchemas {
  byName: ReadonlyMap<string, unknown>;
  use(node: unknown): SchemaUse;
  /** What a named schema itself says. */
  definition(name: string): unknown;
  /** Those that extend it through `allOf`. */
  heirsOf(name: string): readonly string[];
}

const made = new WeakMap<JsonObject, NamedSchemas>();

export function namedSchemas(spec: JsonObject): NamedSchemas {
  return made.getOrInsertComputed(spec, readNames);
}

function readNames(spec: JsonObject): NamedSchemas {
  const byName = new Map<string, unknown>();
  const names = new Map<unknown, string>();
  const add = (name: string, schema: unknown): void => {
    byName.set(name, schema);
    if (isObject(schema)) names.getOrInsert(schema, name);
  };
  for (const [name, schema] of Object.entries(asObject(asObject(spec.components).schemas))) {
    const { $ref, ...siblings } = asObject(schema);
    const isPointer = typeof $ref === "string" && !COMPONENT.test($ref) && Object.keys(siblings).length === 0;
    add(name, (isPointer && pointedAt(spec, $ref)) || schema);
  }
  for (const ref of refsIn(spec)) {
    const target = pointedAt(spec, ref);
    if (!names.has(target) && Object.keys(asObject(target)).some((key) => NESTING.test(key)))
      add(nameFor(ref, target, byName), target);
  }

  const follow = (node: unknown): SchemaUse => {
    let beside: JsonObject = {};
    for (let hops = 0, current = node; ; hops++) {
      const name = names.get(current);
      if (name !== undefined) return { name, keywords: beside };
      const { $ref, ...own } = asObject(current);
      beside = { ...own, ...beside };
      if (typeof $ref !== "string") return { keywords: beside };
      current = pointedAt(spec, $ref);
      if (current === undefined || hops > LONGEST_REF_CHAIN) return { unfollowed: $ref, keywords: beside };
      if (COMPONENT.test($ref)) return { name: stepsOf($ref).at(-1), keywords: beside };
    }
  };
  const use = (node: unknown): SchemaUse =>
    isObject(node) && !("$ref" in node) && !names.has(node) ? { keywords: node } : follow(node);
  const heirs = new Map<string | undefined, string[]>();
  for (const [name, schema] of byName)
    for (const part of asArray(asObject(schema).allOf)) heirs.getOrInsert(use(part).name, []).push(name);
  return {
    byName,
    use,
    definition(name) {
      const schema = byName.get(name);
      return isObject(schema) ? { ...schema } : schema;
    },
    heirsOf: (name) => heirs.get(name) ?? [],
  };
}

/** A name that is not taken, for a schema that has only a place: its title, or else the nearest key above it. */
export function nameFor(ref: string, schema: unknown, taken: ReadonlyMap<string, unknown>): string {
  const steps = stepsOf(ref);
  const key = steps.findLast(
    (step, at) => steps[at - 1] === "properties" || !(STRUCTURE.test(step) || NESTING.test(step)),
  );
  const isWhole = steps[0] === "paths" && key === steps[2];
  const words = asText(asObject(schema).title) ?? (isWhole ? `${key} ${steps[1]}` : (key ?? ""));
  const stem = words.match(/[\p{L}\p{N}]+/gu)?.join("_") ?? "schema";
  const suffix = Bun.hash(ref).toString(36).slice(0, 6);
  return taken.has(stem) ? `${stem}_${suffix}` : stem;
}

/** Each `$ref` below a node, and each schema that a discriminator names. */
export function refsIn(node: unknown, found = new Set<string>()): Set<string> {
  if (typeof node !== "object" || node === null) return found;
  const { $ref, discriminator } = asObject(node);
  if (typeof $ref === "string") found.add($ref);
  const { propertyName, mapping, defaultMapping } = asObject(discriminator);
  if (typeof propertyName === "string")
    for (const target of [...Object.values(asObject(mapping)), defaultMapping])
      if (typeof target === "string") found.add(mappedRef(target));
  for (const child of Object.values(node)) refsIn(child, found);
  return found;
}

/** A discriminator gives a schema by its name or by a pointer. */
export function mappedRef(target: string): string {
  return /^[\w.-]+$/.test(target) ? `#/components/schemas/${target}` : target;
}
