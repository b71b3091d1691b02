import { codeOf, usageError, writeError } from "../system/error.ts";
import { writeLine } from "../system/log.ts";
import { maskKnown, maskKnownIn } from "../system/secrets/known.ts";
import { printableJson, printableLines } from "../system/text/printable.ts";

const STDOUT = 1;

/** The one of these flags that was given, if any. */
export function formatOf<Format extends string>(
  args: Partial<Record<NoInfer<Format>, unknown>>,
  formats: readonly Format[],
): Format | undefined {
  const [format, another] = formats.filter((each) => args[each]);
  if (another === undefined) return format;
  const flags = formats.map((each) => `--${each}`);
  const remedy = `Pick ${flags.slice(0, -1).join(", ")} or ${flags.at(-1)}.`;
  throw usageError("usage", "More than one output format was asked for.", remedy);
}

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
