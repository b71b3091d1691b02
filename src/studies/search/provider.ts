import type { SearchCall, SearchFailure } from "./format.ts";
import type { Redaction } from "./redaction.ts";

export type Depth = NonNullable<SearchCall["depth"]>;

export interface SearchRequest {
  queries: readonly string[];
  objective?: string;
  depth: Depth;
  maxResults: number;
  /** The earliest day of publication, as YYYY-MM-DD. */
  after?: string;
  onlyDomains?: readonly string[];
  notDomains?: readonly string[];
}

export interface OpenRequest {
  urls: readonly string[];
  objective?: string;
}

export interface ProviderPage {
  url: string;
  title: string | null;
  date: string | null;
  excerpts: string[];
  /** The page as Markdown, for a source that was opened. */
  content?: string;
}

export interface ProviderResults {
  sources: ProviderPage[];
  /** Pages that were asked for and did not open. */
  unopened: { url: string; reason: string }[];
  sessionIsRun: boolean;
  usage: SearchCall["usage"];
  warnings: string[];
}

export type ProviderReply = ProviderResults | { failure: SearchFailure };

export interface CallContext {
  /** Sent as the provider's session id, so that it can tell which calls belong together. */
  runId: string;
  signal?: AbortSignal;
}

/** A web search provider. Each method makes one request, never a second, and gives a failure as a value. */
export interface Provider extends Redaction {
  /** Whether a stand-in answers. Such a run proves the contract, and nothing about the live provider. */
  hermetic: boolean;
  /** The origin of a stand-in on this machine. */
  localStandIn: URL | undefined;
  search(request: SearchRequest, context: CallContext): Promise<ProviderReply>;
  open(request: OpenRequest, context: CallContext): Promise<ProviderReply>;
  /** Throws exit 2 where variables that are meant for an agent hold the key. */
  refuseKeyIn(env: Record<string, string | undefined>): void;
}
