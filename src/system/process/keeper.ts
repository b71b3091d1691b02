import { reasonOf } from "../error.ts";
import { adoptOrphans } from "./adopt-orphans.ts";
import { endFamily, type Family } from "./family.ts";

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

if (import.meta.main) keep();
