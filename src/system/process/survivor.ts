import { join } from "node:path";
import { membersOf } from "./family.ts";

const PDESK = Bun.isStandaloneExecutable
  ? [process.execPath]
  : [process.execPath, join(import.meta.dir, "../../../bin/pdesk.ts")];
/** The input ends only when pdesk is gone. A note may hold secrets, so it is never an argument or a file. */
const WAITER = 'while IFS= read -r line; do note=$line; done; printf %s "$note" | "$@"';
const POLL_MS = 100;

export interface Survivor extends AsyncDisposable {
  /** Replaces the note that the second pdesk will read from its standard input. */
  leave(note: object): void;
}

/** Starts pdesk again, with `variable` set, if this one is killed outright. Disposal calls that off. */
export function startSurvivor(variable: string): Survivor {
  const waiter = Bun.spawn(["/bin/sh", "-c", WAITER, "pdesk-survivor", ...PDESK], {
    cwd: "/",
    env: { [variable]: "1", PATH: process.env.PATH },
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  return {
    leave(note) {
      if (waiter.killed) return;
      waiter.stdin.write(`${JSON.stringify(note)}\n`);
      waiter.stdin.flush();
    },
    async [Symbol.asyncDispose]() {
      waiter.kill("SIGKILL");
      await waiter.exited;
    },
  };
}

/** Waits until these process groups are empty, or the time is up. */
export async function groupsEnded(groups: readonly number[], limitMs: number): Promise<void> {
  const deadline = performance.now() + limitMs;
  const mark = crypto.randomUUID();
  while (performance.now() < deadline && groups.some((group) => membersOf({ mark, group }).length > 0))
    await Bun.sleep(POLL_MS);
}
