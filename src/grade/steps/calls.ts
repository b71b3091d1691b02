import { listOf } from "../../record/formats/scenario-fields.ts";
import type { CallPattern } from "../../record/formats/scenario-step.ts";
import { findOperation, type Operation } from "../../serve/docs/openapi/spec.ts";
import { decodePath } from "../../serve/docs/paths.ts";
import { parseJsonKeepingIds } from "../../system/json.ts";
import type { SeenCall } from "./seen-call.ts";

export const ROUTE = /^([A-Za-z]+) +(\/\S*)$/;

export interface Expected {
  name: string;
  isIt(call: SeenCall): boolean;
  statuses: string[];
  fields: [name: string, value: string][];
  /** The fields whose values come from variables, as a record's id does. */
  varying: string[];
}

/** Why the calls that were seen are not those that a step lists. */
export type Shortfall = { expected: Expected } & (
  | { kind: "unseen" }
  | { kind: "status" | "order"; call: SeenCall }
  | { kind: "field"; call: SeenCall; field: string; wanted: string; sent: string[] }
);

/** `written` is the pattern before variables were put into it. */
export function expectedOf(
  pattern: CallPattern,
  written: CallPattern | undefined,
  operations: readonly Operation[],
): Expected {
  const {
    operation,
    status = "2xx",
    with: fields = {},
  } = typeof pattern === "string" ? { operation: pattern } : pattern;
  const names = listOf(operation);
  const tests = names.map((name) => testFor(name, operations));
  return {
    name: names.join(" or "),
    isIt: (call) => tests.some((test) => test(call)),
    statuses: listOf(status).map((each) => String(each).toLowerCase()),
    fields: Object.entries(fields).map(([name, value]) => [name, String(value)]),
    varying: Object.keys(fields).filter(
      (name) => typeof written === "object" && written.with?.[name] !== fields[name],
    ),
  };
}

/** A path matches the end of the one called, so it may leave out the base path. */
function testFor(name: string, operations: readonly Operation[]): (call: SeenCall) => boolean {
  const id = findOperation(operations, name)?.id;
  const [, verb, path] = ROUTE.exec(name) ?? [];
  if (id !== undefined || verb === undefined || path === undefined)
    return ({ operation }) => operation === (id ?? name);
  const parts = path.replace(/\/$/, "").split(/\{[^}]*\}/);
  const pattern = new RegExp(`${parts.map(RegExp.escape).join("[^/]+")}/?$`);
  return (call) => call.verb === verb.toUpperCase() && pattern.test(decodePath(call.path));
}

/** Whatever it was sent with. */
export function wasAnswered(expected: Expected, call: SeenCall): boolean {
  return expected.isIt(call) && hasStatus(expected, call);
}

export function fits(expected: Expected, call: SeenCall): boolean {
  return wasAnswered(expected, call) && wrongField(expected, call) === undefined;
}

/** Undefined where all were seen, in this order. Other calls may come between them. */
export function shortfallOf(wanted: readonly Expected[], calls: readonly SeenCall[]): Shortfall | undefined {
  let from = 0;
  for (const expected of wanted) {
    const at = calls.findIndex((call, index) => index >= from && fits(expected, call));
    if (at !== -1) {
      from = at + 1;
      continue;
    }
    // One call cannot stand for two, and one that came first is no sign of a second.
    const taken = wanted.slice(0, wanted.indexOf(expected));
    const tries = calls.filter(
      (call, index) => expected.isIt(call) && (index >= from || !taken.some((other) => fits(other, call))),
    );
    const answered = tries.filter((call) => hasStatus(expected, call));
    const early = answered.find((call) => fits(expected, call));
    if (early) return { expected, kind: "order", call: early };
    const call = answered.at(-1) ?? tries.at(-1);
    if (!call) return { expected, kind: "unseen" };
    const wrong = answered.length > 0 && wrongField(expected, call);
    return wrong ? { expected, kind: "field", call, ...wrong } : { expected, kind: "status", call };
  }
  return undefined;
}

function hasStatus({ statuses }: Expected, { status }: SeenCall): boolean {
  return statuses.some((each) => each === String(status) || each === `${String(status)[0]}xx`);
}

function wrongField(
  { fields }: Expected,
  call: SeenCall,
): { field: string; wanted: string; sent: string[] } | undefined {
  if (fields.length === 0) return undefined;
  const all = fieldsOf(call);
  return fields
    .map(([field, wanted]) => {
      const sent = all
        .filter(([name]) => name === field || name.endsWith(`.${field}`))
        .map(([, value]) => value);
      return { field, wanted, sent };
    })
    .find(({ wanted, sent }) => (wanted === "*" ? sent.length === 0 : !sent.includes(wanted)));
}

/** Every value of the query and of a JSON or form body, under a dotted name. A list's items share its name. */
function fieldsOf({ query, body }: SeenCall): [string, string][] {
  const json = parseJsonKeepingIds(body);
  const found = [...new URLSearchParams(query), ...(json === undefined ? new URLSearchParams(body) : [])].map(
    ([name, value]): [string, string] => [
      name.replace(/\[\d*\]/g, "").replace(/\[([^\]]+)\]/g, ".$1"),
      value,
    ],
  );
  const pending: [string, unknown][] = json === undefined ? [] : [["", json]];
  for (const [name, value] of pending) {
    if (typeof value !== "object" || value === null) found.push([name, String(value)]);
    else {
      if (!Array.isArray(value) || value.length > 0) found.push([name, "an object or list"]);
      for (const [key, inner] of Object.entries(value))
        pending.push([Array.isArray(value) ? name : `${name}.${key}`, inner]);
    }
  }
  return found;
}
