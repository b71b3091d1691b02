import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { dirname, join } from "node:path";
import { environmentError } from "../../../system/error.ts";
import { plainHost } from "../../../system/http/hosts.ts";
import { freePort } from "../../../system/http/listen.ts";
import { progress, warn } from "../../../system/log.ts";
import { shellCommand, startChild } from "../../../system/process/child.ts";
import { maskKeys } from "../../../system/secrets/mask.ts";
import { listFolder } from "../../docs/source/files.ts";
import type { BackendSetting } from "../api.ts";

const POLL_MS = 25;
/** The folder, in a trial's, that holds its copy of `api.files`. */
export const API_STATE = "api";

export interface UpstreamCommand {
  command: string;
  /** Where it listens, if it does not take `$PORT`. */
  upstream: string | undefined;
  /** A folder to copy into the trial and run in. */
  files: string | undefined;
  cwd: string;
  startTimeoutSeconds: number;
}

export interface RunningUpstream extends AsyncDisposable {
  url: string;
  /** Also that of its process group. */
  pid: number;
}

/** Starts the user's test server and waits until it listens. What it prints is not stored, as it may hold keys. */
export async function startUpstream(
  plan: UpstreamCommand,
  { folder, signal, onDown }: BackendSetting,
): Promise<RunningUpstream> {
  const port = plan.upstream
    ? Number(new URL(plan.upstream).port || (plan.upstream.startsWith("https") ? 443 : 80))
    : await freePort();
  const candidates = plan.upstream ? [plan.upstream] : [`http://127.0.0.1:${port}`, `http://[::1]:${port}`];
  const listening = async (): Promise<string | undefined> => {
    const open = await Promise.all(candidates.map((url) => accepts(plainHost(new URL(url).hostname), port)));
    return candidates[open.indexOf(true)];
  };
  if (await listening()) {
    const remedy = "Stop it, or remove api.command to use it as it is.";
    throw environmentError("upstream_busy", `Something already listens at ${candidates[0]}.`, remedy);
  }

  progress(`Starting the API: ${plan.command}`);
  await using untilReady = new AsyncDisposableStack();
  const cwd = plan.files ? copyOnce(plan.files, join(folder, API_STATE)) : plan.cwd;
  const env = { ...process.env, PORT: String(port), PDESK_TRIAL_DIR: folder };
  const child = untilReady.use(startChild({ argv: shellCommand(plan.command), cwd, env }));
  let exitCode: number | undefined;
  let ready = false;
  child.exited.then((code) => {
    exitCode = code;
    if (ready) onDown?.();
    if (ready)
      warn(
        `The API command ended with status ${code}. Its last words: ${maskKeys(child.lastLines().slice(-3).join(" | "))}`,
      );
  });

  const deadline = performance.now() + plan.startTimeoutSeconds * 1000;
  for (;;) {
    const url = await listening();
    if (url) {
      ready = true;
      const running = untilReady.move();
      return {
        url,
        pid: child.pid,
        [Symbol.asyncDispose]() {
          ready = false;
          return running.disposeAsync();
        },
      };
    }
    if (signal.aborted)
      throw environmentError("interrupted", "Stopped while the API was starting.", "Nothing was recorded.");
    if (exitCode !== undefined || performance.now() > deadline) {
      const what =
        exitCode === undefined
          ? `did not listen on port ${port} within ${plan.startTimeoutSeconds} s`
          : `ended with status ${exitCode} before it listened`;
      const said = maskKeys(child.lastLines().slice(-5).join(" | "));
      const remedy =
        "Check api.command: it must stay in the foreground and listen on $PORT, or at api.upstream.";
      throw environmentError(
        "upstream_failed",
        `The API command ${what}${said && ` (it printed: ${said})`}.`,
        remedy,
      );
    }
    await Bun.sleep(POLL_MS);
  }
}

/** A resumed trial keeps what its server has stored. Files inside the binary can be read but not copied by the OS. */
export function copyOnce(from: string, to: string): string {
  if (existsSync(to)) return to;
  const draft = `${to}.new`;
  rmSync(draft, { recursive: true, force: true });
  mkdirSync(draft, { recursive: true });
  for (const [name, onDisk] of listFolder(from).files) {
    mkdirSync(dirname(join(draft, name)), { recursive: true });
    writeFileSync(join(draft, name), readFileSync(onDisk), { mode: statSync(onDisk).mode | 0o600 });
  }
  renameSync(draft, to);
  return to;
}

function accepts(host: string, port: number): Promise<boolean> {
  const { promise, resolve } = Promise.withResolvers<boolean>();
  const socket = connect({ host, port, timeout: 1000 });
  socket
    .on("connect", () => resolve(true))
    .on("error", () => resolve(false))
    .on("timeout", () => resolve(false));
  return promise.finally(() => socket.destroy());
}
