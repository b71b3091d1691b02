import { appendFileSync, closeSync, fstatSync, openSync, readSync } from "node:fs";
import { maskJsonLines } from "../system/secrets/known.ts";
import { maskSandboxKeys } from "../system/secrets/mask.ts";
import { fileChunks } from "../system/text/file-chunks.ts";
import type { Log } from "./formats/events.ts";

const BUILD_END = '{"evt":"build_end"';

export interface LogWriter extends Disposable {
  /** The event is in the file when this returns. */
  log: Log;
  /** The event is in the file once `written` resolves. */
  stage: Log;
  /** Requests that arrive together share one write, which otherwise costs more than answering them. */
  written(): Promise<void>;
}

/**
 * Appends events in order, with no buffer beyond a turn of the event loop, so that they survive `kill -9`.
 * After `build_end` names get the prefix `late_`, which keeps `score` and grep in agreement.
 */
export function openLogWriter(
  path: string,
  alreadyEnded: boolean,
  now: () => number,
  onFailure: (error: unknown) => void,
): LogWriter {
  const file = openSync(path, "a+");
  let ended = alreadyEnded;
  let staged = endsMidLine(file) ? "\n" : "";
  let writing: Promise<void> | undefined;
  /** Once a write has failed or the file is closed, nothing more may be taken as logged. */
  let broken: unknown;

  const stage: Log = (head, details) => {
    const evt = ended ? `late_${head.evt}` : head.evt;
    staged += `${JSON.stringify(Object.assign({}, head, { evt, ts: now() }, details))}\n`;
    ended ||= evt === "build_end";
  };
  const flush = (): void => {
    if (broken) throw broken;
    try {
      // An agent may put a key where it would be logged, such as in a path.
      if (staged !== "") appendFileSync(file, maskSandboxKeys(maskJsonLines(staged)));
      staged = "";
    } catch (error) {
      broken = error;
      onFailure(error);
      throw error;
    }
  };

  return {
    stage,
    log(...entry) {
      stage(...entry);
      flush();
    },
    written() {
      writing ??= new Promise((resolve) => setImmediate(resolve)).then(() => {
        writing = undefined;
        flush();
      });
      return writing;
    },
    [Symbol.dispose]() {
      broken = new Error("The log is closed");
      closeSync(file);
    },
  };
}

export function buildHasEnded(path: string): boolean {
  let overlap = Buffer.alloc(0);
  for (const chunk of fileChunks(path)) {
    const bytes = Buffer.concat([overlap, chunk]);
    if (bytes.includes(BUILD_END)) return true;
    overlap = bytes.subarray(-BUILD_END.length);
  }
  return false;
}

function endsMidLine(file: number): boolean {
  const { size } = fstatSync(file);
  const last = Buffer.alloc(1);
  return size > 0 && readSync(file, last, 0, 1, size - 1) === 1 && last[0] !== 0x0a;
}
