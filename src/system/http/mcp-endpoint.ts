import {
  createMcpHandler,
  isLegacyRequest,
  McpServer,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import type * as v from "valibot";
import { version } from "../../../package.json";
import type { AsyncTool, Tool, ToolResult } from "./mcp-tool.ts";

export interface McpService<Trace> {
  name: string;
  instructions: string;
  tools: readonly (Tool<Trace> | AsyncTool<Trace>)[];
}

export interface McpExchange<Trace> {
  response: Response;
  /** What the tools that ran left for the log, by JSON-RPC id. */
  traces: Map<unknown, Trace>;
}

/** Answers one already parsed POST, statelessly and in plain JSON, for clients of either era of the protocol. */
export async function answerMcp<Trace>(
  service: McpService<Trace>,
  original: Request,
  body: unknown,
): Promise<McpExchange<Trace>> {
  const traces = new Map<unknown, Trace>();
  const build = (): McpServer => {
    const capabilities = { tools: { listChanged: false } };
    const server = new McpServer(
      { name: service.name, version },
      { instructions: service.instructions, capabilities },
    );
    for (const { name, description, input, readOnly, run } of service.tools) {
      const annotations = { readOnlyHint: readOnly, destructiveHint: false, openWorldHint: false };
      const inputSchema = toStandardJsonSchema(input as v.GenericSchema<object>);
      server.registerTool(name, { description, inputSchema, annotations }, async (args, context) => {
        const { text, failed, trace }: ToolResult<Trace> = await run(args);
        traces.set(context.mcpReq.id, trace);
        return { content: [{ type: "text", text }], isError: failed === true };
      });
    }
    return server;
  };

  // Real clients and hand-typed curl commands send looser headers than the SDK allows.
  const headers = new Headers(original.headers);
  headers.set("accept", "application/json, text/event-stream");
  headers.set("content-type", "application/json");
  const request = new Request("http://localhost/", { method: "POST", headers, signal: original.signal });
  if (!(await isLegacyRequest(request, body))) {
    const response = await createMcpHandler(build, { legacy: "reject" }).fetch(request, { parsedBody: body });
    return { response, traces };
  }
  const server = build();
  const transport = new WebStandardStreamableHTTPServerTransport({
    sessionIdGenerator: undefined,
    enableJsonResponse: true,
  });
  await server.connect(transport);
  try {
    return { response: await transport.handleRequest(request, { parsedBody: body }), traces };
  } finally {
    await server.close();
  }
}
