import { readMcpPost, refuseForeign } from "../../serve/sandbox/mcp-gate.ts";
import { visitOf } from "../../serve/sandbox/visit.ts";
import { type Handler, type Listener, listen } from "../../system/http/listen.ts";
import { answerMcp, type McpService } from "../../system/http/mcp-endpoint.ts";

export interface ToolServer extends Listener {
  mcpUrl: string;
  /** Whether any client has spoken MCP to it. */
  wasReached(): boolean;
}

export interface ToolServerOptions {
  port?: number;
  /** Where the MCP endpoint is. The default cannot be guessed, so that one agent cannot spend another's calls. */
  path?: string;
  /** Answers every other path. */
  rest?: Handler;
}

/** Serves tools over MCP to this machine alone. */
export function serveTools<Trace>(service: McpService<Trace>, options: ToolServerOptions = {}): ToolServer {
  const { port = 0, path = `/${crypto.randomUUID()}/mcp`, rest } = options;
  let reached = false;
  const listener = listen("127.0.0.1", port, async (request) => {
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
