import type { Page } from "playwright-core";
import type { OpenBrowser } from "../../grade/browser/browser.ts";
import { type Relay, startRelay } from "../../grade/browser/relay.ts";
import { eventually, isTimeout, patiently, withTimeout } from "../../system/bounded.ts";
import { type Controls, controlsOf, HANG_MS, WAIT_MS } from "./controls.ts";
import { failure } from "./not-passed.ts";

const CONNECT_MS = 1500;
const QUIET_MS = 100;
const THIS_MACHINE = /^(127\.[\d.]+|localhost|\[::1\]|)$/;

/** One visitor's browser, with a context and a network of its own. */
export interface Tab extends Controls, AsyncDisposable {
  /** As in "the first tab". */
  label: string;
  page: Page;
  relay: Relay;
  /** The frames of each WebSocket, by the browser's own events. */
  sockets: { sent: number; received: number }[];
  /** Other machines that the page asked for a script and did not reach. */
  unreached: Set<string>;
  /** Gives the HTTP status, once the page has had the time to connect, if it is one that `connects` unasked. */
  load(url: string, options?: { connects: boolean }): Promise<number | undefined>;
}

async function openTab(browser: OpenBrowser, label: string, signal: AbortSignal): Promise<Tab> {
  await using stack = new AsyncDisposableStack();
  const relay = stack.use(await startRelay(browser.connect));
  const proxy = { server: relay.url, bypass: "<-loopback>" };
  const page = await withTimeout(HANG_MS * 2, browser.newPage({ proxy }));
  stack.defer(() => withTimeout(WAIT_MS, page.context().close()).catch(() => undefined));
  page.setDefaultTimeout(HANG_MS);

  const sockets: Tab["sockets"] = [];
  page.on("websocket", (socket) => {
    const frames = { sent: 0, received: 0 };
    sockets.push(frames);
    socket.on("framesent", () => frames.sent++).on("framereceived", () => frames.received++);
  });
  const unreached = new Set<string>();
  page.on("requestfailed", (request) => {
    const { hostname } = new URL(request.url());
    if (request.resourceType() === "script" && !THIS_MACHINE.test(hostname)) unreached.add(hostname);
  });

  const controls = controlsOf(page, label, signal);
  const owned = stack.move();
  return {
    ...{ ...controls, label, page, relay, sockets, unreached },
    async load(url, { connects } = { connects: true }) {
      const response = await page.goto(url, { waitUntil: "domcontentloaded" }).catch((error: unknown) => {
        const reason = isTimeout(error)
          ? `no answer in ${HANG_MS / 1000} s`
          : /net::\w+/.exec(String(error))?.[0].replace(/.*SOCKS.*/, "no connection");
        throw reason ? failure(`${url} did not load in ${label}: ${reason}.`, page) : error;
      });
      // A person never clicks in the instant before the page's socket is open, and many a page relies on that.
      const connected = (): Promise<boolean> => controls.look("body").then(() => relay.webSockets() > 0);
      if (connects) await patiently(CONNECT_MS, connected, signal);
      await eventually(CONNECT_MS, () => relay.idleMs() > QUIET_MS, signal);
      return response?.status();
    },
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}

const LABELS = ["the first tab", "the second tab", "a tab opened afterwards", "a new tab"] as const;
export type Label =
  | (typeof LABELS)[number]
  | "a third visitor's tab"
  | "a tab that never joined"
  | "a namesake's tab"
  | "a tab with an odd name"
  | "a tab opened after all had left";

export interface Tabs extends AsyncDisposable {
  /** An empty tab that nobody has used. */
  take(label: Label): Promise<Tab>;
}

/** Opening a tab is the slowest part of a check, so they are opened while the app is being built and started. */
export function prepareTabs(browser: OpenBrowser, signal: AbortSignal): Tabs {
  const all: Promise<Tab | undefined>[] = [];
  const open = (label: Label): Promise<Tab> => {
    const tab = openTab(browser, label, signal);
    all.push(tab.catch(() => undefined));
    return tab;
  };
  const ready = new Map<Label, Promise<Tab>>(LABELS.map((label) => [label, open(label)]));
  return {
    take(label) {
      const tab = ready.get(label) ?? open(label);
      ready.delete(label);
      return tab;
    },
    async [Symbol.asyncDispose]() {
      await Promise.all(all.map(async (tab) => (await tab)?.[Symbol.asyncDispose]()));
    },
  };
}
