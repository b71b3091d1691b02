import { reasonOf } from "../error.ts";

export interface TrustedRun {
  argv: string[];
  cwd: string;
  env: Record<string, string | undefined>;
  timeoutMs: number;
  signal?: AbortSignal;
}

/**
 * Runs a program that pdesk chose, on input that no agent has touched, to its end. Such a program leaves nothing
 * running, so it is spared a keeper. The exit code is null where it ran out of time.
 */
export async function runTrusted(
  run: TrustedRun,
): Promise<{ code: number | null; stdout: string; stderr: string }> {
  const { argv, cwd, env, timeoutMs, signal } = run;
  signal?.throwIfAborted();
  const child = Bun.spawn(argv, {
    cwd,
    env,
    signal,
    stdio: ["ignore", "pipe", "pipe"],
    timeout: timeoutMs,
    killSignal: "SIGKILL",
  });
  const printed = Promise.all([child.stdout.text(), child.stderr.text()]);
  await child.exited;
  signal?.throwIfAborted();
  // Whatever a killed program had started may still hold the pipe.
  const [stdout, stderr] = child.exitCode === null ? ["", ""] : await printed;
  return { code: child.exitCode, stdout, stderr };
}

/** Runs such a program that ends at once, and gives its first complaint if it fails. */
export function failureOf(argv: string[]): string | undefined {
  try {
    const { success, stderr } = Bun.spawnSync(argv, { stdio: ["ignore", "ignore", "pipe"], timeout: 30_000 });
    const [line] = stderr.toString().trim().split("\n");
    return success ? undefined : line?.slice(0, 300).replace(/\.$/, "") || "it printed nothing";
  } catch (error) {
    return reasonOf(error);
  }
}
