import { dlopen } from "bun:ffi";
import { existsSync } from "node:fs";
import { procText } from "./procfs.ts";
import { tableFromProcfs } from "./table.ts";

const PR_SET_CHILD_SUBREAPER = 36;
const ANY_CHILD = -1;
const WNOHANG = 1;
const C_LIBRARIES = ["libc.so.6", "libc.so"];

/**
 * On Linux, makes this process the parent of every descendant whose own parent ends, so that none can slip
 * away. `spared` names the child whose exit code Bun itself collects. Where that worked, the function that
 * is returned says whether any descendant is left. It is for after that child has been collected.
 */
export function adoptOrphans(spared: () => number | undefined): (() => boolean) | undefined {
  if (process.platform !== "linux") return undefined;
  for (const library of C_LIBRARIES) {
    try {
      const { symbols } = dlopen(library, {
        prctl: { args: ["i32", "u64", "u64", "u64", "u64"], returns: "i32" },
        waitpid: { args: ["i32", "ptr", "i32"], returns: "i32" },
      });
      if (symbols.prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) !== 0) return undefined;
      // An uncollected orphan still answers `kill -0`, and a script that waits for it to go would hang.
      process.on("SIGCHLD", () => {
        for (const pid of ownChildren()) if (pid !== spared()) symbols.waitpid(pid, null, WNOHANG);
      });
      return () => symbols.waitpid(ANY_CHILD, null, WNOHANG) !== -1;
    } catch {
      // Without the library, a family is still known by its group and its mark.
    }
  }
  return undefined;
}

/** Not every kernel lists them, and reading the whole table takes far longer. */
function ownChildren(): number[] {
  const list = `self/task/${process.pid}/children`;
  if (existsSync(`/proc/${list}`)) return procText(list).match(/\d+/g)?.map(Number) ?? [];
  return tableFromProcfs().flatMap(({ pid, parent }) => (parent === process.pid ? pid : []));
}
