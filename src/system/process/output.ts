import { maskKnown } from "../secrets/known.ts";
import { eachLine } from "../text/lines.ts";

const KEPT_LINES = 20;
const LONGEST_LINE = 4000;

export interface Output {
  /** Settles when every stream has closed. */
  drained: Promise<unknown>;
  /** Masked, since they are cut shorter later, and half a secret is no longer known. */
  lastLines(): string[];
}

/** Reads a process's streams line by line, and keeps only the end, however much it prints. */
export function followOutput(streams: ReadableStream<Uint8Array>[], onLine?: (line: string) => void): Output {
  const lines: string[] = [];
  const keep = (whole: string): void => {
    const line = whole.endsWith("\r") ? whole.slice(0, -1) : whole;
    if (line.trim() !== "" && lines.push(line) > KEPT_LINES) lines.shift();
    onLine?.(line);
  };
  return {
    drained: Promise.all(streams.map((stream) => eachLine(stream, LONGEST_LINE, keep))),
    lastLines: () => lines.map(maskKnown),
  };
}
