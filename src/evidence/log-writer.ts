import { appendFileSync, closeSync, fstatSync, openSync, readSync, writeSync } from "node:fs";
import type { Log } from "../formats/events.ts";
import { fileChunks } from "./log-sources.ts";

/** The sandbox's own keys, in case an agent puts one where it would be logged, such as in a path. */
const SANDBOX_SECRET = /pdesk_(key|whsec|code)_[\w-]+|pdesk_demo_(secret|code)/g;
const BUILD_END = '{"evt":"build_end"';

export interface LogWriter extends Disposable {
  log: Log;
}

/**
 * Appends events, each with one system call, so that one that was logged survives `kill -9`.
 * After `build_end` names get the prefix `late_`, which keeps `score` and grep in agreement.
 */
export function openLogWriter(path: string, now: () => number): LogWriter {
  const file = openSync(path, "a+");
  let ended = buildHasEnded(path);
  const append = (text: string): void => {
    // A write falls short only as the disk fills up. The rest then either fits or throws the reason.
    const written = writeSync(file, text);
    if (written < Buffer.byteLength(text)) appendFileSync(file, Buffer.from(text).subarray(written));
  };
  if (endsMidLine(file)) append("\n");

  return {
    log(head, details) {
      const evt = ended ? `late_${head.evt}` : head.evt;
      const line = JSON.stringify(Object.assign({}, head, { evt, ts: now() }, details));
      append(`${line.includes("pdesk_") ? line.replace(SANDBOX_SECRET, "[masked]") : line}\n`);
      ended ||= evt === "build_end";
    },
    [Symbol.dispose]: () => closeSync(file),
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
