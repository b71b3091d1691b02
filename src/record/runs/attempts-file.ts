import { usageError } from "../../system/error.ts";
import { parseJson } from "../../system/json.ts";
import { grouped } from "../../system/text/plural.ts";
import { readTextFile } from "../../system/text/text-file.ts";
import type { Attempt } from "../formats/attempt.ts";
import { attemptOf } from "./attempt-row.ts";
import type { ReadWarning } from "./warnings.ts";

export const ATTEMPTS_MIB = 256;
const MOST_ROWS = 1_000_000;
const SHAPE = 'Each line must be one object, such as {"task":"fix-bug","attempt":1,"status":"pass"}.';

export interface PlacedAttempt {
  attempt: Attempt;
  /** For messages, as in `attempts.jsonl, line 3`. */
  place: string;
}

/** Every row of an attempts file, in order. A row that cannot be read is an error, never a gap. */
export function readAttemptsFile(path: string): { rows: PlacedAttempt[]; warnings: ReadWarning[] } {
  const text = readTextFile(path, "the attempts file", ATTEMPTS_MIB);
  const rows: PlacedAttempt[] = [];
  const warnings: ReadWarning[] = [];
  let partialRewards = 0;
  for (const [place, value] of valuesIn(text, path, warnings)) {
    const read = attemptOf(value);
    if ("problem" in read) throw usageError("bad_attempt", `${place}: ${read.problem}.`, SHAPE);
    if (read.partialReward) partialRewards++;
    if (rows.push({ attempt: read.attempt, place }) > MOST_ROWS)
      throw usageError(
        "too_many_attempts",
        `${path} has over ${grouped(MOST_ROWS)} rows.`,
        "Split it by arm.",
      );
  }
  if (partialRewards > 0)
    warnings.push({ code: "partial_rewards", path, unit: "row", count: partialRewards });
  return { rows, warnings };
}

function* valuesIn(
  text: string,
  path: string,
  warnings: ReadWarning[],
): Generator<[place: string, value: unknown]> {
  if (text.trimStart().startsWith("[")) {
    const list = parseJson(text.trim());
    if (!Array.isArray(list)) {
      const remedy = "Look for a missing bracket or a stray comma, or write one object a line.";
      throw usageError("bad_attempts", `${path} begins as a JSON array, but is not valid JSON.`, remedy);
    }
    for (const [index, value] of list.entries()) yield [`${path}, item ${index + 1}`, value];
    return;
  }
  const lines = text.split("\n");
  for (const [index, untrimmed] of lines.entries()) {
    // This also drops the byte order mark that joining two files leaves in the middle.
    const line = untrimmed.trim();
    if (line === "") continue;
    const [place, value] = [`${path}, line ${index + 1}`, parseJson(line)];
    if (value !== undefined) yield [place, value];
    else if (index === lines.length - 1 && isCutOff(line)) warnings.push({ code: "cut_off_row", place });
    else throw usageError("bad_attempt", `${place}: it is not valid JSON.`, SHAPE);
  }
}

/** A row that ends as a row should was mistyped, unless the brace closes something inside it. */
function isCutOff(line: string): boolean {
  const outsideText = line.replace(/"(?:[^"\\]|\\.)*(?:"|\\?$)/g, "");
  return line.startsWith("{") && outsideText.split("{").length > outsideText.split("}").length;
}
