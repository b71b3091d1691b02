import type { RequestPart } from "../../record/formats/spec-evidence.ts";
import type { JsonObject } from "../../system/json.ts";
import { hasGap, isPlaceholder } from "../requests/placeholders.ts";
import type { SampleObject, SampleValue } from "../requests/sample-value.ts";
import type { Mismatch } from "./mismatch.ts";
import { nearName, SLIP } from "./near-name.ts";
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

  function held(value: SampleValue, node: unknown, name: string): Mismatch[] {
    if (value.kind === "unknown" || value.kind === "null" || steps++ > MOST_STEPS) return [];
    const all = shapesOf(spec, node);
    const shapes = all.filter((shape) => hasType(value, shape));
    if (shapes.length === 0) return otherType(value, all, name);
    if (value.kind === "object") return nearest(shapes.map((shape) => fields(value, shape, shapes, name)));
    if (value.kind === "array")
      return nearest(
        shapes.map(({ items }) => value.items.flatMap((item) => held(item, items, `${name}[]`))),
      );
    return shapes.every(({ values }) => values)
      ? listed(
          value,
          shapes.flatMap(({ values }) => values),
          name,
        )
      : [];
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
    if (isText || standsIn || types.length === 0) return [];
    const disagreement = { code: "wrong_type", operation, part, name, type: value.kind, types } as const;
    return [{ line: value.line, wrong: text, instead: null, disagreement }];
  }

  function listed(
    value: { line: number; text: string },
    values: readonly unknown[],
    name: string,
  ): Mismatch[] {
    const { line, text } = value;
    const allowed = [...new Set(values.filter((each) => each !== null).map(String))];
    if (allowed.length === 0 || allowed.includes(text) || text === "" || /[|,]/.test(text) || hasGap(text))
      return [];
    const isShouted = (word: string): boolean => /^[A-Z][A-Z\d_]*$/.test(word);
    const standsIn = isShouted(text) ? !allowed.some(isShouted) : isPlaceholder(text);
    if (standsIn && !nearName(text, allowed, 1)) return [];
    const instead = (allowed.length === 1 ? allowed[0] : nearName(text, allowed)) ?? null;
    const disagreement = { code: "not_allowed", operation, part, name, value: text, allowed } as const;
    return [{ line, wrong: text, instead, disagreement }];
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
      const meant = others
        ? nearName(name, unused, SLIP)
        : (nearName(name, unused) ??
          (strangers.length === 1 && absent.size === 1 ? [...absent][0] : undefined));
      if (others && !meant) return held(inner, others, named(name));
      absent.delete(meant ?? "");
      const disagreement = { code: "unknown", operation, part, name: named(name) } as const;
      return [
        { line, wrong: name, instead: meant ?? null, disagreement, doubt: others ? "open_ended" : undefined },
      ];
    });
    const missing = [...(value.partial ? [] : absent)].map(
      (name): Mismatch => ({
        ...{ line: value.line, wrong: null, instead: null, doubt: isComplete ? undefined : "fragment" },
        disagreement: { code: "missing", operation, part, name: named(name) },
      }),
    );
    return [...found, ...missing];
  }

  return held(root, schema, at);
}

/** A value that is not allowed weighs most, as it is what tells one branch from another. */
function nearest(branches: readonly Mismatch[][]): Mismatch[] {
  const weight = (found: readonly Mismatch[]): number =>
    found.reduce((sum, { disagreement }) => sum + (disagreement.code === "not_allowed" ? 2.5 : 1), 0);
  const best = branches.reduce((least, each) => (weight(each) < weight(least) ? each : least));
  if (branches.length === 1) return best;
  const refusals = branches
    .flat()
    .flatMap(({ disagreement }) => (disagreement.code === "not_allowed" ? disagreement : []));
  return best.map((mismatch) => {
    const { disagreement } = mismatch;
    if (disagreement.code !== "not_allowed") return mismatch;
    const { name, value } = disagreement;
    const alike = refusals.filter((each) => each.name === name && each.value === value);
    const allowed = [...new Set(alike.flatMap((each) => each.allowed))];
    return {
      ...mismatch,
      instead: nearName(value, allowed) ?? null,
      disagreement: { ...disagreement, allowed },
    };
  });
}
