import { failure } from "./failures.ts";
import type { SearchCall, SearchLedger, WebPage } from "./format.ts";
import type {
  CallContext,
  OpenRequest,
  Provider,
  ProviderPage,
  ProviderReply,
  ProviderResults,
  SearchRequest,
} from "./provider.ts";
import { domainOf, pageKey } from "./urls.ts";

/** A source as this call returned it, with its id in the ledger. */
export type FoundPage = WebPage & Pick<ProviderPage, "content">;

export interface CallResult {
  /** Its `failure` says why nothing was found, where the call failed. */
  call: SearchCall;
  found: FoundPage[];
  unopened: ProviderResults["unopened"];
}

export interface SearchSession {
  /** Grows as calls are made. It holds no key, endpoint, raw payload or session id. */
  ledger: SearchLedger;
  search(request: SearchRequest, purpose?: string): Promise<CallResult>;
  open(request: OpenRequest, purpose?: string): Promise<CallResult>;
}

export interface SessionOptions {
  now(): number;
  signal?: AbortSignal;
  /** Called before each request leaves and when it has ended, for a caller that keeps the ledger on disk. */
  onChange?(ledger: SearchLedger): void;
}

type Asked = Pick<SearchCall, "kind" | "purpose" | "objective" | "queries" | "urls" | "depth">;

/** One run's searches: every call is audited, and every source that comes back gets an evidence id. */
export function searchSession(provider: Provider, { now, signal, onChange }: SessionOptions): SearchSession {
  const context: CallContext = { runId: crypto.randomUUID(), signal };
  const ledger: SearchLedger = { hermetic: provider.hermetic, calls: [], evidence: [] };
  const byPage = new Map<string, WebPage>();

  function enter({ content, ...source }: ProviderPage): FoundPage {
    const key = pageKey(source.url);
    // Drawn from the run's id, so that an id from another run, or a guessed one, is in no ledger.
    const id = `ev_${Bun.SHA256.hash(context.runId + key, "hex").slice(0, 8)}`;
    const entry = byPage.get(key) ?? { id, ...source, domain: domainOf(source.url), excerpts: [] };
    if (!byPage.has(key)) ledger.evidence.push(entry);
    byPage.set(key, entry);
    entry.title ??= source.title;
    entry.date ??= source.date;
    entry.excerpts = [...new Set([...entry.excerpts, ...source.excerpts])];
    return { ...entry, excerpts: source.excerpts, content };
  }

  async function audited(asked: Asked, send: () => Promise<ProviderReply>): Promise<CallResult> {
    // The call is on record before it leaves, so that a crash cannot hide one that was paid for.
    const call: SearchCall = {
      id: `call_${ledger.calls.length + 1}`,
      ...asked,
      objective: asked.objective && provider.redact(asked.objective),
      queries: asked.queries.map(provider.redact),
      urls: asked.urls.map(provider.redact),
      startedAt: now(),
      ok: false,
      failure: failure("interrupted"),
      elapsedMs: null,
      resultCount: 0,
      sourceDomains: [],
      evidenceIds: [],
      sessionIsRun: null,
      usage: null,
      warnings: [],
    };
    ledger.calls.push(call);
    onChange?.(ledger);
    const reply = await send();
    call.elapsedMs = now() - call.startedAt;
    if ("failure" in reply) {
      call.failure = reply.failure;
      onChange?.(ledger);
      return { call, found: [], unopened: [] };
    }
    const { sources, unopened, ...remarks } = reply;
    const found = [...new Map(sources.map(enter).map((each) => [each.id, each])).values()];
    delete call.failure;
    Object.assign(call, {
      ...remarks,
      ok: true,
      resultCount: found.length,
      sourceDomains: [...new Set(found.map(({ domain }) => domain))],
      evidenceIds: found.map(({ id }) => id),
    } satisfies Partial<SearchCall>);
    onChange?.(ledger);
    return { call, found, unopened };
  }

  return {
    ledger,
    search(request, purpose) {
      const { objective = null, queries, depth } = request;
      const asked: Asked = { kind: "search", purpose, objective, queries: [...queries], urls: [], depth };
      return audited(asked, () => provider.search(request, context));
    },
    open(request, purpose) {
      const { objective = null, urls } = request;
      const asked: Asked = { kind: "open", purpose, objective, queries: [], urls: [...urls], depth: null };
      return audited(asked, () => provider.open(request, context));
    },
  };
}
