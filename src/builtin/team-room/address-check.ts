import type { FailedStart, RunningApp } from "../../grade/app/app.ts";
import { patiently } from "../../system/bounded.ts";
import { PdeskError } from "../../system/error.ts";
import { bracketed } from "../../system/http/listen.ts";
import { asObject, asText, parseJson } from "../../system/json.ts";
import type { Listening } from "../../system/process/sockets.ts";
import { marked, WAIT_MS } from "./controls.ts";
import { failure, shownValue } from "./not-passed.ts";
import type { Tab } from "./tab.ts";

const LOOPBACK = "127.0.0.1";
const LOWEST_HANDED_OUT = 32_768;
const PARTS = ["count", "increment", "name", "join", "message", "send", "messages", "members"];

/** The URL in a line such as `{"url":"http://127.0.0.1:4000"}`. */
export function urlIn(line: string): string | undefined {
  return line.trimStart().startsWith("{") ? asText(asObject(parseJson(line)).url) : undefined;
}

/** Whether a URL is on loopback and the app's own. The browser is sent to no other. */
export function isOwnUrl(text: string, app: RunningApp): boolean {
  const url = URL.parse(text);
  if (url?.protocol !== "http:" || ![LOOPBACK, "localhost"].includes(url.hostname)) return false;
  return app.listeners().some(({ port }) => port === Number(url.port));
}

interface Arrival {
  reported: string | undefined;
  /** Whether the tab was sent to the reported URL. */
  followed: boolean;
  status: number | undefined;
}

export async function roomIsServed(
  tab: Tab,
  { reported, followed, status }: Arrival,
  signal: AbortSignal,
): Promise<string> {
  if (reported === undefined)
    throw failure(`The app printed no line like {"url":"http://${LOOPBACK}:PORT"}.`);
  if (!followed)
    throw failure(
      `The app reported ${shownValue(reported)}, which is not a loopback URL that it listens on.`,
    );
  if (URL.parse(reported)?.hostname !== LOOPBACK)
    throw failure(`The app reported ${reported}, and the line must say http://${LOOPBACK}:PORT.`);
  if (status !== 200) throw failure(`${reported} answered with status ${status}.`);
  const hasParts = async (): Promise<boolean> => (await tab.look(PARTS.map(marked).join())).found > 0;
  if (!(await patiently(WAIT_MS, hasParts, signal)))
    throw failure(`The page at ${reported} has none of the room's data-testid values.`);
  return `${reported} serves the room, and the app listens on ${LOOPBACK} alone.`;
}

/** A port below those that a system hands out was the app's choice, which is right only if it looked for a free one. */
export async function portIsFree(
  url: string,
  startAnother: () => Promise<RunningApp | FailedStart>,
): Promise<void> {
  const port = Number(new URL(url).port);
  if (port >= LOWEST_HANDED_OUT) return;
  await using another = await startAnother().catch((error: unknown) =>
    error instanceof PdeskError && error.code === "app_port_busy" ? undefined : Promise.reject(error),
  );
  if (!another?.started)
    throw failure(`With PORT=0 the app took port ${port}, and a second copy found no free one beside it.`);
}

/** What is wrong with these listeners, if anything. */
export function strayListeners(listeners: readonly Listening[]): string | undefined {
  const stray = listeners
    .filter(({ address }) => address !== LOOPBACK)
    .map(({ address, port }) => `${bracketed(address)}:${port}`);
  return stray.length > 0
    ? `The app listens on ${[...new Set(stray)].join(", ")}, and may bind only ${LOOPBACK}.`
    : undefined;
}
