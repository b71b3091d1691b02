import { asArray, asObject, isObject, parseJson } from "../system/json.ts";
import type { ReadEvent } from "./formats/events.ts";

/** Where the things found in a log go. */
export interface Findings {
  event(event: ReadEvent): void;
  /** Text that began as an event and cannot be read as one. */
  damaged(text: string): void;
  /** The capture says that it dropped events. */
  sampled(): void;
}

const EVENT_OPENING = /(?=\{\s*"evt"\s*:)/;
const QUOTED_EVENT = /"\{\s*\\"evt\\"(?:[^"\\]|\\.)*"/g;
const EVENT_TRACE = /\{\s*\\*"evt\\*"\s*:|\bevt\W{1,8}(?:docs|api)_request/;
const CUT_BEFORE_ITS_NAME = /\{\\?"(?:e|ev|evt\\?"?)?$/;
const CUT_AT_ITS_START = /^[^{]*"status":\d{3},"ts":\d+[,}]/;
const SAMPLING = /Tail is currently in sampling mode|"type"\s*:\s*"overload(?:-stop)?"/;
/** Where log collectors put the line that a program printed. */
const WRAPPED_LINE_KEYS = ["log", "message", "msg", "MESSAGE", "textPayload"];
const DEEPEST_WRAPPING = 4;

/** Finds events in a line that is more than one bare event: prefixed, coloured, wrapped or damaged. */
export function scanText(raw: string, found: Findings, depth = 0): void {
  if (!raw.includes("evt")) {
    if (SAMPLING.test(raw)) found.sampled();
    else if (CUT_BEFORE_ITS_NAME.test(raw.trimEnd()) || CUT_AT_ITS_START.test(raw)) found.damaged(raw);
    return;
  }
  const text = Bun.stripANSI(raw).trim();
  const whole = parseJson(text.startsWith("[{") ? text : outerBraces(text));
  if (whole !== undefined && !/\{\s*(\\?"|$)/.test(text.slice(text.lastIndexOf("}") + 1))) {
    scanValue(whole, found, depth);
  } else if (EVENT_OPENING.test(text)) {
    // A write that was cut short leaves its remains in front of the next event, on the same line.
    for (const piece of text.split(EVENT_OPENING)) scanPiece(piece, found, depth);
  } else {
    const rest = text.replace(QUOTED_EVENT, (literal) => {
      const inner = parseJson(literal);
      if (typeof inner !== "string") return literal;
      scanValue(inner, found, depth);
      return "";
    });
    if (EVENT_TRACE.test(rest) || CUT_BEFORE_ITS_NAME.test(rest)) found.damaged(raw);
  }
}

/** Finds events in parsed JSON: an event itself, a `wrangler tail` record or a collector's wrapper. */
export function scanValue(value: unknown, found: Findings, depth = 0): void {
  if (depth > DEEPEST_WRAPPING) return;
  if (typeof value === "string") {
    scanText(value, found, depth + 1);
  } else if (Array.isArray(value)) {
    for (const item of value) scanValue(item, found, depth + 1);
  } else if (isObject(value)) {
    if (isEvent(value)) found.event(value);
    else scanWrapper(value, found, depth);
  }
}

export function isEvent(value: unknown): value is ReadEvent {
  return isObject(value) && typeof value.evt === "string";
}

/** Only what the program logged is searched. The request beside it is text that the agent chose. */
function scanWrapper(record: Record<string, unknown>, found: Findings, depth: number): void {
  const { type } = asObject(record.event);
  if (type === "overload" || type === "overload-stop" || record.truncated === true) found.sampled();
  for (const entry of asArray(record.logs)) scanValue(asObject(entry).message, found, depth);
  for (const key of WRAPPED_LINE_KEYS) scanValue(record[key], found, depth + 1);
}

function scanPiece(piece: string, found: Findings, depth: number): void {
  if (piece.search(EVENT_OPENING) !== 0) {
    if (CUT_BEFORE_ITS_NAME.test(piece)) found.damaged(piece);
    return;
  }
  // Text after an event may hold braces of its own, and events hold no nested objects that would close early.
  const value = parseJson(outerBraces(piece)) ?? parseJson(piece.slice(0, piece.indexOf("}") + 1));
  if (value === undefined) found.damaged(piece);
  else scanValue(value, found, depth);
}

function outerBraces(text: string): string {
  return text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1);
}
