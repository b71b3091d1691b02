import { realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, sep } from "node:path";
import { asObject, asText, type JsonObject } from "../../../system/json.ts";
import { NESTED_DOCUMENTS } from "../rows/row.ts";
import { objectsIn } from "../values.ts";

export function subagentsOf(step: JsonObject): JsonObject[] {
  return objectsIn(asObject(step.observation).results).flatMap((result) =>
    objectsIn(result.subagent_trajectory_ref),
  );
}

/** The other files that a step or a document names. */
export function referencesIn(value: JsonObject): string[] {
  const named = [value.continued_trajectory_ref, ...subagentsOf(value).map((each) => each.trajectory_path)];
  return [
    ...named.flatMap((path) => asText(path) ?? []),
    ...objectsIn(value[NESTED_DOCUMENTS]).flatMap(referencesIn),
  ];
}

/** A transcript is others' data: it may name files in its own folder and below, even by way of a link, and no more. */
export function resolveReference(from: string, reference: string): string | undefined {
  if (isAbsolute(reference) || /^[a-z][\w+.-]*:/i.test(reference)) return undefined;
  const path = join(dirname(from), reference);
  try {
    const inside = realpathSync(path).startsWith(join(realpathSync(dirname(from)), sep));
    return inside && statSync(path).isFile() ? path : undefined;
  } catch {
    return undefined;
  }
}
