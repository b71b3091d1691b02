import { AsyncLocalStorage } from "node:async_hooks";
import { writeSync } from "node:fs";
import { createConsola, LogLevels } from "consola/core";
import { codeOf } from "./error.ts";
import { orElse } from "./or-else.ts";
import { maskKnown } from "./secrets/known.ts";
import { printable } from "./text/printable.ts";

const STDERR = 2;
const LEVELS = { quiet: LogLevels.log, normal: LogLevels.info, verbose: LogLevels.debug };

/** What the work in hand is called, where several things go on at once. */
const subject = new AsyncLocalStorage<string>();

/** Everything on stderr goes through this, one line at a time, with known secrets masked and controls spelt out. */
const consola = createConsola({
  level: LEVELS.normal,
  // Left alone, it would hold back a line that repeats.
  throttle: 0,
  reporters: [
    {
      log({ type, args: [text] }) {
        const about = subject.getStore();
        const line = `${about ? `  ${about}: ` : ""}${type === "warn" ? "warning: " : ""}${text}`;
        // Where stderr fails, there is nowhere to say so, and no result is lost.
        orElse(() => writeLine(STDERR, printable(maskKnown(line))), undefined);
      },
    },
  ],
});

export function setLogLevel(level: keyof typeof LEVELS): void {
  consola.level = LEVELS[level];
}

/** Puts `name` before each line that `work` logs, as in "  html #1: the agent is working". */
export function loggedAs<Result>(name: string, work: () => Result): Result {
  return subject.run(name, work);
}

/** For work that the caller narrates in its own words. */
export async function withoutProgress<Result>(work: () => Promise<Result>): Promise<Result> {
  const { level } = consola;
  if (level === LEVELS.normal) setLogLevel("quiet");
  return await work().finally(() => {
    consola.level = level;
  });
}

/** An error, or what the user must know in order to go on. `--quiet` keeps it. */
export function tell(text: string): void {
  consola.log(text);
}

/** Something that may make a result wrong. `--quiet` keeps it. */
export function warn(text: string): void {
  consola.warn(text);
}

/** What pdesk is doing. */
export function progress(text: string): void {
  consola.info(text);
}

/** Shown only with `--verbose`, and worked out only then. */
export function detail(text: () => string): void {
  if (consola.level >= LEVELS.verbose) consola.debug(text());
}

/** `console.log` drops a failed write without a sign. */
export function writeLine(descriptor: number, line: string): void {
  const bytes = Buffer.from(`${line}\n`);
  for (let at = 0; at < bytes.length; ) {
    try {
      at += writeSync(descriptor, bytes, at);
    } catch (error) {
      // A full pipe, which its maker set not to block.
      if (codeOf(error) !== "EAGAIN") throw error;
      Bun.sleepSync(1);
    }
  }
}
