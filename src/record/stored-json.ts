import { existsSync, renameSync, writeFileSync } from "node:fs";
import * as v from "valibot";
import { type PdeskError, usageError } from "../system/error.ts";
import { asObject, parseJson } from "../system/json.ts";
import { maskKnownIn } from "../system/secrets/known.ts";
import { readTextFile } from "../system/text/text-file.ts";

/** One of a trial's JSON documents, or undefined where there is no such file. `remedy` is for a damaged one. */
export function readStored<Schema extends v.GenericSchema>(
  path: string,
  schema: Schema,
  remedy: string,
): v.InferOutput<Schema> | undefined {
  return existsSync(path)
    ? checkedStored(path, readTextFile(path, "the trial's file", 64), schema, remedy)
    : undefined;
}

/** The same, given the file's text. */
export function checkedStored<Schema extends v.GenericSchema>(
  path: string,
  text: string,
  schema: Schema,
  remedy: string,
): v.InferOutput<Schema> {
  const data = parseJson(text);
  const result = v.safeParse(schema, data);
  if (result.success) return result.output;
  if (Number(asObject(data).format) > 1) {
    throw usageError("newer_trial", `${path} was written by a newer pdesk.`, "Update pdesk.");
  }
  throw damagedError(path, result.issues[0], remedy);
}

export function damagedError(path: string, issue: v.BaseIssue<unknown>, remedy: string): PdeskError {
  const key = v.getDotPath(issue);
  const whole = issue.input === undefined ? "it is not valid JSON" : "it is not a JSON object";
  return usageError(
    "damaged_trial",
    `${path} is damaged: ${key ? `"${key}" is missing or wrong` : whole}.`,
    remedy,
  );
}

/** Known secrets are masked. A crash leaves the old document or the new one, never half of either. */
export function writeStored(path: string, document: unknown): void {
  writeFileSync(`${path}.new`, `${JSON.stringify(maskKnownIn(document), null, 2)}\n`);
  renameSync(`${path}.new`, path);
}
