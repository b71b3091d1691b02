import { dlopen } from "bun:ffi";
import { existsSync } from "node:fs";
import { reasonOf } from "../error.ts";
import { endFamily, type Family } from "./family.ts";
import { tableFromProcfs } from "./process-table.ts";
import { procText } from "./procfs.ts";

const PR_SET_CHILD_SUBREAPER = 36;
const ANY_CHILD = -1;
const WNOHANG = 1;
const C_LIBRARIES = ["libc.so.6", "libc.so"];

export interface Order {
  mark: string;
  /** Absent where a library starts the process, and the keeper only sees to its end. */
  command?: { argv: string[]; cwd: string; env: Record<string, string> };
}

export type News = { pid: number } | { exitCode: number };

const CANNOT_RUN = 127;
const SETTLE_MS = 10;

/**
 * The life of a keeper: a second pdesk process that starts one command, and ends all that came from it once
 * its line to the first is cut. The system cuts that line however the first ends, kill -9 included.
 */
export function keep(): void {
  let family: Family | undefined;
  let commandEnded = false;
  const hasDescendants = adoptOrphans(() => family?.group);
  // Most commands leave nothing behind, and a search of every process would be most of what they cost.
  const leftNothing = async (): Promise<boolean> => {
    if (!commandEnded || !hasDescendants) return false;
    for (let waited = 0; waited < SETTLE_MS && hasDescendants(); waited++) await Bun.sleep(1);
    return !hasDescendants();
  };
  const end = async (): Promise<never> => {
    if (family && !(await leftNothing())) await endFamily(family);
    process.exit(0);
  };
  process.on("disconnect", end).on("SIGTERM", end).on("SIGHUP", end).on("SIGINT", end);
  process.once("message", async ({ mark, command }: Order) => {
    family = { mark, keeper: process.pid };
    if (!command) return;
    const { argv, cwd, env } = command;
    try {
      const child = Bun.spawn(argv, { cwd, env, stdio: ["inherit", "inherit", "inherit"], detached: true });
      family.group = child.pid;
      tell({ pid: child.pid });
      const exitCode = await child.exited;
      commandEnded = true;
      tell({ exitCode });
    } catch (error) {
      console.error(`${argv[0]}: ${reasonOf(error)}`);
      tell({ exitCode: CANNOT_RUN });
    }
  });
}

function tell(news: News): void {
  if (process.connected) process.send?.(news);
}

/**
 * On Linux, makes this process the parent of every descendant whose own parent ends, so that none can slip
 * away. `spared` names the child whose exit code Bun itself collects. Where that worked, the function that
 * is returned says whether any descendant is left. It is for after that child has been collected.
 */
function adoptOrphans(spared: () => number | undefined): (() => boolean) | undefined {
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

if (import.meta.main) keep();
