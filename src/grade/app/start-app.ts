import type { Step } from "../../record/formats/check.ts";
import { freePort } from "../../system/http/listen.ts";
import { type Listening, listeningSockets } from "../../system/process/sockets.ts";
import { type RunLocation, shownCommand, startCommand } from "./app-process.ts";
import { awaitPage, LIKENESS, originOf, type PageWait } from "./await-page.ts";
import type { AppCommand } from "./plan/plan.ts";
import { watchForClash } from "./port-clash.ts";

const LOCAL_URL = /http:\/\/(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):\d{2,5}(?:\/[\w/.-]*\w\/?)?/g;
const MOST_URLS = 20;

export interface RunningApp extends AsyncDisposable {
  started: true;
  step: Step;
  /** Its page, with no slash after the port. */
  url: string;
  /** Whether it gave a page there, and not just any answer. */
  hasPage: boolean;
  /** What its processes listen on now. */
  listeners(): Listening[];
  /** The last lines that it has printed. */
  output(): string[];
  /** Whether any of its processes is left. */
  alive(): boolean;
}

/** `step` says what went wrong. Its processes are gone already. */
export interface FailedStart extends AsyncDisposable {
  started: false;
  step: Step;
}

interface StartAppOptions extends PageWait {
  onLine?(line: string): void;
}

/** Throws where the machine is at fault. */
export async function startApp(
  command: AppCommand,
  location: RunLocation,
  options: StartAppOptions,
): Promise<RunningApp | FailedStart> {
  const began = performance.now();
  const needsPort = /\$\{?PORT\b/.test(command.line) && location.env.PORT === undefined;
  const env = needsPort ? { ...location.env, PORT: String(await freePort()) } : location.env;
  const printed: URL[] = [];
  const ports = watchForClash(location.enclosure.portsInUse);
  await using stack = new AsyncDisposableStack();
  const tree = stack.use(
    startCommand(command, { ...location, env }, (line) => {
      for (const url of line.match(LOCAL_URL) ?? [])
        if (printed.length < MOST_URLS && URL.canParse(url)) printed.push(new URL(url));
      ports.onLine(line);
      options.onLine?.(line);
    }),
  );
  const listeners = (): Listening[] => listeningSockets(tree.members()?.map(({ pid }) => pid) ?? []);
  const step = (status: Step["status"], observed: string): Step => {
    const ms = Math.round(performance.now() - began);
    return { name: "start", status, command: shownCommand(command), observed, ms, output: tree.lastLines() };
  };

  const page = await awaitPage(tree, printed, location.enclosure.fetch, options);
  const waitedMs = Math.min(performance.now() - began, options.limitMs);
  const sockets = listeners();
  if (typeof page === "object") {
    // One part of the app may have lost its port while another came up.
    const clash = ports.lostPort(sockets);
    if (clash) throw clash;
    const owned = stack.move();
    return {
      started: true,
      step: step("pass", `It serves ${page.url}.`),
      url: page.url,
      hasPage: page.likeness >= LIKENESS.succeeds,
      listeners,
      output: tree.lastLines,
      alive: () => tree.members()?.length !== 0,
      [Symbol.asyncDispose]: () => owned.disposeAsync(),
    };
  }

  const exitCode = page === "ended" ? await tree.exited : undefined;
  await stack.disposeAsync();
  const fault = tree.fault() ?? ports.clash(exitCode);
  if (fault) throw fault;
  const silence =
    sockets.length === 0
      ? "listened on no port"
      : `gave no HTTP answer at ${sockets.map(originOf).join(", ")}`;
  const observed =
    page === "ended"
      ? `It ended with exit code ${exitCode} before it served a page.`
      : `It ${silence} within ${Math.floor(waitedMs / 1000)} s.`;
  return { started: false, step: step("fail", observed), [Symbol.asyncDispose]: () => stack.disposeAsync() };
}
