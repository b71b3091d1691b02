import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "./scratch-folder.ts";
import { startTree } from "./tree.ts";

const KEPT_BYTES = 2 ** 20;
/** With files there is no pipe for a background job to hold open, so the output is whole once the command ends. */
const INTO_FILES = 'exec "$@" >"$0/out" 2>"$0/err"';

export interface ShellOptions {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
  timeoutMs: number;
  signal: AbortSignal;
}

/** What the command left running lives until this is disposed. */
export interface ShellRun extends AsyncDisposable {
  /** Null where it ran out of time or was stopped. */
  code: number | null;
  /** The first MiB. */
  stdout: string;
  /** Whether there was more of it than that. */
  overflowed: boolean;
  /** The last MiB. */
  stderr: string;
}

/** Runs a command to its end, and keeps its two streams apart. */
export async function runToEnd({ argv, cwd, env, timeoutMs, signal }: ShellOptions): Promise<ShellRun> {
  await using stack = new AsyncDisposableStack();
  const { path } = stack.use(scratchFolder());
  const tree = stack.use(startTree({ argv: ["/bin/sh", "-c", INTO_FILES, path, ...argv], cwd, env }));
  const stop = AbortSignal.any([signal, AbortSignal.timeout(timeoutMs)]);
  const stopped = new Promise<null>((resolve) =>
    stop.aborted ? resolve(null) : stop.addEventListener("abort", () => resolve(null)),
  );
  const code = await Promise.race([tree.exited, stopped]);
  const take = async (name: string, from: number, to?: number): Promise<string> => {
    const file = Bun.file(join(path, name));
    if (!existsSync(join(path, name))) return "";
    const text = await file.slice(from < 0 ? Math.max(0, file.size + from) : from, to).text();
    rmSync(join(path, name));
    return Bun.stripANSI(text);
  };
  const overflowed = Bun.file(join(path, "out")).size > KEPT_BYTES;
  const [stdout, stderr] = [await take("out", 0, KEPT_BYTES), await take("err", -KEPT_BYTES)];
  if (code === null) await tree[Symbol.asyncDispose]();
  const owned = stack.move();
  return { code, stdout, overflowed, stderr, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}

/** Its last lines, as one. A stack trace's frames say less than the message above them. */
export function lastWords({ stdout, stderr }: Pick<ShellRun, "stdout" | "stderr">): string {
  return (stderr.trim() || stdout.trim())
    .split(/\s*\n\s*/)
    .filter((line) => !/^(at .*[\d)]( \{)?|Node\.js v[\d.]+|[\]}^],?)$/.test(line))
    .slice(-3)
    .join(" | ");
}
