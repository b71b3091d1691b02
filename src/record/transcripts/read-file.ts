import { count } from "../../system/text/plural.ts";
import type { Place } from "../formats/transcript.ts";
import type { CallBook } from "./call-book.ts";
import { overLimit } from "./limits.ts";
import { otherAgentError, otherAgentOf } from "./other-agents.ts";
import { Reading } from "./reading.ts";
import { FORMATS, type Source } from "./recognise.ts";
import { fileRows } from "./rows/file-rows.ts";

export function readFile<Kept>({ file, format }: Source, calls: CallBook<Kept>): Reading<Kept> {
  const about = { file, format: format.name, agent: format.agent, version: null, models: [] };
  const reading = new Reading(about, format.ledger, calls);
  const reader = format.reader(reading);
  const others = FORMATS.filter((other) => other.ledger !== format.ledger && other !== format.resembles);
  let last: Place = { file, line: null, step: null };
  let firstDamage: number | undefined;
  let damaged = 0;
  let foreign: Place | undefined;
  let faulty: Place | undefined;

  try {
    for (const row of fileRows(file)) {
      if ("damagedLine" in row) {
        firstDamage ??= row.damagedLine;
        damaged++;
        continue;
      }
      const otherAgent = otherAgentOf(row.value);
      if (otherAgent) throw otherAgentError(file, otherAgent);
      if (!foreign && !row.owner && others.some((other) => other.recognises(row))) foreign = row.place;
      // A document's own row comes after its steps, and is not where it ends.
      if (row.owner || last.step === null || row.place.step !== null) last = row.place;
      reader.row(row);
      if (reading.sawFaultyUsage) faulty ??= row.place;
    }
  } catch (error) {
    const overflowed = error instanceof RangeError && /call stack/i.test(error.message);
    throw overflowed ? overLimit("levels of nesting", file) : error;
  }
  calls.releaseAll();

  if (firstDamage !== undefined) {
    const more = damaged > 1 ? `, as ${damaged === 2 ? "is" : "are"} ${count(damaged - 1, "later one")}` : "";
    reading.endsEarly(
      { file, line: firstDamage, step: null },
      `the record here is cut short or damaged${more}`,
    );
  }
  if (faulty) reading.lacksUsage(faulty, "a usage record is incomplete");
  if (foreign) reading.lacksUsage(foreign, "records in a second format were skipped");
  reader.end?.(last);
  return reading;
}
