import type { CallShape, Log } from "../../record/formats/events.ts";
import type { Surface } from "../../record/formats/mode.ts";
import type { Tool } from "../../system/http/mcp-tool.ts";
import type { DocsAnswer } from "../docs/surfaces.ts";
import type { Boundary } from "../webhooks/boundary.ts";
import type { SentBody } from "./shape/sent-body.ts";
import type { Visit } from "./visit.ts";

/** What stands behind a sandbox: the user's test server, and the trial's account there. */
export interface Backend extends AsyncDisposable {
  /** The test server. */
  url: string | undefined;
  /** What comes before an operation's path there. */
  apiUrl: string | undefined;
  /** Where the scenario's own commands run. */
  cwd: string;
  /** What `setup` printed. They are stored nowhere. */
  variables: Record<string, string>;
}

export interface BackendSetting extends Pick<ApiContext, "folder" | "signal"> {
  /** Called if a server that pdesk started ends before its time. */
  onDown?(): void;
}

/** What an API is given when its trial starts. */
export interface ApiContext {
  /** The trial's folder, for state. */
  folder: string;
  /** The backend's URL. */
  upstream?: string;
  seed: string;
  on: ReadonlySet<Surface>;
  boundary: Boundary;
  log: Log;
  /** Each call is logged before its answer leaves, even one that may still break off. */
  logsAtOnce?: boolean;
  now(): number;
  signal: AbortSignal;
  /** The sandbox's origin as a visitor sees it. */
  originOf(visit: Visit): string;
}

export interface RuntimeTrace {
  status: number;
  /** Whether this call completed the task. */
  goal?: true;
}

/** The API behind a sandbox: a built-in mock, or a proxy to the user's. It logs what it answers. */
export interface Api extends AsyncDisposable {
  /** Whether the request is surely the API's, so that the docs are not asked. */
  claims(visit: Visit): boolean;
  /** Also given requests that the docs had nothing for. Anything but a Response is left to the docs to log and send. */
  answer(visit: Visit): Promise<Response | DocsAnswer | undefined>;
  /** For a request that was meant as a call, and that the docs will log. */
  shapeOfStray(visit: Visit, body: SentBody): CallShape | undefined;
  runtimeTools?(): Promise<Tool<RuntimeTrace>[]>;
}
