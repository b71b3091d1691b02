import type { Disagreement, Doubt, RequestPart } from "../../record/formats/spec-evidence.ts";
import { isObject, type JsonObject, parseJson } from "../../system/json.ts";
import { placed } from "../requests/placed-text.ts";
import { hasGap, isPlaceholder } from "../requests/placeholders.ts";
import { readJson, type SampleObject, type SampleValue } from "../requests/sample-value.ts";
import { counterpartAmong, type Mismatch } from "./mismatch.ts";
import { CLOSE, nearName, SLIP } from "./near-name.ts";
import { type Shape, shapesOf } from "./shapes.ts";

export interface ValueContext {
  spec: JsonObject;
  operation: string;
  part: RequestPart;
  /** Every value is written as text, as in a query or a form, so its type says nothing. */
  isText?: boolean;
  /** A field that is not there is not sent. */
  isComplete?: boolean;
}

type Refusal = Extract<Disagreement, { code: "not_allowed" }>;

/** Choices within choices multiply. Past this many steps, the rest of a value is taken to agree. */
const MOST_STEPS = 50_000;

/** Where a value of a sample differs from a schema. Of several forms that the schema allows, the nearest counts. */
export function valueMismatches(
  root: SampleValue,
  schema: unknown,
  context: ValueContext,
  at = "",
): Mismatch[] {
  const { spec, operation, part, isText, isComplete } = context;
  let steps = 0;

  let isOnExample = false;

  /** A file whose own example differs from its schema in the same way is no witness against the page. */
  function held(value: SampleValue, node: unknown, name: string): Mismatch[] {
    const found = against(value, node, name);
    if (found.length === 0 || isOnExample) return found;
    isOnExample = true;
    const examples = new Set(shapesOf(spec, node).flatMap((shape) => shape.examples));
    const own = [...examples].flatMap((each) =>
      against(readJson(placed(JSON.stringify(each), 1)), node, name),
    );
    isOnExample = false;
    const keys = new Set(own.map(({ disagreement }) => JSON.stringify(disagreement)));
    return found.map((each) =>
      keys.has(JSON.stringify(each.disagreement)) ? { ...each, doubt: "file_agrees" } : each,
    );
  }

  function against(value: SampleValue, node: unknown, name: string): Mismatch[] {
    if (value.kind === "unknown" || value.kind === "null" || steps++ > MOST_STEPS) return [];
    const all = shapesOf(spec, node);
    const shapes = all.filter((shape) => hasType(value, shape));
    if (shapes.length === 0) return otherType(value, all, name);
    if (value.kind === "object") return nearest(shapes.map((shape) => fields(value, shape, shapes, name)));
    if (value.kind !== "array")
      return shapes.every(({ values }) => values) ? listed(value, shapes, name) : [];
    return nearest(shapes.map(({ items }) => value.items.flatMap((item) => held(item, items, `${name}[]`))));
  }

  function hasType(value: SampleValue, { types }: Shape): boolean {
    if (types.length === 0 || types.includes(value.kind)) return true;
    if (value.kind === "number")
      return types.includes("integer") && Number.isInteger(Number(value.text.replaceAll("_", "")));
    return isText === true && value.kind === "string" && !types.includes("array") && !types.includes("null");
  }

  function otherType(value: SampleValue, shapes: readonly Shape[], name: string): Mismatch[] {
    const items = shapes.find((shape) => shape.items)?.items;
    if (isText && value.kind === "string" && items && !/^\[/.test(value.text))
      return value.text.split(",").flatMap((text) => held({ ...value, text: text.trim() }, items, name));
    const text = "text" in value ? value.text : null;
    const standsIn = value.kind === "string" && (isPlaceholder(value.text) || /^[A-Z]*$| /.test(value.text));
    const types = [...new Set(shapes.flatMap((shape) => shape.types))].filter((type) => type !== "null");
    // Generators write a bare `object` for a value of any type.
    const isAnything = shapes.some(
      (shape) => shape.types.includes("object") && shape.properties.size === 0 && !isObject(shape.others),
    );
    if (isText || standsIn || isAnything || types.length === 0) return [];
    const disagreement = { code: "wrong_type", operation, part, name, type: value.kind, types } as const;
    const bare = typeof parseJson(text ?? "");
    if (value.kind === "string" && types.some((type) => type.replace("integer", "number") === bare))
      return [{ line: value.line, wrong: `"${text}"`, instead: text, disagreement }];
    const instead = text !== null && types.includes("string") ? `"${text}"` : null;
    return [{ line: value.line, wrong: text, instead, disagreement }];
  }

  function listed(value: { line: number; text: string }, shapes: readonly Shape[], name: string): Mismatch[] {
    const { line, text } = value;
    const values = shapes.flatMap((shape) => shape.values);
    const allowed = [...new Set(values.filter((each) => each !== null).map(String))];
    if (allowed.length === 0 || allowed.includes(text) || text === "" || /[|,]/.test(text) || hasGap(text))
      return [];
    const isShouted = (word: string): boolean => /^[A-Z][A-Z\d_]*$/.test(word);
    const standsIn = isShouted(text) ? !allowed.some(isShouted) : isPlaceholder(text);
    if (standsIn && !nearName(text, allowed, 1)) return [];
    const instead = (allowed.length === 1 ? allowed[0] : nearName(text, allowed, CLOSE)) ?? null;
    const disagreement = { code: "not_allowed", operation, part, name, value: text, allowed } as const;
    const doubt = instead?.toLowerCase() === text.toLowerCase() ? "letter_case" : doubtAbout(text, shapes);
    return [{ line, wrong: text, instead, disagreement, doubt }];
  }

  function fields(value: SampleObject, shape: Shape, branches: readonly Shape[], within: string): Mismatch[] {
    const { properties, others } = shape;
    const named = (field: string): string => (within ? `${within}.${field}` : field);
    const shown = new Set(value.fields.map(({ name }) => name));
    const isOwed = (name: string): boolean =>
      !shown.has(name) && !shapesOf(spec, properties.get(name)).some(({ isSupplied }) => isSupplied);
    const absent = new Set(part === "body" ? shape.required.filter(isOwed) : []);
    const strangers = value.fields.filter(({ name }) => !properties.has(name));

    const found = value.fields.flatMap(({ name, line, value: inner }): Mismatch[] => {
      if (properties.has(name)) return held(inner, properties.get(name), named(name));
      if (properties.size === 0) return others ? held(inner, others, named(name)) : [];
      // A file seldom says that its branches exclude each other's fields.
      const elsewhere = branches.find((branch) => branch.properties.has(name));
      if (elsewhere) return held(inner, elsewhere.properties.get(name), named(name));
      const unused = [...properties.keys()].filter((each) => !shown.has(each));
      const fits = (each: string): boolean =>
        inner.kind === "unknown" ||
        isText ||
        shapesOf(spec, properties.get(each)).some((one) => hasType(inner, one));
      const renamed = (): string | undefined =>
        nearName(name, [...absent].filter(fits)) ?? nearName(name, unused.filter(fits), CLOSE);
      const meant = nearName(name, unused, SLIP) ?? (others ? undefined : renamed());
      if (others && !meant) return held(inner, others, named(name));
      const isAlone = strangers.length === 1 && !value.partial && [...absent].every(fits);
      const advice = meant ? { instead: meant } : counterpartAmong(name, isAlone ? [...absent] : []);
      absent.delete(advice.instead ?? "");
      const disagreement = { code: "unknown", operation, part, name: named(name) } as const;
      // An object with none of the right fields is one mistake.
      if (!meant && strangers.length === shown.size && name !== strangers[0]?.name) return [];
      const doubt = others ? "open_ended" : doubtAbout(name, branches);
      return [{ line, wrong: name, ...advice, disagreement, doubt }];
    });
    // A field that is not known has most likely taken the place of one that is missing.
    const line =
      found.find((each) => strangers.some(({ name }) => name === each.wrong) && !each.instead)?.line ??
      value.line;
    const missing = [...(value.partial ? [] : absent)].map(
      (name): Mismatch => ({
        ...{ line, wrong: null, instead: null, doubt: isComplete ? undefined : "fragment" },
        disagreement: { code: "missing", operation, part, name: named(name) },
      }),
    );
    return [...found, ...missing];
  }

  return held(root, schema, at);
}

function doubtAbout(word: string, shapes: readonly Shape[]): Doubt | undefined {
  return shapes.some(({ description }) => description.includes(`\`${word}\``)) ? "file_agrees" : undefined;
}

/** A value that is not allowed weighs most, as it is what tells one branch from another. */
function nearest(branches: readonly Mismatch[][]): Mismatch[] {
  const weight = (found: readonly Mismatch[]): number =>
    found.reduce((sum, { disagreement }) => sum + (disagreement.code === "not_allowed" ? 2.5 : 1), 0);
  const best = branches.reduce((least, each) => (weight(each) < weight(least) ? each : least));
  if (branches.length === 1) return best;
  const refusalsIn = (found: readonly Mismatch[], { name, value }: Refusal): Refusal[] =>
    found.flatMap(({ disagreement: each }) =>
      each.code === "not_allowed" && each.name === name && each.value === value ? each : [],
    );
  for (const mismatch of best) {
    const { disagreement } = mismatch;
    if (disagreement.code !== "not_allowed") continue;
    const refusals = branches.map((found) => refusalsIn(found, disagreement));
    const allowed = [...new Set(refusals.flat().flatMap((each) => each.allowed))];
    // Where no branch allows the value, none was chosen, and what else differs from this one says nothing.
    if (refusals.every(({ length }) => length > 0) && allowed.length > disagreement.allowed.length)
      return [
        {
          ...mismatch,
          instead: nearName(disagreement.value, allowed, CLOSE) ?? null,
          disagreement: { ...disagreement, allowed },
        },
      ];
  }
  return best;
}
