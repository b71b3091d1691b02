import type * as v from "valibot";
import { asObject, type JsonObject, type KeyPath, KINDS } from "../json.ts";

type Issue = v.BaseIssue<unknown>;

interface Placed {
  key: KeyPath;
  issue: Issue;
}

/** The key at fault in a file that a person wrote, what is wrong with it, and a remedy from its JSON Schema's descriptions. */
export function explainIssues(
  issues: readonly [Issue, ...Issue[]],
  schema: unknown,
): [KeyPath, string, string] {
  const { key, issue } = likeliest(issues.map((each) => innermost(each, []))) ?? {
    key: [],
    issue: issues[0],
  };
  const along = schemasAlong(asObject(schema), key);
  if (issue.expected === "never") {
    const known = along[key.length - 1]?.flatMap(({ properties }) => Object.keys(asObject(properties)));
    return [key, "is not a known key", `Use one of: ${[...new Set(known)].join(", ")}.`];
  }
  const description = String(along.flat().findLast((each) => each.description)?.description);
  const remedy = `Expected: ${description[0]?.toLowerCase()}${description.slice(1)}`;
  if (issue.kind === "validation") return [key, issue.message, remedy];
  if (issue.received === "undefined") return [key, "is missing", remedy];
  const kind = (name: string): string => KINDS[name] ?? name;
  const wanted = issue.type === "union" ? issue.expected?.match(/\w+/g) : [issue.expected ?? ""];
  return [
    key,
    `should be ${[...new Set(wanted)].map(kind).join(" or ")}, not ${kind(issue.received)}`,
    remedy,
  ];
}

/** Of the forms that a value may take, the one that it was written in is the one whose issue lies inside it. */
function innermost(issue: Issue, above: KeyPath): Placed {
  const key = [...above, ...(issue.path ?? []).map((step) => step.key as string | number)];
  const inner = (issue.issues ?? [])
    .map((each) => innermost(each, key))
    .filter((each) => each.key.length > key.length || each.issue.kind === "validation");
  // To a schema, a list is a set of keys too.
  const fitting = inner.filter(
    (each) => !Array.isArray(issue.input) || typeof each.key[key.length] !== "string",
  );
  return likeliest(fitting) ?? { key, issue };
}

/** A misspelt key is also reported as a missing one, and the misspelling is the more useful half. */
function likeliest(placed: readonly Placed[]): Placed | undefined {
  return placed.find(({ issue }) => issue.expected === "never") ?? placed[0];
}

/** The forms that the file may take, then those of each step along a key. */
function schemasAlong(root: JsonObject, key: KeyPath): JsonObject[][] {
  const forms = (schema: JsonObject): JsonObject[] => [
    schema,
    ...(Array.isArray(schema.anyOf) ? schema.anyOf.flatMap((each) => forms(asObject(each))) : []),
  ];
  const along = [forms(root)];
  for (const step of key) {
    const children = along
      .at(-1)
      ?.map(({ items, properties }) => (typeof step === "number" ? items : asObject(properties)[step]));
    along.push(children?.flatMap((child) => forms(asObject(child))) ?? []);
  }
  return along;
}
