import type { Budget } from "../run/plan.ts";
import { usageError } from "../system/error.ts";
import { warn } from "../system/log.ts";
import { isSecret, secretsInEnvironment } from "../system/secrets/find.ts";
import { remember } from "../system/secrets/known.ts";
import { maskKeys } from "../system/secrets/mask.ts";
import { count, grouped } from "../system/text/plural.ts";

const ASSIGNMENT = /^([A-Za-z_]\w*)(?:=(.*))?$/s;
const FEWEST_LIKELY_TOKENS = 1000;
const MONEY_FORM =
  "For money, write 20usd, or '$20' in single quotes: without them a shell drops the $ and a digit.";

export function parseCount(
  flag: string,
  text: string | undefined,
  least: number,
  most: number,
): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw usageError(
    "usage",
    `--${flag} cannot be "${text}".`,
    `Give a whole number from ${least} to ${grouped(most)}.`,
  );
}

/** `2m`, `1.5M`, `500k` and `2,000,000` all name a number of tokens, and `$20`, `20usd` and `USD 20` name money. */
export function parseBudget(text: string | undefined): Budget | undefined {
  if (text === undefined) return undefined;
  const words = text.trim().toLowerCase();
  const [, before, dollars = "", after] =
    /^(\$|usd ?)?(\d{1,9}(?:,\d{3}){0,2}(?:\.\d{1,9})?)( ?usd|\$)?$/.exec(words) ?? [];
  const usd = Number(dollars.replaceAll(",", ""));
  if ((before ?? after) && usd > 0) return { unit: "costUsd", amount: usd };

  const [, digits = "", unit = ""] = /^(\d+(?:[,_]\d{3})*|\d+\.\d+(?= ?[kmb]$)) ?([kmb]?)$/.exec(words) ?? [];
  const tokens = Math.round(Number(digits.replace(/[,_]/g, "")) * 1000 ** ["", "k", "m", "b"].indexOf(unit));
  if (!(tokens > 0))
    throw usageError(
      "usage",
      `--budget cannot be "${text}".`,
      `Give a number of tokens, such as 500k or 20m. ${MONEY_FORM}`,
    );
  if (tokens < FEWEST_LIKELY_TOKENS)
    warn(
      `--budget ${text} means ${count(tokens, "token")}, which the first attempt will pass. ${MONEY_FORM}`,
    );
  return { unit: "tokens", amount: tokens };
}

export function parseShard(text: string | undefined): { index: number; of: number } | undefined {
  if (text === undefined) return undefined;
  const [index = 0, of = 0] = /^(\d{1,4}) *\/ *(\d{1,4})$/.exec(text.trim())?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= of) return { index, of };
  throw usageError("usage", `--shard cannot be "${text}".`, "Write it as in 2/4, counting from 1.");
}

/** `NAME=VALUE`, or `NAME` for its value here. A bad one is not quoted back, since it may hold a key. */
export function parseVariable(flag: string, text: string): { name: string; value: string } {
  const [, name, typed] = ASSIGNMENT.exec(text) ?? [];
  const value = name === undefined ? undefined : (typed ?? process.env[name]);
  if (name !== undefined && value !== undefined) {
    remember(secretsInEnvironment({ [name]: value }));
    return { name, value };
  }
  const problem =
    name === undefined ? `--${flag} is not NAME=VALUE.` : `--${flag} names ${name}, which is not set here.`;
  throw usageError("usage", problem, `Write it as in --${flag} LOG_LEVEL=debug.`);
}

export function parseVariables(texts: readonly string[]): Record<string, string> {
  return Object.fromEntries(
    texts.map((each) => parseVariable("env", each)).map(({ name, value }) => [name, value]),
  );
}

/** Takes the agent's label off a value such as `codex:NAME=VALUE`. */
export function splitLabel(text: string): { label?: string; rest: string } {
  const [, label, rest = text] = /^([A-Za-z\d][\w.+-]{0,39}):(.+)$/s.exec(text) ?? [];
  return { label, rest };
}

export function parseList(texts: readonly string[]): string[] | undefined {
  return texts.length > 0 ? texts.flatMap((text) => text.split(",")).map((word) => word.trim()) : undefined;
}

/** The words of a flag as they may be stored. A secret is named, to be taken from the environment again. */
export function storedFlag(flag: string, text: string): string[] {
  if (flag !== "env" && flag !== "compare") return [`--${flag}`, maskKeys(text)];
  const { label, rest } = splitLabel(text);
  const { name, value } = parseVariable(flag, rest);
  return [`--${flag}`, `${label ? `${label}:` : ""}${isSecret(name, value) ? name : `${name}=${value}`}`];
}

/** A port as typed on the command line. 0 asks the system for a free one. */
export function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65535) return Number(text);
  throw usageError("bad_port", `"${text}" is not a port.`, "Give a number from 0 to 65535.");
}

const UNITS: Record<string, number> = { "": 1, s: 1, m: 60, h: 3600 };

/** A time limit as typed: seconds, or a number with s, m or h. */
export function parseSeconds(text: string): number {
  const [, amount, unit = ""] = /^([\d.]+) ?([smh]?)$/.exec(text.trim().toLowerCase()) ?? [];
  const seconds = Number(amount) * (UNITS[unit] ?? 1);
  if (seconds > 0 && seconds <= 86_400) return seconds;
  throw usageError(
    "usage",
    `"${text}" is not a time limit.`,
    "Give --timeout a number of seconds, up to 86400, or one such as 30m.",
  );
}

export function parseMilliseconds(text: string | undefined): number | undefined {
  return text === undefined ? undefined : Math.round(1000 * parseSeconds(text));
}

/** Which of the docs' requests an audit sends, by --send and --no-send. citty reads the second as a value of the first. */
export function parseSend(
  all: (flag: "send" | "no-send") => string[],
  misuse: (problem: string) => Error,
): "any" | "none" | "own" {
  const [sendsAny, sendsNone] = [all("send").length > 0, all("no-send").length > 0];
  if (sendsAny && sendsNone) throw misuse("--send and --no-send do not go together.");
  return sendsAny ? "any" : sendsNone ? "none" : "own";
}
