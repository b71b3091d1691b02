import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";

export const LONGEST_LINE = 16 * 1024 * 1024;
const NEWLINE = 0x0a;

export type Chunks = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

export interface LineReader {
  line(text: string): void;
  /** Offered many whole lines as bytes. True means that they were dealt with and need not be decoded. */
  batch(bytes: Buffer): boolean;
}

/**
 * Feeds a stream to `reader`, holding only one chunk and one line at a time.
 * Resolves to false, having stopped early, at a line longer than `LONGEST_LINE`.
 */
export async function readLines(chunks: Chunks, reader: LineReader): Promise<boolean> {
  let decoder: TextDecoder | undefined;
  let rest = "";
  const decode = (bytes: Uint8Array): void => {
    const lines = (decoder?.decode(bytes, { stream: true }) ?? "").split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    for (const line of lines) reader.line(line);
  };

  for await (const chunk of chunks) {
    decoder ??= new TextDecoder(getBOMEncoding(chunk) ?? "utf-8");
    const bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
    const from = bytes.indexOf(NEWLINE) + 1;
    const to = bytes.lastIndexOf(NEWLINE) + 1;
    decode(bytes.subarray(0, from));
    const taken = to > from && reader.batch(bytes.subarray(from, to));
    decode(bytes.subarray(taken ? to : from));
    if (rest.length > LONGEST_LINE) return false;
  }
  if (rest !== "") reader.line(rest);
  return true;
}

export function countLines(bytes: Buffer): number {
  let lines = 0;
  for (let at = bytes.indexOf(NEWLINE); at !== -1; at = bytes.indexOf(NEWLINE, at + 1)) lines++;
  return lines;
}
