import { type PdeskError, usageError } from "../system/error.ts";
import { asObject, asText, parseJson } from "../system/json.ts";
import { type Chunks, countLines, LONGEST_LINE, readLines } from "../system/text/lines.ts";
import { flawOf, isPdeskEvent, type ReadEvent } from "./formats/events.ts";
import { exportedEvents } from "./log-exports.ts";
import { type Found, foundInText, foundInValue, isEvent } from "./log-wrappers.ts";

const WARNINGS_LISTED = 20;
const OPENING_KEPT = 4096;
/** Docker's json-file breaks a line of more bytes than this into several records. */
const DOCKER_PIECE = 16 * 1024;
const AS_JSON = "Export it as JSON, as with `--format json` or `--output json`.";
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
  [
    /"(?:logStreamName|insertId|textPayload|@ptr|requestPath)"|^\s*(?:\{\s*"(?:events|entries)":\s*)?\[\s*\]/,
    "it is a host's export, but none of its records holds a pdesk event",
    "Check the export's filter and its span of time, and that the server logs docs_request events.",
  ],
  [
    /\\"evt\\":/,
    "its events are wrapped under a key that pdesk does not read",
    "Take the lines out first, as with `jq -r .KEY FILE | pdesk score -`.",
  ],
  [/"(?:GET|POST|HEAD) \S+ HTTP\//, "it looks like a web server's access log", SERVE],
];
/** Exports that hold events in a form that is not JSON. */
const OTHER_FORMS: [RegExp, string][] = [
  [/""evt"":|^[^{\n]*\bjsonPayload\.evt\b/, "CSV"],
  [/^\s+evt: \w+\r?$/m, "YAML"],
];

/** Something in a log that should have been counted is damaged or missing. */
export type LogGap =
  | DamagedLine
  | { code: "more_damaged"; events: number }
  | { code: "sampled"; line: number }
  | { code: "more_pages" };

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
  let hasMorePages = false;
  const pieces = new Map<unknown, string>();

  const skip = (line: number, problem: string): void => {
    if (++damaged <= WARNINGS_LISTED) damage.push({ code: "damaged_line", line, problem });
  };
  const exported = exportedEvents(onEvent);
  /** `locate` gives the line of a piece of text, where what was read spans several. */
  const take = (all: readonly Found[], locate = (_text?: string): number => lineNumber): void => {
    for (const found of all) {
      if (found.kind === "sampled") sampledAt ??= locate();
      else if (found.kind === "damaged") skip(locate(found.text), "an event is cut off or malformed");
      else if (isCounted(found.event, locate)) exported.add(found);
    }
  };
  const isCounted = (event: ReadEvent, locate: () => number): boolean => {
    if (!isPdeskEvent(event)) return false;
    const flaw = flawOf(event);
    if (flaw) skip(locate(), `a ${event.evt} event is malformed, as ${flaw}`);
    else events++;
    return !flaw;
  };
  const here = (): number => lineNumber;
  const takeBare = (event: ReadEvent): void => {
    if (isCounted(event, here)) exported.pass(event);
  };

  const closeBlock = ({ firstLine, lines, size }: Block, endsFile = false): void => {
    block = undefined;
    const value = parseJson(lines.join("\n").replace(/,\s*$/, ""));
    if (value !== undefined) {
      const lineOf = (text = "evt"): number => {
        const quoted = JSON.stringify(text).slice(1, -1);
        const offset = lines.findIndex((line) => line.includes(quoted));
        return firstLine + Math.max(0, offset);
      };
      notePaging(value);
      take(foundInValue(value), lineOf);
      return;
    }
    // It is broken or too long to hold, but the records inside it may each be whole.
    const [damagedBefore, eventsBefore, resumeAt] = [damaged, events, lineNumber];
    for (let offset = 1; offset < lines.length; offset++) {
      lineNumber = firstLine + offset;
      readLine(lines[offset] ?? "");
    }
    lineNumber = resumeAt;
    if (size > LONGEST_LINE) return;
    if (block) closeBlock(block);
    const wasRecord = lines.length === 1 || lines.some((line) => /"(outcome|eventTimestamp|evt)"/.test(line));
    if (damaged === damagedBefore && (events === eventsBefore ? wasRecord : endsFile))
      skip(firstLine, "a record is cut off or malformed");
  };

  /** Of several pages in one file, only the last can show that more were left. */
  const notePaging = (value: unknown): void => {
    const { events, entries, nextToken, NextToken, nextPageToken } = asObject(value);
    if (Array.isArray(events ?? entries)) hasMorePages = Boolean(nextToken ?? NextToken ?? nextPageToken);
  };

  /** Whether the line was a piece of a longer one. */
  const joinDockerPiece = (line: string): boolean => {
    if (!line.startsWith('{"log":"') || (pieces.size === 0 && Buffer.byteLength(line) < DOCKER_PIECE))
      return false;
    const { log, stream } = asObject(parseJson(line));
    if (typeof log !== "string" || !asText(stream)) return false;
    const text = (pieces.get(stream) ?? "") + log;
    pieces.delete(stream);
    if (text.endsWith("\n") || Buffer.byteLength(log) < DOCKER_PIECE || text.length > LONGEST_LINE)
      take(foundInText(text));
    else pieces.set(stream, text);
    return true;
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

  const readLine = (line: string): void => {
    if (block && continueBlock(block, line)) return;
    const value = /^\{"(?:evt|events|entries)":/.test(line) ? parseJson(line) : undefined;
    notePaging(value);
    const indent = /^(\s{0,80})\{\s*$/.exec(line)?.[1];
    if (isEvent(value)) takeBare(value);
    else if (indent !== undefined) block = { firstLine: lineNumber, indent, lines: [line], size: 0 };
    else if (!joinDockerPiece(line)) take(foundInText(line));
  };

  const whole = await readLines(chunks, {
    line(line) {
      lineNumber++;
      if (opening.length < OPENING_KEPT) opening += `${line.slice(0, OPENING_KEPT)}\n`;
      readLine(line);
    },
    // The usual log has one event on every line. Anything else goes line by line, where damage gets its number.
    batch(bytes) {
      if (block) return false;
      const { values, done, error } = Bun.JSONL.parseChunk(bytes);
      if (error || !done || !values.every(isEvent) || values.length !== countLines(bytes)) return false;
      for (const event of values) {
        lineNumber++;
        takeBare(event);
      }
      return true;
    },
  });
  if (!whole) {
    const problem = `${name}, line ${lineNumber + 1} is longer than 16 MiB.`;
    const remedy = "Give the file that `pdesk serve` wrote, or pass a host's export through `jq .` first.";
    throw usageError("line_too_long", problem, remedy);
  }
  if (block) closeBlock(block, true);
  for (const text of pieces.values()) take(foundInText(text));
  exported.end();
  if (events === 0) throw noEventsError(name, opening, damage[0]);

  const gaps: LogGap[] = [...damage];
  if (damaged > damage.length) gaps.push({ code: "more_damaged", events: damaged - damage.length });
  if (sampledAt !== undefined) gaps.push({ code: "sampled", line: sampledAt });
  if (hasMorePages) gaps.push({ code: "more_pages" });
  return gaps;
}

/** Why a file that was given as a log holds no event. */
function noEventsError(
  name: string,
  opening: string,
  damage: { line: number; problem: string } | undefined,
): PdeskError {
  const [, form] = OTHER_FORMS.find(([pattern]) => pattern.test(opening)) ?? [];
  if (form)
    return usageError("no_events", `No pdesk event in ${name}: it is a host's export in ${form}.`, AS_JSON);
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
