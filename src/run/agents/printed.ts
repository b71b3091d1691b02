import { appendFileSync } from "node:fs";

/** The transcript reader's own limit for a record is higher, and no agent prints one near this. */
const LONGEST_LINE = 32 * 2 ** 20;
const BATCH = 2 ** 16;

export interface BoundedFile extends Disposable {
  write(line: string): void;
}

/** A file of lines that is made at the first one, and takes no more once it is full. */
export function boundedFile(path: string, mostBytes: number): BoundedFile {
  let [waiting, size, closed] = ["", 0, false];
  const flush = (): void => {
    if (waiting !== "") appendFileSync(path, waiting);
    waiting = "";
  };
  return {
    write(line) {
      if (closed || size > mostBytes) return;
      size += Buffer.byteLength(line) + 1;
      waiting += size > mostBytes ? "[pdesk left out the rest]\n" : `${line}\n`;
      if (waiting.length > BATCH) flush();
    },
    [Symbol.dispose]() {
      flush();
      closed = true;
    },
  };
}

/** Whole lines, however long a record is. What goes beyond the longest is dropped. */
export async function eachLine(
  stream: ReadableStream<Uint8Array>,
  onLine: (line: string) => void,
): Promise<void> {
  const decoder = new TextDecoder();
  let rest = "";
  for await (const chunk of stream) {
    for (const [index, piece] of decoder.decode(chunk, { stream: true }).split("\n").entries()) {
      if (index > 0) {
        onLine(rest);
        rest = "";
      }
      if (rest.length < LONGEST_LINE) rest += piece;
    }
  }
  if (rest !== "") onLine(rest);
}
