import * as v from "valibot";
import { type PdeskError, usageError } from "../error.ts";
import { dotted, isObject, type KeyPath } from "../json.ts";
import { readPlaced } from "./placed-data.ts";
import { explainIssues } from "./schema-mistake.ts";

export interface YamlKind<Schema extends v.GenericSchema> {
  /** The code of its errors. */
  code: string;
  schema: Schema;
  jsonSchema(): unknown;
  /** The remedy for an empty file. */
  howToStart: string;
}

export interface ParsedYaml<Config> {
  config: Config;
  /** An error that names a key of this file and its line. */
  mistake(key: KeyPath, problem: string, remedy: string): PdeskError;
}

/** A YAML or JSON file that a person wrote. */
export function parseSettingsFile<Schema extends v.GenericSchema>(
  text: string,
  name: string,
  { code, schema, jsonSchema, howToStart }: YamlKind<Schema>,
): ParsedYaml<v.InferOutput<Schema>> {
  // A key left with nothing after it, as when its entries are commented out, counts as absent.
  const { data, placeOf } = readPlaced(text, name, code, {
    syntax: "yaml",
    reviver: (_key, value) => value ?? undefined,
  });
  const mistake = (key: KeyPath, problem: string, remedy: string): PdeskError =>
    usageError(code, `${placeOf(key)}: ${dotted(key) || "the file"} ${problem}.`, remedy);
  if (!isObject(data)) throw mistake([], "holds no keys", howToStart);
  if (typeof data.format === "number" && data.format > 1) {
    throw mistake(["format"], `is ${data.format}, which is newer than this pdesk`, "Update pdesk.");
  }

  const result = v.safeParse(schema, data);
  if (!result.success) throw mistake(...explainIssues(result.issues, jsonSchema()));
  return { config: result.output, mistake };
}
