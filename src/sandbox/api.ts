import type { Answer } from "../docs/surfaces.ts";
import type { Log } from "../formats/events.ts";
import type { Surface } from "../formats/mode.ts";
import type { Tool } from "../http/mcp-tool.ts";
import type { Boundary } from "../webhooks/boundary.ts";
import type { Visit } from "./visit.ts";

/** What an API is given when its trial starts. */
export interface ApiContext {
  /** The trial's folder, for state. */
  folder: string;
  seed: string;
  on: ReadonlySet<Surface>;
  boundary: Boundary;
  log: Log;
  now(): number;
  signal: AbortSignal;
  /** The sandbox's origin as a visitor sees it. */
  originOf(visit: Visit): string;
  onProgress(text: string): void;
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
  answer(visit: Visit): Promise<Response | Answer | undefined>;
  runtimeTools?(): Promise<Tool<RuntimeTrace>[]>;
}
