import { listOf } from "../../record/formats/scenario-fields.ts";
import type { CallPattern, EvidenceStep, Misbehaviour } from "../../record/formats/scenario-step.ts";
import { findOperation, type Operation, ROUTE } from "../../serve/docs/openapi/spec.ts";
import { decodePath } from "../../serve/docs/paths.ts";
import { isObject, parseJsonKeepingIds } from "../../system/json.ts";
import type { SeenCall } from "./sandbox.ts";
import type { StepContext, ValidationContext } from "./step-kind.ts";
import type { Asked, Trouble } from "./tampering.ts";
import { textEntries } from "./values.ts";

const READS = /^(GET|HEAD)$/i;

/** A call as a step describes it, under `calls` or `never`. */
export interface ExpectedCall {
  name: string;
  isIt(call: SeenCall): boolean;
  /** Whether it is to succeed and change something, so that no app can do the step from what it has kept. */
  mustWrite: boolean;
  statuses: string[];
  fields: [name: string, value: string][];
  /** The fields whose values come from variables, as a record's id does. */
  varying: string[];
  /** The fields that the answer must give back, with their JSON types. */
  stored: [name: string, type: string][];
}

/** Why the calls that were seen are not those that a step lists. */
export type Shortfall = { expected: ExpectedCall } & (
  | { kind: "unseen" }
  | { kind: "status" | "order"; call: SeenCall }
  | { kind: "stored"; call: SeenCall; field: string; type: string; kept: unknown }
  | { kind: "field"; call: SeenCall; field: string; wanted: string; sent: string[] }
);

export function validateCalls(
  step: EvidenceStep,
  key: "calls" | "never" | "misbehave",
  { scenario: { operations, startApi }, mistake }: ValidationContext,
): void {
  if (step[key] && !startApi)
    throw mistake([key], "needs an API to see the calls of", "Set api.upstream or api.command.");
  const named = listOf<CallPattern | Misbehaviour>(step[key]).flatMap((call) =>
    typeof call === "string" ? call : listOf(call.operation),
  );
  const unknown = named.find((each) => !ROUTE.test(each) && !findOperation(operations(), each));
  if (unknown !== undefined)
    throw mistake(
      [key],
      `names ${unknown}, which ${operations().length > 0 ? "is not in the OpenAPI file" : "needs an OpenAPI file"}`,
      'Give an operationId, or a verb and path such as "POST /orders".',
    );
}

export function expectedCalls(
  { step, written, operations }: StepContext,
  key: "calls" | "never",
): ExpectedCall[] {
  return listOf(step[key]).map((pattern, index) =>
    expectedOf(pattern, listOf(written[key])[index], operations),
  );
}

export function describeCall({ operation, status }: SeenCall): string {
  return `${operation}, which answered ${status}`;
}

/** `written` is the pattern before variables were put into it. */
export function expectedOf(
  pattern: CallPattern,
  written: CallPattern | undefined,
  operations: readonly Operation[],
): ExpectedCall {
  const {
    operation,
    status = "2xx",
    with: fields = {},
    stored = {},
  } = typeof pattern === "string" ? { operation: pattern } : pattern;
  const names = listOf(operation);
  const tests = names.map((name) => testFor(name, operations));
  const statuses = listOf(status).map((each) => String(each).toLowerCase());
  const verbs = names.map((name) => findOperation(operations, name)?.verb ?? ROUTE.exec(name)?.[1] ?? "GET");
  return {
    name: names.join(" or "),
    isIt: (call) => tests.some((test) => test(call)),
    mustWrite: statuses.every((each) => each.startsWith("2")) && !verbs.some((verb) => READS.test(verb)),
    statuses,
    fields: textEntries(fields),
    stored: Object.entries(stored),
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
  return routeTest(verb, path);
}

/** Tells a request before it is answered, when only its verb and path say which operation it is. */
export function requestTest(
  given: Misbehaviour,
  operations: readonly Operation[],
): Pick<Trouble, "name" | "isFor"> {
  const routes = listOf(given.operation).map((name) => {
    const [, verb = "", path = ""] = ROUTE.exec(name) ?? [];
    return findOperation(operations, name) ?? { id: name, verb, path };
  });
  const tests = routes.map(({ verb, path }) => routeTest(verb, path));
  const fields = textEntries(given.with);
  return {
    name: routes[0]?.id ?? "",
    isFor: (call) => tests.some((test) => test(call)) && !wrongField({ fields }, call),
  };
}

function routeTest(verb: string, path: string): (call: Asked) => boolean {
  const parts = path.replace(/\/$/, "").split(/\{[^}]*\}/);
  const pattern = new RegExp(`${parts.map(RegExp.escape).join("[^/]+")}/?$`);
  return (call) => call.verb === verb.toUpperCase() && pattern.test(decodePath(call.path));
}

/** Whether the call has the expected operation and status, whatever fields it was sent with. */
export function wasAnswered(expected: ExpectedCall, call: SeenCall): boolean {
  return expected.isIt(call) && hasStatus(expected, call);
}

export function fits(expected: ExpectedCall, call: SeenCall): boolean {
  return wasAnswered(expected, call) && !wrongField(expected, call) && !notStored(expected, call);
}

export function isWrite({ verb, status }: SeenCall): boolean {
  return !READS.test(verb) && status < 400;
}

/** A nested field may be named by the end of its dotted path. */
export function namesField(name: string, field: string): boolean {
  return field === name || field.endsWith(`.${name}`);
}

/** An API may take a write and keep something else, as when the body lacks its Content-Type. */
function notStored(
  { stored, fields }: ExpectedCall,
  { answer }: SeenCall,
): { field: string; type: string; kept: unknown } | undefined {
  return stored
    .map(([field, type]) => {
      const kept = field
        .split(".")
        .reduce((within, key) => (isObject(within) ? within[key] : undefined), answer);
      return { field, type, kept };
    })
    .find(({ field, type, kept }) => {
      const [, wanted = "*"] = fields.find(([name]) => name === field) ?? [];
      return typeof kept !== type || (wanted !== "*" && String(kept) !== wanted);
    });
}

/** Undefined where all were seen, in this order. Other calls may come between them. */
export function shortfallOf(
  wanted: readonly ExpectedCall[],
  calls: readonly SeenCall[],
): Shortfall | undefined {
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
    const lost = answered.length > 0 && !wrong && notStored(expected, call);
    if (lost) return { expected, kind: "stored", call, ...lost };
    return wrong ? { expected, kind: "field", call, ...wrong } : { expected, kind: "status", call };
  }
  return undefined;
}

function hasStatus({ statuses }: ExpectedCall, { status }: SeenCall): boolean {
  return isAmong(status, statuses);
}

/** Each of `statuses` is a status, or a class such as `2xx`. */
export function isAmong(status: number, statuses: readonly string[]): boolean {
  return statuses.some((each) => each === String(status) || each === `${String(status)[0]}xx`);
}

function wrongField(
  { fields }: Pick<ExpectedCall, "fields">,
  call: Asked,
): { field: string; wanted: string; sent: string[] } | undefined {
  if (fields.length === 0) return undefined;
  const all = fieldsOf(call);
  return fields
    .map(([field, wanted]) => {
      const sent = all.filter(([name]) => namesField(field, name)).map(([, value]) => value);
      return { field, wanted, sent };
    })
    .find(({ wanted, sent }) => (wanted === "*" ? sent.length === 0 : !sent.includes(wanted)));
}

/** Every value of the query and of a JSON or form body, under a dotted name. A list's items share its name. */
function fieldsOf({ query, body }: Asked): [string, string][] {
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
