import { closeSync, fstatSync, ftruncateSync, openSync, readSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MIB } from "../http/body.ts";
import { decodeText } from "../text/decode.ts";
import { scratchFolder } from "./scratch-folder.ts";
import { startTree } from "./tree.ts";

/** With files there is no pipe for a background job to hold open, so the output is whole once the command ends. */
const INTO_FILES = 'exec "$@" <"$0/in" >>"$0/out" 2>>"$0/err"';
const TRIM_EVERY_MS = 25;

export interface ShellOptions {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
  stdin?: string;
  /** Of each stream. Default: 1 MiB. */
  keptBytes?: number;
  timeoutMs: number;
  signal: AbortSignal;
}

/** What the command left running lives until this is disposed. */
export interface ShellRun extends AsyncDisposable {
  /** Null where it ran out of time or was stopped. */
  code: number | null;
  /** Its beginning, where there was more than is kept. */
  stdout: string;
  /** Its end, which is all of it unless it overflowed. */
  stdoutEnd: string;
  /** Its end, where there was more than is kept. */
  stderr: string;
  overflowed: { stdout: boolean; stderr: boolean };
}

/** Runs a command to its end, and keeps its two streams apart. */
export async function runToEnd(options: ShellOptions): Promise<ShellRun> {
  const { argv, cwd, env, stdin = "", keptBytes = MIB, timeoutMs, signal } = options;
  await using stack = new AsyncDisposableStack();
  const { path } = stack.use(scratchFolder());
  writeFileSync(join(path, "in"), stdin);
  const out = stack.use(streamFile(join(path, "out"), keptBytes));
  const err = stack.use(streamFile(join(path, "err"), keptBytes));
  const tree = stack.use(startTree({ argv: ["/bin/sh", "-c", INTO_FILES, path, ...argv], cwd, env }));
  const stop = AbortSignal.any([signal, AbortSignal.timeout(timeoutMs)]);
  const stopped = new Promise<null>((resolve) =>
    stop.aborted ? resolve(null) : stop.addEventListener("abort", () => resolve(null)),
  );
  const code = await Promise.race([tree.exited, stopped]);
  const [stdout, stderr] = [out.take(), err.take()];
  if (code === null) await tree[Symbol.asyncDispose]();
  const owned = stack.move();
  return {
    code,
    stdout: stdout.beginning,
    stdoutEnd: stdout.end,
    stderr: stderr.end,
    overflowed: { stdout: stdout.overflowed, stderr: stderr.overflowed },
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}

interface StreamFile extends Disposable {
  take(): { beginning: string; end: string; overflowed: boolean };
}

/** A file that a command appends to. It is emptied whenever it outgrows the limit, so no command can fill the disk. */
function streamFile(path: string, limit: number): StreamFile {
  const file = openSync(path, "w+");
  let cut: { beginning: Buffer; end: Buffer } | undefined;
  const read = (from: number, length: number): Buffer => {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, readSync(file, bytes, 0, length, from));
  };
  const trim = (): void => {
    if (fstatSync(file).size <= limit) return;
    const beginning = cut?.beginning ?? read(0, limit);
    cut = { beginning, end: read(Math.max(0, fstatSync(file).size - MIB), MIB) };
    ftruncateSync(file);
  };
  const timer = setInterval(trim, TRIM_EVERY_MS).unref();
  const textOf = (bytes: Buffer): string => Bun.stripANSI(decodeText(bytes));
  return {
    take() {
      trim();
      const rest = read(0, Math.min(fstatSync(file).size, limit));
      // What it printed may be an account's keys.
      rmSync(path, { force: true });
      const end = textOf(cut ? Buffer.concat([cut.end, rest]) : rest);
      return { beginning: cut ? textOf(cut.beginning) : end, end, overflowed: cut !== undefined };
    },
    [Symbol.dispose]() {
      clearInterval(timer);
      closeSync(file);
    },
  };
}

/** The line, once trimmed, in which a test runner names a test that failed. */
export const FAILED_TEST = /^(?:not ok \d+ |--- FAIL: |FAIL(?:ED|:)? |\(fail\) |[✖✕×] (?!failing tests))/;

/** Its last lines, as one. A stack trace's frames say less than the message above them. */
export function lastWords({ stdout, stderr }: Pick<ShellRun, "stdout" | "stderr">): string {
  const linesOf = (text: string): string[] => text.split("\n").map((line) => line.trim());
  // A test runner ends with its tally, which names nothing.
  const failed = linesOf(`${stdout}\n${stderr}`).filter((line) => FAILED_TEST.test(line));
  if (failed.length > 0) return [...new Set(failed)].slice(0, 3).join(" | ");
  return linesOf(stderr.trim() || stdout.trim())
    .filter((line) => !/^(|at .*[\d)]( \{)?|Node\.js v[\d.]+|[\]}^],?)$/.test(line))
    .slice(-3)
    .join(" | ");
}
