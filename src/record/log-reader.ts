import { type PdeskError, usageError } from "../system/error.ts";
import { asArray, asObject, isObject, parseJson } from "../system/json.ts";
import { type Chunks, countLines, LONGEST_LINE, readLines } from "../system/text/lines.ts";
import { flawOf, isPdeskEvent, type ReadEvent } from "./formats/events.ts";

const WARNINGS_LISTED = 20;
const OPENING_KEPT = 4096;
const EVENT_OPENING = /(?=\{\s*"evt"\s*:)/;
const QUOTED_EVENT = /"\{\s*\\"evt\\"(?:[^"\\]|\\.)*"/g;
const EVENT_TRACE = /\{\s*\\*"evt\\*"\s*:|\bevt\W{1,8}(?:docs|api)_request/;
const CUT_BEFORE_ITS_NAME = /\{\\?"(?:e|ev|evt\\?"?)?$/;
const CUT_AT_ITS_START = /^[^{]*"status":\d{3},"ts":\d+[,}]/;
const SAMPLING = /Tail is currently in sampling mode|"type"\s*:\s*"overload(?:-stop)?"/;
/** Where log collectors put the line that a program printed. */
const WRAPPED_LINE_KEYS = ["log", "message", "msg", "MESSAGE", "textPayload"];
const DEEPEST_WRAPPING = 4;
const SERVE = "Give the log that `pdesk serve` wrote, such as html-only.log.";
/** The opening of a file, the likely cause, and the remedy. The first match wins. */
const CAUSES: [RegExp, string, string][] = [
  [
    /^\s*$/,
    "it is empty",
    "If it was piped or redirected, check that the command before it printed something.",
  ],
  [
    /^\p{Cc}\uFFFD|^PK\p{Cc}|^\(\uFFFD\/\uFFFD/u,
    "it looks compressed",
    "Unpack it, or pipe it in: `zcat FILE | pdesk score -`.",
  ],
  [/^(?:[^\0]\0){4}|^(?:\0[^\0]){4}/, "it looks like UTF-16 with no byte-order mark", "Save it as UTF-8."],
  [/\0/, "it is not a text file", SERVE],
  [
    /waiting for logs|Successfully created tail|"eventTimestamp"| - Ok @ /,
    "it is a wrangler tail capture, but the Worker logged no pdesk event while it ran",
    "Check that the Worker logs docs_request events, and start the tail before the agent.",
  ],
  [
    /"(?:sessionId|session_id|parentUuid|thread_id|session_meta)"|"ATIF-v/,
    "it looks like an agent's transcript, and fetches are counted from the server's log only",
    SERVE,
  ],
  [
    /^Sandbox\s+http|^\{"url":"[^"]*","log":/m,
    "it is what `pdesk serve` printed, not the log that it wrote",
    SERVE,
  ],
  [/"(?:GET|POST|HEAD) \S+ HTTP\//, "it looks like a web server's access log", SERVE],
];

/** Something in a log that should have been counted is damaged or missing. */
export type LogGap =
  DamagedLine | { code: "more_damaged"; events: number } | { code: "sampled"; line: number };

interface DamagedLine {
  code: "damaged_line";
  line: number;
  problem: string;
}

/** A JSON value spread over several lines, as `wrangler tail` and `jq` print them. */
interface Block {
  firstLine: number;
  indent: string;
  lines: string[];
  size: number;
}

/** Streams every pdesk event in a log to `onEvent`. Throws where there is none, rather than score nothing. */
export async function readLog(
  name: string,
  chunks: Chunks,
  onEvent: (event: ReadEvent) => void,
): Promise<LogGap[]> {
  const damage: DamagedLine[] = [];
  let damaged = 0;
  let events = 0;
  let sampledAt: number | undefined;
  let lineNumber = 0;
  let block: Block | undefined;
  let opening = "";

  const skip = (line: number, problem: string): void => {
    if (++damaged <= WARNINGS_LISTED) damage.push({ code: "damaged_line", line, problem });
  };
  const sinkAt = (locate: (text?: string) => number): EventSink => ({
    event(event) {
      if (!isPdeskEvent(event)) return;
      const flaw = flawOf(event);
      if (flaw) return skip(locate(), `a ${event.evt} event is malformed, as ${flaw}`);
      events++;
      onEvent(event);
    },
    damaged: (text) => skip(locate(text), "an event is cut off or malformed"),
    sampled() {
      sampledAt ??= locate();
    },
  });
  const here = sinkAt(() => lineNumber);

  const closeBlock = ({ firstLine, lines }: Block): void => {
    block = undefined;
    const value = parseJson(lines.join("\n").replace(/,\s*$/, ""));
    if (value !== undefined) {
      const lineOf = (text = "evt"): number => {
        const quoted = JSON.stringify(text).slice(1, -1);
        const offset = lines.findIndex((line) => line.includes(quoted));
        return firstLine + Math.max(0, offset);
      };
      scanValue(value, sinkAt(lineOf));
      return;
    }
    const before = damaged + events;
    for (const [offset, line] of lines.entries()) {
      scanText(
        line,
        sinkAt(() => firstLine + offset),
      );
    }
    const wasRecord = lines.length === 1 || lines.some((line) => /"(outcome|eventTimestamp|evt)"/.test(line));
    if (wasRecord && damaged + events === before) skip(firstLine, "a record is cut off or malformed");
  };

  /** Whether the line belongs to the open block. */
  const continueBlock = (open: Block, line: string): boolean => {
    const body = line.startsWith(open.indent) ? line.slice(open.indent.length) : line.trim();
    const inside = body === "" || /^\s/.test(body);
    const last = /^\},?\s*$/.test(body);
    if (inside || last) {
      open.lines.push(line);
      open.size += line.length + 1;
    }
    if (!inside || open.size > LONGEST_LINE) closeBlock(open);
    return inside || last;
  };

  const whole = await readLines(chunks, {
    line(line) {
      lineNumber++;
      if (opening.length < OPENING_KEPT) opening += `${line.slice(0, OPENING_KEPT)}\n`;
      if (block && continueBlock(block, line)) return;
      const value = line.startsWith('{"evt":') ? parseJson(line) : undefined;
      if (isEvent(value)) return here.event(value);
      const indent = /^(\s*)\{\s*$/.exec(line)?.[1];
      if (indent === undefined) scanText(line, here);
      else block = { firstLine: lineNumber, indent, lines: [line], size: 0 };
    },
    // The usual log has one event on every line. Anything else goes line by line, where damage gets its number.
    batch(bytes) {
      if (block) return false;
      const { values, done, error } = Bun.JSONL.parseChunk(bytes);
      if (error || !done || !values.every(isEvent) || values.length !== countLines(bytes)) return false;
      for (const event of values) {
        lineNumber++;
        here.event(event);
      }
      return true;
    },
  });
  if (!whole) {
    const problem = `${name}, line ${lineNumber + 1} is longer than 16 MiB, so this is not a log.`;
    throw usageError("line_too_long", problem, "Give the file that `pdesk serve` wrote.");
  }
  if (block) closeBlock(block);
  if (events === 0) throw noEventsError(name, opening, damage[0]);

  const gaps: LogGap[] = [...damage];
  if (damaged > damage.length) gaps.push({ code: "more_damaged", events: damaged - damage.length });
  if (sampledAt !== undefined) gaps.push({ code: "sampled", line: sampledAt });
  return gaps;
}

/** Where the things found in a log go. */
interface EventSink {
  event(event: ReadEvent): void;
  /** Text that began as an event and cannot be read as one. */
  damaged(text: string): void;
  /** The capture says that it dropped events. */
  sampled(): void;
}

/** Finds events in a line that is more than one bare event: prefixed, coloured, wrapped or damaged. */
function scanText(raw: string, found: EventSink, depth = 0): void {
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
function scanValue(value: unknown, found: EventSink, depth = 0): void {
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

function isEvent(value: unknown): value is ReadEvent {
  return isObject(value) && typeof value.evt === "string";
}

/** Only what the program logged is searched. The request beside it is text that the agent chose. */
function scanWrapper(record: Record<string, unknown>, found: EventSink, depth: number): void {
  const { type } = asObject(record.event);
  if (type === "overload" || type === "overload-stop" || record.truncated === true) found.sampled();
  for (const entry of asArray(record.logs)) scanValue(asObject(entry).message, found, depth);
  for (const key of WRAPPED_LINE_KEYS) scanValue(record[key], found, depth + 1);
}

function scanPiece(piece: string, found: EventSink, depth: number): void {
  if (piece.search(EVENT_OPENING) !== 0) {
    if (CUT_BEFORE_ITS_NAME.test(piece)) found.damaged(piece);
    return;
  }
  const value = parseJson(openingObject(piece));
  if (value === undefined) found.damaged(piece);
  else scanValue(value, found, depth);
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

/** Why a file that was given as a log holds no event. */
function noEventsError(
  name: string,
  opening: string,
  damage: { line: number; problem: string } | undefined,
): PdeskError {
  if (damage) {
    const remedy = "Each event must be one line of JSON, as `pdesk serve` or JSON.stringify writes it.";
    return usageError(
      "no_events",
      `No readable pdesk event in ${name}, line ${damage.line}: ${damage.problem}; it is not counted.`,
      remedy,
    );
  }
  const [, cause, remedy] = CAUSES.find(([pattern]) => pattern.test(opening)) ?? [
    undefined,
    'no line holds an event such as {"evt":"docs_request",…}, so it is probably another program\'s output',
    SERVE,
  ];
  return usageError("no_events", `No pdesk event in ${name}: ${cause}.`, remedy);
}
