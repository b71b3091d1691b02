import type { CallShape, ReadEvent } from "../record/formats/events.ts";
import { asArray, asObject, asText } from "../system/json.ts";

/** A log of any length can be counted. Blame and the timeline keep each request in memory, so they stop at this many. */
export const LONGEST_HISTORY = 100_000;
const FOLLOWED = new Set(["docs_request", "api_request", "webhook_delivery"]);

interface Logged {
  /** Its place in the history. Order is known even where times are not. */
  index: number;
  at: number | null;
}

export interface Fetch extends Logged {
  kind: "fetch";
  path: string;
  format: string;
  status: number;
  /** The keys of the pages that it delivered whole. */
  pages: string[] | "all";
  /** The keys of the pages that a search quoted from. */
  quoted: string[];
}

export interface ApiCall extends Logged {
  kind: "api";
  operation: string;
  status: number;
  error: string | undefined;
  shape?: CallShape;
  /** `fault` is the environment's doing. */
  result: "ok" | "error" | "fault";
}

export interface Delivery extends Logged {
  kind: "delivery";
  event: string;
  status: number | null;
  delivered: boolean;
}

export type HistoryEvent = Fetch | ApiCall | Delivery;

/** Holds the events that a history is made of. Null once there are too many. */
export function keepForHistory(events: ReadEvent[] | null, event: ReadEvent): ReadEvent[] | null {
  if (events === null || !(FOLLOWED.has(event.evt) || isStray(event))) return events;
  return events.push(event) > LONGEST_HISTORY ? null : events;
}

/** A 499 is the log's word for a client that hung up, as the client of a long poll does. */
export function isApiError({ status, fault }: ReadEvent): boolean {
  return Number(status) >= 400 && status !== 499 && fault === undefined;
}

export function historyOf(events: readonly ReadEvent[]): HistoryEvent[] {
  return events
    .filter(({ evt }) => FOLLOWED.has(evt))
    .map((event, index): HistoryEvent => {
      const stamp = typeof event.ts === "number" ? event.ts : Date.parse(String(event.ts));
      // Another server may log seconds. Read as milliseconds, these would fall in January 1970.
      const at = stamp > 1e9 && stamp < 1e10 ? Math.round(stamp * 1000) : stamp;
      const logged = { index, at: Math.abs(at) < 8.64e15 ? at : null };
      const status = Number(event.status);
      if (event.evt === "docs_request") return { ...logged, ...fetchOf(event, status) };
      if (event.evt === "api_request") {
        const result = event.fault !== undefined ? "fault" : isApiError(event) ? "error" : "ok";
        const operation = asText(event.method) ?? "an unnamed operation";
        const [error, shape] = [asText(event.error), shapeOf(event.shape)];
        return { ...logged, kind: "api", operation, status, error, shape, result };
      }
      const delivered = event.result === "delivered";
      return { ...logged, kind: "delivery", event: String(event.event), status: status || null, delivered };
    });
}

/** A call that missed the API altogether, as one with a wrong base path does. It counts as a dead end or as nothing. */
function isStray({ evt, shape }: ReadEvent): boolean {
  return shape !== undefined && (evt === "other_request" || evt === "docs_request");
}

/** The stray calls, each with a place between those of the history's events. */
export function straysOf(events: readonly ReadEvent[]): ApiCall[] {
  let next = 0;
  return events.flatMap((event) => {
    const index = next - 0.5;
    if (FOLLOWED.has(event.evt)) next++;
    if (!isStray(event)) return [];
    const [operation, status, shape] = [String(event.path), Number(event.status), shapeOf(event.shape)];
    return { index, at: null, kind: "api", operation, status, error: undefined, shape, result: "error" };
  });
}

/** Older logs have none, and another server's may have anything under that key. */
function shapeOf(logged: unknown): CallShape | undefined {
  const { verb, path, query, fields, headers, auth, type, message } = asObject(logged);
  if (typeof verb !== "string" || typeof path !== "string") return undefined;
  const names = (list: unknown): string[] => asArray(list).flatMap((name) => asText(name) ?? []);
  return {
    ...{ verb, path, query: names(query), fields: names(fields), headers: names(headers) },
    ...{ auth: asText(auth), type: asText(type), message: asText(message) },
  };
}

/** One name for a page, however it was asked for: `/guide/`, `/guide.md` and `/guide/index.html` are one. */
export function pageKey(path: string): string {
  const isPlain = /^(\/[\w-][\w.-]*)+$/.test(path);
  const encoded = isPlain ? path : (URL.parse(`http://page/${path.replace(/^\/+/, "")}`)?.pathname ?? path);
  return encoded.toLowerCase().replace(/(\/index)?(\.mdx?|\.html?)?\/?$/, "");
}

export function isFullText(path: string): boolean {
  return path.endsWith("/llms-full.txt");
}

/** What to look for in a transcript to find this error. */
export function errorWord({ error, status }: ApiCall): string {
  return error ?? String(status);
}

export function describeError({
  operation,
  status,
  error,
}: Pick<ApiCall, "operation" | "status" | "error">): string {
  return `${operation} answered ${status}${error ? ` ${error}` : ""}`;
}

/** A log that another server wrote has no `pages`, so the path stands for them. */
function fetchOf(event: ReadEvent, status: number): Omit<Fetch, keyof Logged> {
  const path = String(event.path);
  const keys = (paths: unknown): string[] => asArray(paths).map((each) => pageKey(String(each)));
  const sent = ((status >= 200 && status < 300) || status === 304) && event.verb !== "HEAD";
  const pages = !sent ? [] : event.pages ? keys(event.pages) : isFullText(path) ? "all" : [pageKey(path)];
  return { kind: "fetch", path, format: asText(event.format) ?? "", status, pages, quoted: keys(event.hits) };
}
