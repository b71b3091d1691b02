import type { Page, Request } from "playwright-core";

/** A read that takes longer than this is taken to be waiting for news. */
const LONG_POLL_MS = 1500;

/** A request of the page's that got an error, or an exception that its script did not catch. */
export type PageFault = { at: number } & (
  | { code: "error_status"; verb: string; path: string; status: number }
  | { code: "script_threw"; message: string }
);

/** A clause for a verdict, such as "GET /orders was answered with 500". */
export function describePageFault(fault: PageFault): string {
  return fault.code === "error_status"
    ? `${fault.verb} ${fault.path} was answered with ${fault.status}`
    : `its script threw "${fault.message}"`;
}

export interface PageTraffic {
  /** Whether the page is waiting for an answer that is worth waiting for. */
  isBusy(): boolean;
  /** Whether the server could tell the page something now: an event stream, a WebSocket or a long poll. */
  isListening(): boolean;
  /** From a `Refresh` header, in milliseconds. */
  reloadsAfter(): number | undefined;
  /** The origins of scripts that did not load. */
  missingScripts: Set<string>;
  /** When each document began to load. */
  loads: readonly number[];
  faults: readonly PageFault[];
}

export function watchTraffic(page: Page): PageTraffic {
  const open = new Map<Request, number>();
  const streams = new Set<unknown>();
  const missingScripts = new Set<string>();
  let reloadsAfter: number | undefined;
  const loads: number[] = [];
  const faults: PageFault[] = [];
  const isPage = (request: Request): boolean =>
    request.isNavigationRequest() && request.frame() === page.mainFrame();
  const end = (request: Request): void => {
    open.delete(request);
    streams.delete(request);
  };

  page.on("request", (request) => {
    request.resourceType() === "eventsource" ? streams.add(request) : open.set(request, Date.now());
  });
  page.on("response", (response) => {
    const [request, headers] = [response.request(), response.headers()];
    if (isPage(request) && response.status() !== 204) {
      // What the old document had open is not always reported as ended.
      for (const other of open.keys()) if (other !== request) open.delete(other);
      streams.clear();
      loads.push(Date.now());
      reloadsAfter = undefined;
    } else if (headers["content-type"]?.includes("event-stream")) {
      open.delete(request);
      streams.add(request);
    }
    if (response.status() >= 400 && (isPage(request) || /^(fetch|xhr)$/.test(request.resourceType()))) {
      const path = new URL(request.url()).pathname;
      faults.push({
        at: Date.now(),
        code: "error_status",
        verb: request.method(),
        path,
        status: response.status(),
      });
    }
    if (request.isNavigationRequest() && headers.refresh)
      reloadsAfter = 1000 * Number.parseFloat(headers.refresh);
  });
  page.on("pageerror", ({ message }) => faults.push({ at: Date.now(), code: "script_threw", message }));
  page.on("requestfinished", end);
  page.on("requestfailed", (request) => {
    end(request);
    const aborted = request.failure()?.errorText.includes("ABORTED");
    if (request.resourceType() === "script" && !aborted) missingScripts.add(new URL(request.url()).origin);
  });
  page.on("websocket", (socket) => {
    streams.add(socket);
    socket.on("close", () => streams.delete(socket));
  });

  const isLongPoll = ([request, since]: [Request, number]): boolean =>
    request.method() === "GET" && !isPage(request) && Date.now() - since > LONG_POLL_MS;
  return {
    isBusy: () => [...open].some((entry) => !isLongPoll(entry)),
    isListening: () => streams.size > 0 || [...open].some(isLongPoll),
    reloadsAfter: () => reloadsAfter,
    loads,
    faults,
    missingScripts,
  };
}
