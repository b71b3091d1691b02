import { devNull } from "node:os";
import { setTimeout as delay } from "node:timers/promises";
import { environmentError, type PdeskError, reasonOf } from "../../system/error.ts";
import { progress } from "../../system/log.ts";
import { type Child, startChild } from "../../system/process/child.ts";
import { EMPTY_LOG, readLogLine } from "./log.ts";
import { findCloudflared, type ProcessEnv, quickTunnelEnvironment } from "./program.ts";

/** cloudflared allows its request for a tunnel 15 s, and then has to dial the edge. */
export const REGISTER_TIMEOUT_MS = 45_000;
const RATE_LIMIT_WAITS_MS = [2000, 8000];

export interface ConnectOptions {
  origin: string;
  signal: AbortSignal;
  env: ProcessEnv;
  sleep?(ms: number, signal: AbortSignal): Promise<void>;
}

/** A running cloudflared whose connection to Cloudflare is registered. */
export interface Connection extends AsyncDisposable {
  url: string;
  /** Settles if cloudflared ends without being asked to. */
  died: Promise<PdeskError>;
}

/** Ends early, and quietly, when the signal is aborted. */
export function sleep(ms: number, signal: AbortSignal): Promise<void> {
  return delay(ms, undefined, { signal }).catch(() => undefined);
}

export function throwIfInterrupted(signal: AbortSignal): void {
  if (signal.aborted)
    throw environmentError("interrupted", "Stopped before the tunnel opened.", "No tunnel is left running.");
}

/** Starts cloudflared, and again after a wait if Cloudflare answers 429. Any other failure is final. */
export async function connect(options: ConnectOptions): Promise<Connection> {
  const program = findCloudflared(options.env);
  progress(`Opening a tunnel to ${options.origin} with cloudflared.`);
  for (let tries = 1; ; tries += 1) {
    const connection = await attempt(program, options);
    if (connection !== "rate_limited") return connection;
    const wait = RATE_LIMIT_WAITS_MS[tries - 1];
    if (wait === undefined) {
      throw environmentError(
        "tunnel_rate_limited",
        `Cloudflare is rate limiting quick tunnels from this address (429, ${tries} tries).`,
        "Wait some minutes, then keep one tunnel open instead of opening many.",
      );
    }
    progress(`Cloudflare is rate limiting quick tunnels (429). Trying again in ${wait / 1000} s.`);
    await (options.sleep ?? sleep)(wait, options.signal);
  }
}

async function attempt(program: string, options: ConnectOptions): Promise<Connection | "rate_limited"> {
  throwIfInterrupted(options.signal);
  let log = EMPTY_LOG;
  const registered = Promise.withResolvers<{ url: string }>();
  await using untilRegistered = new AsyncDisposableStack();
  const child = untilRegistered.use(
    launch(program, options, (line) => {
      log = readLogLine(log, line);
      if (log.registered && log.url) registered.resolve({ url: log.url });
    }),
  );
  const lastWords = (): string =>
    log.lastWords ? `It last said: ${log.lastWords.replace(/\.$/, "")}.` : "It said nothing.";

  const settled = new AbortController();
  const timeout = (options.sleep ?? sleep)(
    REGISTER_TIMEOUT_MS,
    AbortSignal.any([options.signal, settled.signal]),
  );
  const first = await Promise.race([registered.promise, child.exited, timeout]);
  settled.abort();
  throwIfInterrupted(options.signal);

  if (typeof first === "object") {
    untilRegistered.move();
    return supervise(child, first.url, lastWords);
  }
  if (log.rateLimited) return "rate_limited";
  if (typeof first === "number") {
    const problem = `cloudflared exited with code ${first} before the tunnel opened. ${lastWords()}`;
    throw environmentError(
      "tunnel_failed",
      problem,
      "Check the network, and that cloudflared is up to date.",
    );
  }
  throw environmentError(
    "tunnel_timeout",
    `cloudflared did not register a tunnel in ${REGISTER_TIMEOUT_MS / 1000} s. ${lastWords()}`,
    "It needs outbound port 7844; where UDP is blocked, set TUNNEL_TRANSPORT_PROTOCOL=http2.",
  );
}

function launch(program: string, { origin, env }: ConnectOptions, onLine: (line: string) => void): Child {
  // The ingress rules in a user's own config.yml would answer every request with 404.
  // An update would restart cloudflared under a new URL, and its usual grace period is 30 s.
  const flags = ["--config", devNull, "--no-autoupdate", "--grace-period", "1s", "--url", origin];
  try {
    return startChild({ argv: [program, "tunnel", ...flags], env: quickTunnelEnvironment(env), onLine });
  } catch (error) {
    const remedy = "Install the cloudflared build for this system.";
    throw environmentError("cloudflared_broken", `Cannot run ${program}: ${reasonOf(error)}.`, remedy);
  }
}

function supervise(child: Child, url: string, lastWords: () => string): Connection {
  const died = Promise.withResolvers<PdeskError>();
  let stopped: PromiseLike<void> | undefined;
  child.exited.then((code) => {
    if (stopped) return;
    const problem = `The tunnel closed: cloudflared exited with code ${code}. ${lastWords()}`;
    died.resolve(
      environmentError("tunnel_died", problem, "Run the command again; the URL will be a new one."),
    );
  });
  return {
    url,
    died: died.promise,
    async [Symbol.asyncDispose]() {
      stopped ??= child[Symbol.asyncDispose]();
      await stopped;
    },
  };
}
