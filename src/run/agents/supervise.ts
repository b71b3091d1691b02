import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { PRINTED_TEXT } from "../../record/trial-paths.ts";
import { ignoreTimeout, isTimeout, withTimeout } from "../../system/bounded.ts";
import { isObject, type JsonObject, parseJson } from "../../system/json.ts";
import { type PipedOptions, startPiped } from "../../system/process/piped.ts";
import { listeningSockets } from "../../system/process/sockets.ts";
import { eachLine } from "../../system/text/lines.ts";
import type { Launch } from "./driver.ts";
import type { Ending } from "./ending.ts";
import type { Progress } from "./progress.ts";

/** The transcript reader's own limit for a record is higher, and no agent prints one near this. */
const LONGEST_LINE = 32 * 2 ** 20;
/** After its result an agent still saves its session. One that a server keeps alive is stopped then. */
const GRACE_MS = 5000;
const LONGEST_JOB_MS = 5 * 60_000;
const MOST_RECORD_BYTES = 512 * 2 ** 20;
const MOST_TEXT_BYTES = 8 * 2 ** 20;
const KEPT_LINES = 3;
export const PRINTED_RECORDS = "printed.jsonl";
const WRITE_BATCH = 2 ** 16;

export interface Supervision {
  launch: Launch;
  command: PipedOptions;
  progress: Progress;
  /** A folder for what it prints. */
  output: string;
  timeoutMs: number;
  /** A script may go on to other work after the result of an agent that it has run. */
  endsWithResult: boolean;
  /** Whether enough has been seen to stop it now. */
  enough?(progress: Progress): boolean;
  /** Called with each line of its stdout, JSON or not. */
  onStdout?(line: string): void;
  signal: AbortSignal;
}

export interface Supervised extends Ending {
  startedAt: number;
  /** Undefined if pdesk stopped it. */
  exitCode: number | undefined;
}

/** Runs an agent until it ends, time runs out or `signal` aborts. None of its processes is left afterwards. */
export async function supervise(supervision: Supervision): Promise<Supervised> {
  const { launch, command, progress, output, timeoutMs, signal } = supervision;
  using printed = captureOutput(output, launch);
  const stop = Promise.withResolvers<undefined>();
  const startedAt = Date.now();
  const tree = startPiped(command);
  const hasServer = (): boolean => listeningSockets(tree.members()?.map(({ pid }) => pid) ?? []).length > 0;
  const finish = watchForFinish(supervision, hasServer, () => stop.resolve(undefined));
  const drained = Promise.all([
    eachLine(tree.stdout, LONGEST_LINE, (line) => {
      printed.onStdout(line);
      supervision.onStdout?.(line);
    }),
    eachLine(tree.stderr, LONGEST_LINE, printed.onStderr),
  ]);
  drained.catch(stop.reject);
  const send = (message: JsonObject): void => {
    printed.record(message);
    tree.stdin?.write(`${JSON.stringify(message)}\n`);
    Promise.resolve(tree.stdin?.flush()).catch(() => {});
  };
  launch
    .converse?.(send)
    .then(() => tree.stdin?.end())
    .catch(() => {});

  let [exitCode, late]: [number | undefined, boolean] = [undefined, false];
  let endedAt: number;
  try {
    exitCode = await withTimeout(timeoutMs, Promise.race([tree.exited, stop.promise]), signal);
  } catch (error) {
    late = !signal.aborted && isTimeout(error);
    if (!late && !signal.aborted) throw error;
  } finally {
    endedAt = Date.now();
    // What an agent says about being stopped is not how its run ended.
    if (exitCode === undefined) printed.stopListening();
    await tree[Symbol.asyncDispose]();
    await withTimeout(2000, drained).catch(ignoreTimeout);
    finish.stopWatching();
  }
  await launch.onEnd?.(exitCode);
  const resultAt = finish.resultAt();
  const timedOut = late && resultAt === undefined;
  return {
    progress,
    lastLines: printed.lastLines,
    exitCode,
    timedOut,
    timeoutMs,
    startedAt,
    endedAt: Math.min(resultAt ?? endedAt, endedAt),
  };
}

interface Finish {
  /** When the agent gave its result, unless it has taken up work again since. */
  resultAt(): number | undefined;
  stopWatching(): void;
}

/** Calls `stop` once the agent has nothing more to do, since a server that it left running would keep it alive. */
function watchForFinish(
  { progress, endsWithResult, enough }: Supervision,
  hasServer: () => boolean,
  stop: () => void,
): Finish {
  let grace: Timer | undefined;
  let resultAt: number | undefined;
  const endGrace = (): void => {
    // An install or a test in the background ends, and the agent goes on. What listens on a port does not.
    const isBusy = progress.result?.awaits === "job" && Date.now() - (resultAt ?? 0) < LONGEST_JOB_MS;
    if (isBusy && !hasServer()) grace = setTimeout(endGrace, GRACE_MS);
    else stop();
  };
  progress.onChange = () => {
    clearTimeout(grace);
    resultAt =
      endsWithResult && progress.result && progress.result.awaits !== "subagent" ? Date.now() : undefined;
    if (progress.mcpFailure || enough?.(progress)) stop();
    else if (resultAt) grace = setTimeout(endGrace, GRACE_MS);
  };
  return {
    resultAt: () => resultAt,
    stopWatching() {
      progress.onChange = () => {};
      clearTimeout(grace);
    },
  };
}

interface CapturedOutput extends Disposable {
  onStdout(line: string): void;
  onStderr(line: string): void;
  /** Stores a JSON object with the time. */
  record(row: JsonObject): void;
  /** The end of what was not JSON. */
  lastLines: readonly string[];
  /** Later lines are still stored, and no longer passed on. */
  stopListening(): void;
}

/** Stores what an agent prints in a folder, its JSON apart from its text, and passes each line on to `launch`. */
function captureOutput(folder: string, launch: Launch): CapturedOutput {
  const files = new DisposableStack();
  const records = files.use(boundedFile(join(folder, PRINTED_RECORDS), MOST_RECORD_BYTES));
  const stdout = files.use(boundedFile(join(folder, PRINTED_TEXT), MOST_TEXT_BYTES));
  const stderr = files.use(boundedFile(join(folder, "stderr.txt"), MOST_TEXT_BYTES));
  const lastLines: string[] = [];
  let listening = true;

  function record(row: JsonObject): void {
    const timestamp = row.timestamp ?? row.written_at ?? new Date().toISOString();
    records.write(JSON.stringify({ ...row, timestamp }));
  }

  function text(file: BoundedFile, line: string): void {
    file.write(line);
    if (!listening || line.trim() === "") return;
    if (lastLines.push(line.slice(0, 2000)) > KEPT_LINES) lastLines.shift();
    launch.onText?.(line.slice(0, 2000));
  }

  return {
    record,
    lastLines,
    onStdout(line) {
      const row = line.startsWith("{") ? parseJson(line) : undefined;
      if (!isObject(row)) return text(stdout, line);
      record(row);
      if (listening) launch.onRow(row);
    },
    onStderr: (line) => text(stderr, line),
    stopListening() {
      listening = false;
    },
    [Symbol.dispose]: () => files.dispose(),
  };
}

interface BoundedFile extends Disposable {
  write(line: string): void;
}

/** A file of lines that is made at the first one, and takes no more once it is full. */
function boundedFile(path: string, mostBytes: number): BoundedFile {
  let [waiting, size, closed] = ["", 0, false];
  const flush = (): void => {
    if (waiting !== "") appendFileSync(path, waiting);
    waiting = "";
  };
  return {
    write(line) {
      if (closed || size > mostBytes) return;
      size += Buffer.byteLength(line) + 1;
      waiting += size > mostBytes ? "[pdesk left out the rest]\n" : `${line}\n`;
      if (waiting.length > WRITE_BATCH) flush();
    },
    [Symbol.dispose]() {
      flush();
      closed = true;
    },
  };
}
