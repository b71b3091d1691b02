import { orElse } from "../or-else.ts";
import { type ProcessRow, processTable } from "./process-table.ts";

const GRACE_MS = 1000;
const KILL_MS = 3000;

/** The three ways to tell that a process came from a command. One that daemonises loses some, seldom all. */
export interface Family {
  /** The name of a variable in the command's environment, which its descendants inherit. */
  mark: string;
  /** The process that started the command. On Linux it adopts the command's orphans. */
  keeper?: number;
  group?: number;
}

/** The living processes of a family, without its keeper. */
export function membersOf({ mark, keeper, group }: Family, table = processTable()): ProcessRow[] {
  const children = Map.groupBy(table, (row) => row.parent);
  const found = new Set(
    table.filter((row) => row.parent === keeper || row.group === group || row.carries(mark)),
  );
  for (const row of found) for (const child of children.get(row.pid) ?? []) found.add(child);
  // Where the table comes from ps, a keeper sees that very ps among its children.
  return [...found].filter((row) => !row.zombie && exists(row.pid));
}

/** Asks every member to end, then insists, and looks again each time for any that were started meanwhile. */
export async function endFamily(family: Family, read = processTable): Promise<void> {
  const began = performance.now();
  const asked = new Set<number>();
  while (performance.now() - began < GRACE_MS + KILL_MS) {
    // A member that was known only through its parent stays known when that parent ends first.
    const table = read().map((row) => (asked.has(row.pid) ? { ...row, carries: () => true } : row));
    const members = membersOf(family, table);
    if (members.length === 0) return;
    for (const { pid } of members) {
      if (performance.now() - began > GRACE_MS) send(pid, "SIGKILL");
      else if (!asked.has(pid)) send(pid, "SIGTERM");
      asked.add(pid);
    }
    await Bun.sleep(15);
  }
}

function exists(pid: number): boolean {
  return send(pid, 0);
}

function send(pid: number, signal: NodeJS.Signals | 0): boolean {
  return orElse<boolean>(() => process.kill(pid, signal), false);
}
