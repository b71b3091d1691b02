import { asArray, isObject, type JsonObject } from "../../../system/json.ts";
import type { Place } from "../../formats/transcript.ts";

/** One record: a line of JSON, an item of a document's long list, or that document once its list is done. */
export interface Row {
  value: JsonObject;
  place: Place;
  /** For an item of a long list, the object that holds the list. Keys that follow the list may not be there yet. */
  owner?: JsonObject;
}

/** Where a record was begun and could not be read. */
export interface Damage {
  damagedLine: number;
}

export const LONG_LISTS: readonly unknown[] = ["steps", "messages"];
export const NESTED_DOCUMENTS = "subagent_trajectories";

/** The rows of a value that is already in memory, in the order that streaming it would give. */
export function* rowsOf(value: JsonObject, place: Place): Generator<Row> {
  yield* itemsOf(value, place.file);
  yield { value, place };
}

function* itemsOf(owner: JsonObject, file: string): Generator<Row> {
  for (const name of LONG_LISTS) {
    for (const [index, value] of asArray(owner[String(name)]).entries()) {
      if (isObject(value)) yield { value, owner, place: { file, line: null, step: index + 1 } };
    }
  }
  for (const nested of asArray(owner[NESTED_DOCUMENTS]).filter(isObject)) yield* itemsOf(nested, file);
}

export function describePlace({ file, line, step }: Place): string {
  if (line !== null) return `${file}:${line}`;
  return step === null ? file : `${file}, step ${step}`;
}
