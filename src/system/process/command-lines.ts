import { closeSync, openSync, writeSync } from "node:fs";
import { askSystem } from "./ask-system.ts";
import { processTable } from "./process-table.ts";
import { HAS_PROCFS, procText, statFields } from "./procfs.ts";

/** Among the fields of /proc/PID/stat that follow the program's name: `arg_start`, with `arg_end` after it. */
const ARGUMENTS_AT = 45;

/** On Linux, takes pdesk's arguments out of what `ps` shows. Setting `process.title` does not do that in Bun. */
export function hideOwnArguments(): boolean {
  const [start, end] = statFields(procText("self/stat")).slice(ARGUMENTS_AT).map(Number);
  if (!start || !end) return false;
  const from = start + procText("self/cmdline").indexOf("\0") + 1;
  try {
    const memory = openSync("/proc/self/mem", "r+");
    using _open = { [Symbol.dispose]: () => closeSync(memory) };
    return writeSync(memory, Buffer.alloc(end - from), 0, end - from, from) === end - from;
  } catch {
    return false;
  }
}

/** The command lines of pdesk's parent, of its parent, and so on. */
export function ancestorCommands(): { pid: number; line: string }[] {
  const parents = new Map(processTable().map(({ pid, parent }) => [pid, parent]));
  const ancestors = new Set([process.ppid]);
  for (const pid of ancestors) ancestors.add(parents.get(pid) || pid);
  return Array.from(ancestors, (pid) => ({
    pid,
    line: HAS_PROCFS
      ? procText(`${pid}/cmdline`).replaceAll("\0", " ")
      : askSystem(["ps", "-ww", "-o", "command=", "-p", String(pid)]),
  }));
}
