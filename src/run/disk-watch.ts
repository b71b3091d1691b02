import { rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Fault } from "../record/formats/fault.ts";
import { codeOf } from "../system/error.ts";

const EVERY_MS = 200;
const SAMPLE = Buffer.alloc(2 ** 16, "pdesk");

export interface DiskWatch extends Disposable {
  /** Holds one once the disk has been full. If it was from the start, no work can have filled it. */
  faults(): Fault[];
}

/**
 * Watches the disk that holds workspaces. An agent or an app whose write fails may say nothing of it, and the disk
 * may have room again by the end. It tries a write, because free space shows neither a quota nor a lack of inodes.
 */
export function watchDisk(): DiskWatch {
  const path = join(tmpdir(), `pdesk-${crypto.randomUUID()}`);
  let fault: Fault | undefined;
  const look = (cause: Fault["cause"]): void => {
    try {
      writeFileSync(path, SAMPLE, { flag: "wx" });
    } catch (error) {
      if (codeOf(error) !== "ENOSPC" && codeOf(error) !== "EDQUOT") return;
      fault ??= { code: "disk_full", cause };
    } finally {
      rmSync(path, { force: true });
    }
  };
  look("outside");
  const timer = setInterval(look, EVERY_MS, "unknown");
  return { faults: () => (fault ? [fault] : []), [Symbol.dispose]: () => clearInterval(timer) };
}
