import { codeOf } from "../error.ts";
import { followOutput } from "./output.ts";

const GRACE_MS = 2000;
const WINDOWS = process.platform === "win32";

export interface ChildOptions {
  argv: string[];
  cwd?: string;
  env?: Record<string, string | undefined>;
  /** Called with each line of stdout and stderr. */
  onLine?(line: string): void;
}

export interface Child extends AsyncDisposable {
  pid: number;
  /** The exit code, once the process has ended and what it printed has been read. */
  exited: Promise<number>;
  lastLines(): string[];
}

/** The arguments that run a command line in this system's shell. */
export function shellCommand(line: string): string[] {
  return WINDOWS ? ["cmd.exe", "/d", "/s", "/c", line] : ["/bin/sh", "-c", line];
}

/**
 * Starts a program in a process group of its own. The whole group ends when the child is disposed,
 * and also when pdesk itself is killed outright.
 */
export function startChild({ argv, cwd, env, onLine }: ChildOptions): Child {
  const child = Bun.spawn(argv, { cwd, env, stdio: ["ignore", "pipe", "pipe"], detached: !WINDOWS });
  const watchdog = WINDOWS ? undefined : startWatchdog(child.pid);
  const { drained, lastLines } = followOutput([child.stdout, child.stderr], onLine);

  return {
    pid: child.pid,
    // A grandchild can hold the pipes open, so the wait for them is short.
    exited: child.exited.then((code) => Promise.race([drained, Bun.sleep(200)]).then(() => code)),
    lastLines,
    async [Symbol.asyncDispose]() {
      await endGroup(child.pid);
      await child.exited;
      watchdog?.kill("SIGKILL");
      await watchdog?.exited;
    },
  };
}

/** Nothing is ever written to this shell, so its `read` returns only when pdesk is gone. */
function startWatchdog(group: number): Bun.Subprocess {
  const script = 'read _; kill -s TERM -- "-$1" && sleep 2 && kill -s KILL -- "-$1"';
  return Bun.spawn(["/bin/sh", "-c", script, "pdesk-watchdog", String(group)], {
    stdio: ["pipe", "ignore", "ignore"],
    env: { PATH: "/usr/bin:/bin" },
    detached: true,
  });
}

async function endGroup(group: number): Promise<void> {
  if (WINDOWS) {
    Bun.spawnSync(["taskkill", "/pid", String(group), "/t", "/f"]);
    return;
  }
  const deadline = performance.now() + GRACE_MS;
  signalGroup(group, "SIGTERM");
  while (signalGroup(group, 0) && performance.now() < deadline) await Bun.sleep(10);
  signalGroup(group, "SIGKILL");
}

/** False once no process is left in the group. macOS says EPERM when only zombies are. */
function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch (error) {
    if (codeOf(error) === "ESRCH" || codeOf(error) === "EPERM") return false;
    throw error;
  }
}
