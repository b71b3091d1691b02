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

/** Enough for the arms of some tasks that a run has under way together. */
const MOST_SHARED = 32;
const LARGEST_SHARED = 256 * 1024;

/** A reader for a file that many trials of a run hold alike. Equal files give one object, which nobody may change. */
export function sharingReader<Schema extends v.GenericSchema>(
  schema: Schema,
  remedy: string,
): (path: string) => v.InferOutput<Schema> | undefined {
  const latest: { text: string; document: v.InferOutput<Schema> }[] = [];
  return (path) => {
    if (!existsSync(path)) return undefined;
    const text = readTextFile(path, "the trial's file", 64);
    const known = latest.find((each) => each.text === text);
    if (known) return known.document;
    const document = checkedStored(path, text, schema, remedy);
    if (text.length <= LARGEST_SHARED) latest.push({ text, document });
    if (latest.length > MOST_SHARED) latest.shift();
    return document;
  };
}

/** The same as `readStored`, given the file's text. */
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
