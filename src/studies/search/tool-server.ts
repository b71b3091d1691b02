import { readMcpPost, refuseForeign } from "../../serve/sandbox/mcp-gate.ts";
import { visitOf } from "../../serve/sandbox/visit.ts";
import { type Handler, type Listener, listen } from "../../system/http/listen.ts";
import { answerMcp, type McpService } from "../../system/http/mcp-endpoint.ts";

export interface ToolServer extends Listener {
  mcpUrl: string;
  /** Whether any client has spoken MCP to it. */
  wasReached(): boolean;
}

/** Serves tools over MCP to this machine alone. `rest` answers every other path. */
export function serveTools<Trace>(service: McpService<Trace>, rest?: Handler): ToolServer {
  // It cannot be guessed, so that one agent cannot spend another's calls.
  const path = `/${crypto.randomUUID()}/mcp`;
  let reached = false;
  const listener = listen("127.0.0.1", 0, async (request) => {
    const visit = visitOf(request, () => undefined, "");
    const refusal = refuseForeign(visit, () => []);
    if (refusal) return refusal;
    if (visit.path !== path) return rest?.(request) ?? new Response("Not found", { status: 404 });
    const post = await readMcpPost(visit);
    if (post instanceof Response) return post;
    reached = true;
    return (await answerMcp(service, request, post.body)).response;
  });
  return { ...listener, mcpUrl: listener.url + path, wasReached: () => reached };
}
