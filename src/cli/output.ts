import { codeOf, writeError } from "../system/error.ts";
import { writeLine } from "../system/log.ts";
import { maskKnown, maskKnownIn } from "../system/secrets/known.ts";
import { printableJson, printableLines } from "../system/text/printable.ts";

const STDOUT = 1;

/** A result, on stdout. */
export function print(text: string): void {
  writeResult(printableLines(maskKnown(text)));
}

/** A result as one line of JSON, on stdout. */
export function printJson(value: unknown): void {
  writeResult(printableJson(maskKnownIn(value)));
}

function writeResult(line: string): void {
  try {
    writeLine(STDOUT, line);
  } catch (error) {
    // A reader that has seen enough, as `head` has, changes nothing of how the command ends.
    if (codeOf(error) !== "EPIPE") throw writeError("to stdout", error);
  }
}
