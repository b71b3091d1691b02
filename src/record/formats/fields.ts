import * as v from "valibot";
import { count } from "../../system/text/plural.ts";

/** Like each field here, its messages finish a sentence that begins with the key. */
export function text(most: number): v.GenericSchema<string> {
  return v.pipe(
    v.string(),
    v.regex(/\S/, "is empty"),
    v.maxLength(most, `is over ${count(most, "character")}`),
  );
}

export function between(least: number, most: number): v.GenericSchema<number> {
  const message = `is not from ${least} to ${most}`;
  return v.pipe(v.number(), v.minValue(least, message), v.maxValue(most, message));
}

export function whole(least: number, most: number): v.GenericSchema<number> {
  const message = `is not a whole number from ${least} to ${most}`;
  return v.pipe(v.number(), v.integer(message), v.minValue(least, message), v.maxValue(most, message));
}

export function list<Item extends v.GenericSchema>(
  item: Item,
  least: number,
  most: number,
): v.GenericSchema<v.InferInput<Item>[], v.InferOutput<Item>[]> {
  const message = `should have from ${least} to ${most} entries`;
  return v.pipe(v.array(item), v.minLength(least, message), v.maxLength(most, message));
}
