import { followOutput } from "./output.ts";
import type { ShellOptions } from "./shell-run.ts";

/** pdesk writes a line when the time has come. If it dies instead, nobody is left to read the output. */
const WAITER = 'read _ || exec >/dev/null 2>&1; exec "$@" </dev/null';

export interface Cleanup {
  /** Also that of its process group. */
  pid: number;
  /** Runs the command now. The code is null where it ran out of time. */
  run(): Promise<{ code: number | null; lastLines: string[] }>;
}

/** A command that runs once: when asked to, or when pdesk is killed outright. Ctrl-C does not reach it. */
export function startCleanup({ argv, cwd, env, timeoutMs }: Omit<ShellOptions, "signal">): Cleanup {
  const waiter = Bun.spawn(["/bin/sh", "-c", WAITER, "pdesk-cleanup", ...argv], {
    cwd,
    env,
    stdio: ["pipe", "pipe", "pipe"],
    detached: true,
  });
  const { drained, lastLines } = followOutput([waiter.stdout, waiter.stderr]);
  return {
    pid: waiter.pid,
    async run() {
      const timer = setTimeout(() => process.kill(-waiter.pid, "SIGKILL"), timeoutMs);
      waiter.stdin.write("\n");
      await waiter.stdin.end();
      await waiter.exited;
      clearTimeout(timer);
      await Promise.race([drained, Bun.sleep(200)]);
      return { code: waiter.exitCode, lastLines: lastLines() };
    },
  };
}
