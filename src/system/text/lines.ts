import { chunkDecoder } from "./decode.ts";

export const LONGEST_LINE = 16 * 1024 * 1024;
const NEWLINE = 0x0a;

export type Chunks = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

/** Turns the chunks of one stream into lines. */
export interface LineSplitter {
  /** The lines that this chunk ends, without their `\n`. */
  split(chunk: Uint8Array): string[];
  /** The line that has not ended yet. It stops growing once it is over the splitter's limit. */
  rest: string;
}

export function lineSplitter(longest: number): LineSplitter {
  const decode = chunkDecoder();
  return {
    rest: "",
    split(chunk) {
      const lines = decode(chunk).split("\n");
      lines[0] = this.rest.length > longest ? this.rest : this.rest + lines[0];
      this.rest = lines.pop() ?? "";
      return lines;
    },
  };
}

/** Each line of what a program prints, cut to `longest` characters. */
export async function eachLine(
  chunks: Chunks,
  longest: number,
  onLine: (line: string) => void,
): Promise<void> {
  const splitter = lineSplitter(longest);
  for await (const chunk of chunks) for (const line of splitter.split(chunk)) onLine(line.slice(0, longest));
  if (splitter.rest !== "") onLine(splitter.rest.slice(0, longest));
}

export interface LineReader {
  line(text: string): void;
  /** Offered many whole lines as bytes. True means that they were dealt with and need not be decoded. */
  batch(bytes: Buffer): boolean;
}

/**
 * Feeds a large log to `reader`, holding only one chunk and one line at a time.
 * Resolves to false, having stopped early, at a line longer than `LONGEST_LINE`.
 */
export async function readLines(chunks: Chunks, reader: LineReader): Promise<boolean> {
  const splitter = lineSplitter(LONGEST_LINE);
  const decode = (bytes: Uint8Array): void => {
    for (const line of splitter.split(bytes)) reader.line(line);
  };
  for await (const chunk of chunks) {
    const bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
    const from = bytes.indexOf(NEWLINE) + 1;
    const to = bytes.lastIndexOf(NEWLINE) + 1;
    decode(bytes.subarray(0, from));
    const taken = to > from && reader.batch(bytes.subarray(from, to));
    decode(bytes.subarray(taken ? to : from));
    if (splitter.rest.length > LONGEST_LINE) return false;
  }
  if (splitter.rest !== "") reader.line(splitter.rest);
  return true;
}

export function countLines(bytes: Buffer): number {
  let lines = 0;
  for (let at = bytes.indexOf(NEWLINE); at !== -1; at = bytes.indexOf(NEWLINE, at + 1)) lines++;
  return lines;
}
