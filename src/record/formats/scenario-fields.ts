import * as v from "valibot";

export const described = <Schema extends v.GenericSchema>(
  schema: Schema,
  description: string,
): v.SchemaWithPipe<readonly [Schema, v.DescriptionAction<v.InferOutput<Schema>, string>]> =>
  v.pipe(schema, v.description(description));

export const Text = v.pipe(v.string(), v.nonEmpty("is empty"));
export const WebAddress = v.pipe(
  v.string(),
  v.regex(/^[Hh][Tt][Tt][Pp][Ss]?:\/\/[^\s/?#@]+(\/\S*)?$/, "is not an http or https URL without a password"),
  v.check((text) => URL.canParse(text), "is not a valid URL"),
);
export const UrlPath = v.pipe(v.string(), v.regex(/^\/[^\s?#]*$/, "is not a path that starts with /"));
export const VariableName = v.pipe(v.string(), v.regex(/^[A-Za-z_]\w*$/, "is not the name of a variable"));
/** YAML reads 42 and true as a number and a boolean, where the writer meant what is typed. */
export const Scalar = v.union([v.string(), v.number(), v.boolean()]);

export const seconds = (what: string, more = ""): v.GenericSchema<number> =>
  described(
    v.pipe(v.number(), v.minValue(1, "is below 1"), v.maxValue(3600, "is above 3600")),
    `How many seconds ${what}, from 1 to 3600.${more}`,
  );

export const oneOrMore = <Schema extends v.GenericSchema>(
  schema: Schema,
): v.GenericSchema<
  v.InferInput<Schema> | v.InferInput<Schema>[],
  v.InferOutput<Schema> | v.InferOutput<Schema>[]
> => v.union([schema, v.pipe(v.array(schema), v.minLength(1, "is empty"))]);

export function listOf<Item>(given: Item | Item[] | undefined): Item[] {
  return given === undefined ? [] : Array.isArray(given) ? given : [given];
}
