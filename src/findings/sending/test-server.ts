import { serverUrlsOf } from "../../serve/docs/openapi/spec.ts";
import { visitOf } from "../../serve/sandbox/visit.ts";
import type { LoadedScenario } from "../../serve/scenario/load.ts";
import { usageError } from "../../system/error.ts";
import { readBody } from "../../system/http/body.ts";
import { isLoopbackHost, plainHost } from "../../system/http/hosts.ts";
import { scratchFolder } from "../../system/process/scratch-folder.ts";
import { decodeText } from "../../system/text/decode.ts";

const ANSWER_TIMEOUT_MS = 10_000;
/** What the proxy answers for a server that does not. */
const UNANSWERED = [499, 502];
/** After this many in a row, the server is taken to be down. */
const MOST_UNANSWERED = 3;
const LONGEST_ANSWER = 64 * 1024;
/** The sandbox's side of the proxy. Nothing listens there, as requests are handed over in memory. */
const ORIGIN = "http://sandbox.invalid";

export interface Outgoing {
  verb: string;
  /** As in production, with its query. */
  path: string;
  headers?: Headers;
  body?: string;
}

export interface Answer {
  status: number;
  /** Empty where it is long, or a stream. */
  text: string;
}

export interface TestServer extends AsyncDisposable {
  /** What the scenario's `setup` printed. */
  variables: Record<string, string>;
  /** Undefined where the server gave no answer, and `elsewhere` where the path is not the API's. */
  send(request: Outgoing): Promise<Answer | "elsewhere" | undefined>;
}

/** Without `api.hosts`, nothing tells the OpenAPI file's production servers from its others. */
export function refuseProduction({ source, describedApi }: LoadedScenario): void {
  const { upstream, hosts = [] } = source.config.api ?? {};
  if (upstream === undefined) return;
  const host = plainHost(new URL(upstream).hostname);
  const production = hosts.length > 0 ? hosts : serverUrlsOf(describedApi?.spec ?? {});
  const isProduction = production.some((url) => plainHost(URL.parse(url)?.hostname ?? "") === host);
  if (isLoopbackHost(host) || !isProduction) return;
  throw usageError(
    "production_upstream",
    `api.upstream is ${host}, a production host of the API, and audit sends nothing there.`,
    "Name a test server there, and list only production under api.hosts.",
  );
}

/** The scenario's API as a trial would get it, with a fresh state in a temporary folder. */
export async function openTestServer(scenario: LoadedScenario, signal: AbortSignal): Promise<TestServer> {
  await using stack = new AsyncDisposableStack();
  const folder = stack.use(scratchFolder()).path;
  const backend = stack.use(await scenario.openBackend?.({ folder, signal }));
  const log = (): void => undefined;
  const api = await scenario.startApi?.({
    ...{ folder, signal, log, upstream: backend?.url, seed: "audit", on: new Set(), now: Date.now },
    // A sample may subscribe to webhooks at an address that is somebody else's.
    boundary: { exposed: false, allowedHosts: [], send: () => Promise.reject(new Error("not sent")) },
    originOf: () => ORIGIN,
  });
  stack.use(api);
  const mount = scenario.apiLayout?.mount ?? "";
  const owned = stack.move();
  let unanswered = 0;
  return {
    variables: backend?.variables ?? {},
    async send({ verb: method, path, headers = new Headers(), body }) {
      if (unanswered >= MOST_UNANSWERED || signal.aborted) return undefined;
      if (!headers.has("accept")) headers.set("accept", "application/json");
      const patience = AbortSignal.any([signal, AbortSignal.timeout(ANSWER_TIMEOUT_MS)]);
      const request = new Request(ORIGIN + mount + path, { method, headers, body, signal: patience });
      const response = await api?.answer(visitOf(request, log, crypto.randomUUID()));
      if (!(response instanceof Response)) return "elsewhere";
      const isRead = response.status >= 400 || /\bjson\b/.test(response.headers.get("content-type") ?? "");
      const bytes = isRead ? await readBody(response, LONGEST_ANSWER).catch(() => undefined) : undefined;
      if (!response.bodyUsed) await response.body?.cancel();
      const { status } = response;
      unanswered = UNANSWERED.includes(status) ? unanswered + 1 : 0;
      return unanswered > 0 ? undefined : { status, text: bytes ? decodeText(bytes) : "" };
    },
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}
