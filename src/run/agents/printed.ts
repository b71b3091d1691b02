import { appendFileSync } from "node:fs";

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
