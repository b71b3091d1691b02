import type { McpService } from "../../system/http/mcp-endpoint.ts";
import type { Tool } from "../../system/http/mcp-tool.ts";
import { once } from "../../system/once.ts";
import type { Corpus } from "../docs/corpus.ts";
import { type DocsTrace, docsTools, MCP_PATH } from "../docs/mcp-tools.ts";
import { searchIndex } from "../docs/search.ts";
import type { RuntimeTrace } from "./api.ts";
import type { DocsRoute } from "./docs-route.ts";
import { logMcpRequest, readMcpPost, toolNameOf } from "./mcp-gate.ts";
import { acceptOf, loggable, type Visit } from "./visit.ts";

const SMALL_CORPUS = 20;

export type Route = (visit: Visit) => Promise<Response>;

export function docsMcpRoute(corpus: Corpus, route: DocsRoute): Route {
  // A large index starts to fill at once, ahead of the first search. A small one takes no time that an agent would notice.
  const index = once(() => searchIndex(corpus.pages));
  if (corpus.pages.length > SMALL_CORPUS) index();
  const tools = docsTools(corpus, (query, limit) => index()(query, limit));
  const instructions = `The ${corpus.title} documentation. Find pages with list_docs or search_docs, and read them with get_doc.`;
  return (visit) => {
    const rehosted = tools.map(
      (each): Tool<DocsTrace & { bytes: number }> => ({
        ...each,
        run(args) {
          const result = each.run(args);
          const text = route.rehost(result.text, route.originOf(visit));
          return { ...result, text, trace: { ...result.trace, bytes: Buffer.byteLength(text) } };
        },
      }),
    );
    return serve({ name: "docs", instructions, tools: rehosted }, visit, (tool, trace) =>
      logDocsCall(visit, route.mode, tool, trace ?? { path: MCP_PATH, status: 400, pages: [], bytes: 0 }),
    );
  };
}

export function logDocsCall(
  visit: Visit,
  mode: string,
  tool: string,
  trace: DocsTrace & { bytes: number },
): void {
  const { status, pages, hits, bytes, unresolved } = trace;
  const { client, verb, log } = visit;
  const path = loggable(trace.path);
  if (unresolved) log({ evt: "unresolved_link", verb, path, status }, { client });
  else
    log(
      { evt: "docs_request", mode, path, accept: acceptOf(visit), format: "mcp", status },
      { client, bytes, pages, tool, hits },
    );
}

export function runtimeMcpRoute(title: string, tools: readonly Tool<RuntimeTrace>[]): Route {
  const instructions = `Tools that act on ${title} for the user. Each result, and each error, says what to do next.`;
  return (visit) =>
    serve({ name: "runtime", instructions, tools }, visit, (tool, trace) =>
      visit.log(
        { evt: "runtime_call", tool, status: trace?.status ?? 400 },
        { goal: trace?.goal, client: visit.client },
      ),
    );
}

/** A call has no trace when the SDK refused it for an unknown tool or bad arguments. */
async function serve<Trace>(
  service: McpService<Trace>,
  visit: Visit,
  logCall: (tool: string, trace: Trace | undefined) => void,
): Promise<Response> {
  const post = await readMcpPost(visit);
  if (post instanceof Response) return post;
  const { answerMcp } = await import("../../system/http/mcp-endpoint.ts");
  const { response, traces } = await answerMcp(service, visit.request, post.body);
  if (post.messages.length === 0) logMcpRequest(visit, response.status);
  for (const message of post.messages) {
    if (message.method === "tools/call" && response.status === 200)
      logCall(toolNameOf(message), traces.get(message.id));
    else logMcpRequest(visit, response.status, message.method);
  }
  return response;
}
