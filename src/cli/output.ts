import { printable, printableJson, printableLines } from "../report/printable.ts";

/** A result, on stdout. */
export function print(text: string): void {
  console.log(printableLines(text));
}

/** A result as one line of JSON, on stdout. */
export function printJson(value: unknown): void {
  console.log(printableJson(value));
}

/** One line of progress, on stderr. */
export function note(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

export function warn(text: string): void {
  note(`warning: ${text}`);
}
