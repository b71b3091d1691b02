import { maskKnown } from "../secrets/known.ts";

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
  const keep = (line: string): void => {
    if (line.trim() !== "" && lines.push(line) > KEPT_LINES) lines.shift();
    onLine?.(line);
  };
  return {
    drained: Promise.all(streams.map((stream) => readLines(stream, keep))),
    lastLines: () => lines.map(maskKnown),
  };
}

async function readLines(stream: ReadableStream<Uint8Array>, onLine: (line: string) => void): Promise<void> {
  const decoder = new TextDecoder();
  let rest = "";
  for await (const chunk of stream) {
    const lines = (rest + decoder.decode(chunk, { stream: true })).split(/\r?\n/);
    rest = (lines.pop() ?? "").slice(0, LONGEST_LINE);
    for (const line of lines) onLine(line.slice(0, LONGEST_LINE));
  }
  if (rest !== "") onLine(rest);
}
