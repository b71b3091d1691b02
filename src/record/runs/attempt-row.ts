import * as v from "valibot";
import { dotted, isObject, isTooDeep, type JsonObject, TOO_DEEP } from "../../system/json.ts";
import { Attempt, FULL_REWARD } from "../formats/attempt.ts";

const AMOUNTS = ["attempt", "tokens", "costUsd", "agentMs", "confirmedMs"] as const;
const LONGEST_SHOWN = 40;
const OWN_SCRATCH = /^Reached outside the workspace: (\/(var\/)?tmp|.*\/pdesk-\w{6})(\/|$)/;

export type ReadRow = { attempt: Attempt; partialReward: boolean } | { problem: string };

/** One row of an attempts file, as pdesk writes it or as `{task_id, trial, reward}`. */
export function attemptOf(value: unknown): ReadRow {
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
