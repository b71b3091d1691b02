import { asObject, isObject, type JsonObject, parseJson } from "../system/json.ts";
import type { ReadEvent } from "./formats/events.ts";

const EVENT_OPENING = /(?=\{\s*"evt"\s*:)/;
const QUOTED_EVENT = /"\{\s*\\"evt\\"(?:[^"\\]|\\.)*"/g;
const EVENT_TRACE = /\{\s*\\*"evt\\*"\s*:|\bevt\W{1,8}(?:docs|api)_request/;
const CUT_BEFORE_ITS_NAME = /\{\\?"(?:e|ev|evt\\?"?)?$/;
const CUT_AT_ITS_START = /^[^{]*"status":\d{3},"ts":\d+[,}]/;
const SAMPLING = /Tail is currently in sampling mode|"type"\s*:\s*"overload(?:-stop)?"/;
/** The keys under which hosts and collectors put a line that the program printed. Text under any other is not read. */
const LINE_KEY =
  /^[@_]?(?:logs?|log_s|logMessage|messages?|msg|text|textPayload|line|raw|content|stringValue|values)$/i;
/** What a host records of the request is text that the agent chose, so no event is taken from there. */
const REQUEST_KEY = /^(?:req|proxy)$|request$|header|query|param|cookie/i;
/** A host's own name for one record. */
const ID_KEYS = ["insertId", "eventId", "rowId", "@ptr", "__CURSOR"];
const DEEPEST_WRAPPING = 16;

/** One thing found in a log. */
export type Found =
  | FoundEvent
  /** Text that began as an event and cannot be read as one. */
  | { kind: "damaged"; text: string }
  /** The capture says that it dropped events. */
  | { kind: "sampled" };

export interface FoundEvent {
  kind: "event";
  event: ReadEvent;
  /** It stood inside a host's record. */
  wrapped?: true;
  /** Equal only for the same line of the same record, where the host names its records. */
  origin?: string;
}

/** What one field of a record holds. */
interface Field {
  found: Found[];
  isText: boolean;
}

export function isEvent(value: unknown): value is ReadEvent {
  return isObject(value) && typeof value.evt === "string";
}

/** Finds events in a line that is more than one bare event: prefixed, coloured, wrapped or damaged. */
export function foundInText(raw: string, depth = 0): Found[] {
  if (depth > DEEPEST_WRAPPING) return damaged(raw);
  if (!raw.includes("evt")) {
    if (SAMPLING.test(raw)) return [{ kind: "sampled" }];
    return CUT_BEFORE_ITS_NAME.test(raw.trimEnd()) || CUT_AT_ITS_START.test(raw) ? damaged(raw) : [];
  }
  const text = Bun.stripANSI(raw).trim();
  const whole = (/^\[\s*[{["]/.test(text) ? parseJson(text) : undefined) ?? parseJson(outerBraces(text));
  if (whole !== undefined && !/\{\s*(\\?"|$)/.test(text.slice(text.lastIndexOf("}") + 1)))
    return foundInValue(whole, depth);
  const [records, remains] = leadingRecords(text);
  if (records.length > 0) {
    const after =
      remains.startsWith('{"') && !remains.includes("evt")
        ? damaged(remains)
        : foundInText(remains, depth + 1);
    return [...foundInValue(records, depth), ...after];
  }
  // A write that was cut short leaves its remains in front of the next event, on the same line.
  if (EVENT_OPENING.test(text))
    return text.split(EVENT_OPENING).flatMap((piece) => foundInPiece(piece, depth));

  const literals = (text.match(QUOTED_EVENT) ?? []).flatMap((literal) => parseJson(literal) ?? []);
  // In a broken record nothing tells a second request from the host's second copy of the first.
  const distinct = [...new Set(literals)];
  const rest = text.replace(QUOTED_EVENT, (literal) => (parseJson(literal) === undefined ? literal : ""));
  const isDamaged =
    distinct.length < literals.length || EVENT_TRACE.test(rest) || CUT_BEFORE_ITS_NAME.test(rest);
  return [...foundInValue(distinct, depth), ...(isDamaged ? damaged(raw) : [])];
}

/** Finds events in parsed JSON: an event itself, or a host's records at any depth. The items of a list add up. */
export function foundInValue(value: unknown, depth = 0, isLine = true): Found[] {
  if (depth > DEEPEST_WRAPPING) return [];
  if (typeof value === "string") return isLine ? foundInText(value, depth + 1) : [];
  if (Array.isArray(value)) {
    // `flatMap` and `flat` are slow enough to show in a large capture.
    const all: Found[] = [];
    for (const item of value) for (const each of foundInValue(item, depth + 1, isLine)) all.push(each);
    return all;
  }
  if (!isObject(value)) return [];
  const found: Found[] = isEvent(value) ? [{ kind: "event", event: value }] : foundInRecord(value, depth);
  const id = found.length > 0 ? idOf(value) : undefined;
  if (id === undefined) return found;
  return numbered(found).map(([key, each]) =>
    each.kind === "event" ? { ...each, origin: each.origin ?? `${id} ${key}` } : each,
  );
}

/** The fields of one record do not add up: a host may give a line both as its summary and in its list of lines. */
function foundInRecord(record: JsonObject, depth: number): Found[] {
  const fields: Field[] = [];
  for (const key in record) {
    const value = record[key];
    // CloudWatch's queries give each column as a field and a value.
    const isLine = LINE_KEY.test(key === "value" ? String(record.field) : key);
    if (!isLine && (typeof value !== "object" || REQUEST_KEY.test(key))) continue;
    const found = foundInValue(value, depth + 1, isLine);
    if (found.length > 0) fields.push({ found, isText: typeof value === "string" });
  }
  const found = fields.length > 1 ? merged(fields) : (fields[0]?.found ?? []);
  for (const each of found) if (each.kind === "event") each.wrapped = true;
  const { type } = asObject(record.event);
  const isSampled = type === "overload" || type === "overload-stop" || record.truncated === true;
  return isSampled ? [...found, { kind: "sampled" }] : found;
}

function merged(fields: readonly Field[]): Found[] {
  const hasEvent = ({ found }: Field): boolean => found.some(({ kind }) => kind === "event");
  // A summary may be shortened where the list has the line whole.
  const kept = fields.some(hasEvent) ? fields.filter((each) => !each.isText || hasEvent(each)) : fields;
  const fullestFirst = kept.map(({ found }) => found).sort((a, b) => b.length - a.length);
  return [...new Map(fullestFirst.flatMap(numbered)).values()];
}

/** A bare `id` may be a container's, so it names a record only beside a time in numbers, as Vercel and CloudWatch write it. */
function idOf(record: JsonObject): string | undefined {
  const key = ID_KEYS.find((each) => each in record) ?? (typeof record.timestamp === "number" ? "id" : "");
  return typeof record[key] === "string" && record[key] !== ""
    ? `${record[key]} ${record.timestamp}`
    : undefined;
}

/** Gives each a key of its content and of how many equal ones came before, so two equal requests stay two. */
function numbered(found: readonly Found[]): [string, Found][] {
  const seen = new Map<string, number>();
  return found.map((each) => {
    // A host that parses a line may reorder its keys.
    const fields = Object.entries(each.kind === "event" ? each.event : each);
    const content = JSON.stringify(fields.filter(([, value]) => typeof value !== "object").sort());
    const count = (seen.get(content) ?? 0) + 1;
    seen.set(content, count);
    return [`${count} ${content}`, each];
  });
}

/** The whole records that a line opens with, and the rest: some hosts put nothing between two, and an array may be cut off. */
function leadingRecords(text: string): [records: unknown[], remains: string] {
  const records: unknown[] = [];
  let remains = text.replace(/^\[\s*/, "");
  while (remains.startsWith("{")) {
    const json = openingObject(remains);
    const record = parseJson(json);
    if (record === undefined) break;
    records.push(record);
    remains = remains.slice(json.length).replace(/^[\s,]+/, "");
  }
  return [records, remains];
}

function foundInPiece(piece: string, depth: number): Found[] {
  if (piece.search(EVENT_OPENING) !== 0) return CUT_BEFORE_ITS_NAME.test(piece) ? damaged(piece) : [];
  const value = parseJson(openingObject(piece));
  return value === undefined ? damaged(piece) : foundInValue(value, depth);
}

function damaged(text: string): Found[] {
  return [{ kind: "damaged", text }];
}

/** Text after an event may hold braces of its own, and so may the event and its texts. */
function openingObject(text: string): string {
  let depth = 0;
  let isQuoted = false;
  for (const { 0: mark, index } of text.matchAll(/\\.|["{}]/g)) {
    if (mark === '"') isQuoted = !isQuoted;
    else if (mark === "{" && !isQuoted) depth++;
    else if (mark === "}" && !isQuoted && --depth === 0) return text.slice(0, index + 1);
  }
  return text;
}

function outerBraces(text: string): string {
  return text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1);
}
