import type { Surface } from "./mode.ts";

/** Who besides this machine can reach the sandbox. Agents fetch differently over each. */
export type Access = "local" | "network" | "tunnel";

/**
 * What the sandbox writes to a log. `ts` follows the keys that come before it in the documented order,
 * so an event is given as the keys before `ts` and the details after it.
 */
export type LogEntry =
  | [DocsRequest, DocsDetails]
  | [{ evt: "api_request"; method: string; status: number }, ApiDetails]
  | [{ evt: "runtime_call"; tool: string; status: number }, { goal?: true; client?: string }]
  | [{ evt: PlainRequest; verb: string; path: string; status: number }, PlainDetails]
  | [{ evt: "webhook_delivery" | "probe_delivery"; event: string; status: number | null }, DeliveryDetails]
  | [{ evt: "environment_fault"; reason: FaultReason; source: string }, { method?: string }]
  | [{ evt: "start"; format: 1; mode: string; arm: string }, StartDetails]
  | [{ evt: "stop" | "build_end" }, { by?: string }];

export type Log = (...entry: LogEntry) => void;

export type FaultReason =
  "upstream_down" | "upstream_error" | "rate_limited" | "unsupported" | "internal_error";

export interface DocsRequest {
  evt: "docs_request";
  mode: string;
  path: string;
  accept: string;
  format: Surface;
  status: number;
}

export interface DocsDetails {
  client?: string;
  bytes: number;
  /** The pages whose whole text was delivered. */
  pages: readonly string[];
  verb?: "HEAD";
  tool?: string;
  /** The pages that a search quoted from. */
  hits?: readonly string[];
  /** A dead end that may have been a call to the API. */
  unclear?: true;
  /** Of a dead end that was meant as a call. */
  shape?: CallShape;
}

/** How a call was spelled: its names, and none of its values. A key that is itself a value is `*`. */
export interface CallShape {
  verb: string;
  /** With the base path and without the sandbox's mount. A value is its template's `{name}`, or else `{id}`. */
  path: string;
  /** As written, but with no index for a list: `filter[status]`, `ids[]`. */
  query?: string[];
  /** Of a JSON body or a form. An object or list is named too, before its own fields: `parts`, `parts.quantity`. */
  fields?: string[];
  /** In lower case, without Content-Type and those that clients send unasked. */
  headers?: string[];
  /** The scheme of the Authorization header. */
  auth?: string;
  /** The body's media type. */
  type?: string;
  /** All the fields of a successful JSON answer, if any of them is new for this verb and path. */
  answer?: string[];
  /** The API's own words for an error, with "…" for each value that the request sent. */
  message?: string;
}

export interface ApiDetails {
  client?: string;
  /** The API's own name for the error. */
  error?: string;
  integration?: string;
  fault?: FaultReason;
  via?: "runtime-mcp";
  /** It failed, and may have been a guess at a docs page. */
  unclear?: true;
  /** The answer gave away the upstream's own address. */
  namesUpstream?: true;
  shape?: CallShape;
}

/** Requests that are answered and recorded but are no docs fetch. */
export type PlainRequest =
  | "asset_request"
  | "redirect"
  | "mcp_handshake"
  | "mcp_request"
  | "unresolved_link"
  | "probe_request"
  | "other_request";

export interface PlainDetails {
  client?: string;
  /** The JSON-RPC method. */
  rpc?: string;
  /** Set when the request was aimed at a surface that is off. */
  surface?: Surface;
  /** Of a request that was meant as a call, at a path that is not the API's. */
  shape?: CallShape;
}

export interface DeliveryDetails {
  message: string;
  /** The receiver's origin. Its path is left out, as it may hold a token. */
  target: string;
  attempt: number;
  result: "delivered" | "retry" | "refused" | "abandoned";
  reason?: string;
}

export interface StartDetails {
  scenario: string;
  /** Only in a suite. */
  task?: string;
  url: string;
  /** With `run --tunnel`: where the docs alone are public. */
  publicDocsUrl?: string;
  access: Access;
  resumed: boolean;
  /** The surfaces that are really served: `full` has no `openapi` in a scenario with no such file. */
  offered: readonly Surface[];
  docsDigest: string;
  runtimeMcp?: true;
  version: string;
}

/** An event as read back. Old and foreign logs vary, so only `evt` is certain. */
export interface ReadEvent {
  evt: string;
  [key: string]: unknown;
}

const DISTINCTIVE: ReadonlySet<string> = new Set<LogEntry[0]["evt"]>([
  "runtime_call",
  "asset_request",
  "mcp_handshake",
  "mcp_request",
  "unresolved_link",
  "other_request",
  "webhook_delivery",
  "probe_delivery",
  "environment_fault",
  "build_end",
]);

/** Other programs log an `evt` key too, so a common word such as `stop` proves nothing about whose log this is. */
export function isPdeskEvent(event: ReadEvent): boolean {
  if (event.evt === "docs_request" || event.evt === "api_request") return true;
  if (event.evt === "start") return typeof event.mode === "string";
  return DISTINCTIVE.has(event.evt);
}

/**
 * What is wrong with an event that would be counted, if anything. This runs for every line of a log,
 * which is why it is not a valibot schema.
 */
export function flawOf(event: ReadEvent): string | undefined {
  if (event.evt !== "docs_request" && event.evt !== "api_request") return undefined;
  if (!Number.isInteger(event.status)) return 'its "status" is not a whole number';
  if (event.evt === "docs_request" && typeof event.path !== "string") return 'its "path" is not text';
  return undefined;
}
