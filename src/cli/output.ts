import { writeSync } from "node:fs";
import { codeOf, writeError } from "../system/error.ts";
import { orElse } from "../system/or-else.ts";
import { maskKnown, maskKnownIn } from "../system/secrets/known.ts";
import { printable, printableJson, printableLines } from "../system/text/printable.ts";

const [STDOUT, STDERR] = [1, 2];

/** A result, on stdout. */
export function print(text: string): void {
  writeResult(printableLines(maskKnown(text)));
}

/** A result as one line of JSON, on stdout. */
export function printJson(value: unknown): void {
  writeResult(printableJson(maskKnownIn(value)));
}

/** One line of progress, on stderr. */
export function note(text: string): void {
  // Where stderr fails, there is nowhere to say so, and no result is lost.
  orElse(() => writeLine(STDERR, printable(maskKnown(text))), undefined);
}

export function warn(text: string): void {
  note(`warning: ${text}`);
}

function writeResult(line: string): void {
  try {
    writeLine(STDOUT, line);
  } catch (error) {
    // A reader that has seen enough, as `head` has, changes nothing of how the command ends.
    if (codeOf(error) !== "EPIPE") throw writeError("to stdout", error);
  }
}

/** `console.log` drops a failed write without a sign. */
function writeLine(descriptor: number, line: string): void {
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
