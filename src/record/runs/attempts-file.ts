import * as v from "valibot";
import { usageError } from "../../system/error.ts";
import { dotted, isObject, isTooDeep, type JsonObject, parseJson, TOO_DEEP } from "../../system/json.ts";
import { grouped } from "../../system/text/plural.ts";
import { readTextFile } from "../../system/text/text-file.ts";
import { Attempt, FULL_REWARD } from "../formats/attempt.ts";
import type { ReadWarning } from "./warnings.ts";

export const ATTEMPTS_MIB = 256;
const MOST_ROWS = 1_000_000;
const SHAPE = 'Each line must be one object, such as {"task":"fix-bug","attempt":1,"status":"pass"}.';
const AMOUNTS = ["attempt", "tokens", "costUsd", "agentMs", "confirmedMs"] as const;
const LONGEST_SHOWN = 40;
const OWN_SCRATCH = /^Reached outside the workspace: (\/(var\/)?tmp|.*\/pdesk-\w{6})(\/|$)/;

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

type ReadRow = { attempt: Attempt; partialReward: boolean } | { problem: string };

/** One row of an attempts file, as pdesk writes it or as `{task_id, trial, reward}`. */
function attemptOf(value: unknown): ReadRow {
  if (!isObject(value)) return { problem: "it is not a JSON object" };
  if (isTooDeep(value)) return { problem: TOO_DEEP };
  if (Number(value.format) > 1) return { problem: "it was written by a newer pdesk" };
  // Data-frame libraries write null for a key that a row lacks.
  const row = Object.fromEntries(Object.entries(value).filter(([, each]) => each !== null));
  if (!("task_id" in row) || "task" in row) return checked(row, false);

  const { task_id: task, trial: attempt, arm, tokens } = row;
  const reward = typeof row.reward === "boolean" ? Number(row.reward) : numberOf(row.reward);
  if (typeof reward !== "number" || reward < 0 || reward > 2 - FULL_REWARD)
    return { problem: wrong("reward", row.reward, "a number from 0 to 1") };
  if (typeof numberOf(attempt) !== "number") return { problem: wrong("trial", attempt, "a number") };
  const status = reward >= FULL_REWARD ? "pass" : "fail";
  return checked({ task, attempt, arm, tokens, status }, status === "fail" && reward > 0);
}

function checked(row: JsonObject, partialReward: boolean): ReadRow {
  const tidy: JsonObject = { ...row, task: nameOf(row.task), arm: nameOf(row.arm) };
  for (const key of ["status", "claim"]) {
    const word = row[key];
    if (typeof word === "string") tidy[key] = word.trim().toLowerCase();
  }
  for (const key of AMOUNTS) {
    const amount = numberOf(row[key]);
    if (
      amount !== undefined &&
      !(typeof amount === "number" && amount >= 0 && amount <= Number.MAX_SAFE_INTEGER)
    )
      return { problem: wrong(key, row[key], "a number, 0 or more") };
    tidy[key] = amount;
  }
  const result = v.safeParse(Attempt, tidy, { abortEarly: true });
  if (result.success) return { attempt: withoutOwnScratch(result.output), partialReward };
  const [{ path = [], input, expected }] = result.issues;
  return { problem: wrong(dotted(path.map(({ key }) => key)), input, `${expected}`) };
}

/** Version 0.1.0 took a confined agent's own scratch files for contamination, which would now cost the attempt its verdict. */
function withoutOwnScratch(attempt: Attempt): Attempt {
  if (attempt.confinement !== "bubblewrap" || !attempt.contamination) return attempt;
  return { ...attempt, contamination: attempt.contamination.filter((text) => !OWN_SCRATCH.test(text)) };
}

/** 7 and "7" are one task, and so are two spellings of one accented letter. */
function nameOf(value: unknown): unknown {
  return typeof value === "string" || typeof value === "number"
    ? String(value).trim().normalize() || undefined
    : value;
}

/** Only plain digits are taken from text, as "1,234" and "1.234" mean different things in different places. */
function numberOf(value: unknown): unknown {
  if (typeof value !== "string") return value;
  if (value.trim() === "") return undefined;
  return /^\s*\d+(\.0)?\s*$/.test(value) ? Number(value) : value;
}

function wrong(key: string, value: unknown, expected: string): string {
  if (value === undefined) return `it has no "${key}"`;
  const shown = typeof value === "number" ? String(value) : JSON.stringify(value);
  return `"${key}" is ${shown.length > LONGEST_SHOWN ? `${shown.slice(0, LONGEST_SHOWN)}…` : shown}, and must be ${expected}`;
}
