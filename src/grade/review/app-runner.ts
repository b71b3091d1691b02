import type { Step } from "../../record/formats/check.ts";
import { EXIT, PdeskError, reasonOf, usageError } from "../../system/error.ts";
import type { AppCopy, BuiltApp, RunningApp } from "../app/app.ts";
import type { Bench, BenchOptions, Subject } from "./bench.ts";

const LONGEST_RUN_MS = 60_000;

/**
 * `start` and `restart` use the copy that ran last, with all that it wrote. `afresh` takes a new copy of the stored app,
 * and `keyless` one without the files that hold a key.
 */
export const APP_ORDERS = ["start", "restart", "afresh", "keyless", "stop"] as const;
export type AppOrder = (typeof APP_ORDERS)[number];

export interface AppState {
  /** `program` is an app that has no server, and is ready for a command. `died` ended without being told to. */
  phase: "idle" | "building" | "starting" | "running" | "died" | "stopped" | "program";
  bench?: Bench;
  /** Where the reviewer's browser finds it. */
  url?: string;
  /** Where it is within its enclosure. */
  ownUrl?: string;
  /** The files that this copy was made without. */
  withheld?: readonly string[];
  /** The last lines of the app, or of the step that failed. */
  output: string[];
  /** Of the last command, for a program. Null where it ran out of time. */
  exitCode?: number | null;
  /** Why the last order failed. */
  failure?: PdeskError;
}

/** Runs one trial's app at a time, since the trials of a run may all want the same ports. */
export interface AppRunner extends AsyncDisposable {
  stateOf(log: string): AppState;
  /** Serves the trial's sandbox to an app that the reviewer starts. */
  serveOnly(subject: Subject): Promise<void>;
  /** Orders are carried out in turn. One that fails is left in the state, so this never rejects. */
  order(subject: Subject, order: AppOrder, command?: string): Promise<void>;
}

interface Current extends AppState {
  log: string;
  cancel: AbortController;
  copy?: AppCopy;
  running?: RunningApp;
}

export function appRunner(options: BenchOptions): AppRunner {
  let current: Current | undefined;
  let turn = Promise.resolve();

  const close = async (): Promise<void> => {
    const closing = current;
    current = undefined;
    await using _bench = closing?.bench;
    await using _running = closing?.running;
  };
  const open = async (subject: Subject, withApp: boolean): Promise<Current> => {
    await close();
    const cancel = new AbortController();
    const opened: Current = { log: subject.log, cancel, phase: withApp ? "building" : "idle", output: [] };
    current = opened;
    const ownsPort = (wanted: number): boolean =>
      opened.running?.listeners().some(({ port }) => port === wanted) ?? false;
    const signal = AbortSignal.any([options.signal, cancel.signal]);
    const { openBench } = await import("./bench.ts");
    opened.bench = await openBench(subject, { ...options, signal }, withApp ? ownsPort : undefined);
    return opened;
  };

  const carryOut = async (subject: Subject, order: AppOrder, command: string | undefined): Promise<void> => {
    const own = current?.log === subject.log && current.bench?.app ? current : undefined;
    if (order === "stop") return own && (await (own.cancel.signal.aborted ? close() : stop(own)));
    if (order === "start" && own?.running?.alive()) return;
    await start(own ?? (await open(subject, true)), order, command);
  };

  return {
    stateOf(log) {
      if (current?.log !== log) return { phase: "idle", output: [] };
      const { running } = current;
      if (!running) return current;
      return { ...current, output: running.output(), ...(!running.alive() && { phase: "died" }) };
    },
    serveOnly: async (subject) => void (await open(subject, false)),
    order(subject, order, command) {
      const isBusy = current?.phase === "building" || current?.phase === "starting";
      if (order === "stop" && isBusy && current?.log === subject.log) current.cancel.abort();
      turn = turn
        .then(() => carryOut(subject, order, command))
        .catch(async (error: unknown) => {
          if (current?.cancel.signal.aborted) return await close();
          current ??= { log: subject.log, cancel: new AbortController(), phase: "idle", output: [] };
          Object.assign(current, { phase: current.copy ? "stopped" : "idle", failure: asFailure(error) });
        })
        .catch(() => undefined);
      return turn;
    },
    async [Symbol.asyncDispose]() {
      current?.cancel.abort();
      await turn;
      await close();
    },
  };
}

async function stop(current: Current): Promise<void> {
  await using _stopped = current.running;
  Object.assign(current, {
    phase: "stopped",
    running: undefined,
    url: undefined,
    ownUrl: undefined,
    output: [],
  });
}

async function start(current: Current, order: AppOrder, command: string | undefined): Promise<void> {
  const { workbench, enclosure, app } = current.bench as Bench & { app: BuiltApp };
  await stop(current);
  Object.assign(current, { phase: "starting", failure: undefined, exitCode: undefined });
  if (!current.copy || order === "afresh" || order === "keyless") {
    current.withheld = order === "keyless" ? (workbench.keyFiles?.(app) ?? []) : undefined;
    current.copy = app.copy({ without: current.withheld });
    workbench.reset?.();
  }
  const usual = workbench.startOptions(app);
  if (!workbench.serves(app)) {
    const ran =
      command && (await current.copy.run(command, { env: usual.env ?? {}, timeoutMs: LONGEST_RUN_MS }));
    if (ran) Object.assign(current, { exitCode: ran.code, output: [ran.stdout, ran.stderr].filter(Boolean) });
    current.phase = "program";
    return;
  }
  if (!command && !usual.command && !app.plan.start)
    throw usageError("no_start", "pdesk cannot tell how the app is started.", "Type its start command.");
  const started = await current.copy.start({ ...usual, command: command ?? usual.command });
  if (!started.started) {
    const step = app.broken() ?? started.step;
    current.output = step.output;
    throw notStarted(step);
  }
  current.running = started;
  await enclosure.openToCallers([]);
  // At its own port, the reviewer's browser would be led to the other program that has it.
  const isTaken = enclosure.portsLostToCallers().includes(Number(new URL(started.url).port));
  const url = isTaken ? await enclosure.publish(started.url) : started.url;
  Object.assign(current, { phase: "running", url, ownUrl: started.url });
}

function notStarted({ name, observed }: Step): PdeskError {
  const problem = `The app did not start${name === "start" ? "" : `, and its ${name} had failed`}. ${observed}`;
  return new PdeskError("app_failed", problem, "If its start command is wrong, give another.", EXIT.failed);
}

function asFailure(error: unknown): PdeskError {
  if (error instanceof PdeskError) return error;
  return new PdeskError(
    "app_failed",
    `The app could not be started: ${reasonOf(error)}.`,
    "",
    EXIT.environment,
  );
}
