import { usageError } from "../system/error.ts";
import { parseJson } from "../system/json.ts";
import { type Chunks, countLines, LONGEST_LINE, readLines } from "../system/text/lines.ts";
import { type Findings, isEvent, scanText, scanValue } from "./embedded-events.ts";
import { flawOf, isPdeskEvent, type ReadEvent } from "./formats/events.ts";
import { noEventsError } from "./no-events.ts";

const WARNINGS_LISTED = 20;
const OPENING_KEPT = 4096;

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
  const findings = (locate: (text?: string) => number): Findings => ({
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
  const here = findings(() => lineNumber);

  const closeBlock = ({ firstLine, lines }: Block): void => {
    block = undefined;
    const value = parseJson(lines.join("\n").replace(/,\s*$/, ""));
    if (value !== undefined) {
      const lineOf = (text = "evt"): number => {
        const quoted = JSON.stringify(text).slice(1, -1);
        const offset = lines.findIndex((line) => line.includes(quoted));
        return firstLine + Math.max(0, offset);
      };
      scanValue(value, findings(lineOf));
      return;
    }
    const before = damaged + events;
    for (const [offset, line] of lines.entries()) {
      scanText(
        line,
        findings(() => firstLine + offset),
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
