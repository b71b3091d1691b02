import { realpathSync, statSync } from "node:fs";
import { asObject } from "../../system/json.ts";
import type { ToolCall, Transcript } from "../formats/transcript.ts";
import { CallBook } from "./call-book.ts";
import { addOnce, referredSource, sourcesOf } from "./files.ts";
import { readFile } from "./read-file.ts";
import type { Reading } from "./reading.ts";
import { FORMATS, type Source } from "./recognise.ts";
import { combine } from "./run/combine.ts";

/**
 * Reads the files or folders of one run. `keep` sees each call whole, and only what it returns is held.
 * A slice of a string keeps all of that string alive, so `keep` should copy what it takes from a long one.
 */
export async function readTranscript<Kept>(
  paths: readonly string[],
  keep: (call: ToolCall) => Kept,
): Promise<Transcript<Kept>> {
  const given = sourcesOf(paths);
  const sources = new Map(given.toSorted(bestFirst).map((source) => [realpathSync(source.file), source]));
  const uses = new Map<string, number>();
  const subagentFiles = new Set<string>();
  const readings: Reading<Kept>[] = [];

  for (const [real, source] of sources) {
    const reading = readFile(source, new CallBook(keep, uses));
    reading.links.add(real);
    for (const [reference, place] of reading.references) {
      const referred = referredSource(source.file, reference);
      if (!referred) {
        reading.lacksUsage(
          place,
          `${JSON.stringify(reference.slice(0, 200))} is not a transcript in the same folder`,
        );
        continue;
      }
      addOnce(sources, referred);
      reading.links.add(realpathSync(referred.file));
      if (place.step !== null) subagentFiles.add(realpathSync(referred.file));
    }
    readings.push(reading);
  }
  for (const reading of readings) reading.isSubagent ||= subagentFiles.has(realpathSync(reading.about.file));
  return combine(readings, [...new Set([...given, ...sources.values()].map(({ file }) => file))]);
}

/** The first file to show a call supplies it: the best format, a parent before its fork, and the fuller of two copies. */
function bestFirst(a: Source, b: Source): number {
  const isFork = ({ first }: Source): number => Number(Boolean(asObject(first.value.payload).forked_from_id));
  return (
    FORMATS.indexOf(a.format) - FORMATS.indexOf(b.format) ||
    isFork(a) - isFork(b) ||
    statSync(b.file).size - statSync(a.file).size
  );
}
