import * as v from "valibot";
import { dotted, KINDS } from "./json.ts";
import { count } from "./plural.ts";

/** Building blocks for schemas that are published, whose messages finish a sentence that begins with the key. */
export function about<Schema extends v.GenericSchema>(
  description: string,
  schema: Schema,
): v.SchemaWithPipe<readonly [Schema, v.DescriptionAction<v.InferOutput<Schema>, string>]> {
  return v.pipe(schema, v.description(description));
}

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

/** The first mistake in a document, as in `candidates[0].name is missing`. */
export function firstMistake(
  issues: readonly [v.BaseIssue<unknown>, ...v.BaseIssue<unknown>[]],
  document: string,
): { key: (string | number)[]; words: string } {
  // A misspelt key is also reported as a missing one, and the misspelling is the more useful half.
  const issue = issues.find(({ expected }) => expected === "never") ?? issues[0];
  const key = (issue.path ?? []).map((step) => step.key as string | number);
  return { key, words: `${dotted(key) || document} ${problemOf(issue)}` };
}

function problemOf({ kind, expected, received, message, input }: v.BaseIssue<unknown>): string {
  if (expected === "never") return "is not a known key";
  if (kind === "validation") return message;
  if (input === undefined) return "is missing";
  return `should be ${KINDS[expected ?? ""] ?? expected}, not ${KINDS[received] ?? received.slice(0, 60)}`;
}
