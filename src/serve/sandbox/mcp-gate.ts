import { MIB, readBody } from "../../system/http/body.ts";
import { isLoopbackHost } from "../../system/http/hosts.ts";
import { asObject, asText, type JsonObject, parseJson } from "../../system/json.ts";
import { decodeText } from "../../system/text/decode.ts";
import { loggable, type Visit } from "./visit.ts";

const HANDSHAKES = ["initialize", "server/discover"];

export interface RpcMessage {
  id: unknown;
  method: string | undefined;
  params: JsonObject;
}

export interface McpPost {
  bytes: Uint8Array;
  body: unknown;
  messages: RpcMessage[];
}

/** The hosts besides loopback by which the sandbox is meant to be reached. `any` where it is bound publicly. */
export type KnownHosts = () => readonly string[] | "any";

/** Guards against DNS rebinding: a web page must not reach an MCP server through the visitor's browser. */
export function refuseForeign(visit: Visit, known: KnownHosts): Response | undefined {
  const { headers } = visit.request;
  const host = URL.parse(`http://${headers.get("host")}`)?.hostname ?? "";
  const hosts = known();
  const ours = (name: string): boolean =>
    isLoopbackHost(name) || (hosts === "any" ? name === host : hosts.includes(name));
  const origin = headers.get("origin");
  if (ours(host) && (origin === null || ours(URL.parse(origin)?.hostname ?? ""))) return undefined;
  return refuse(
    visit,
    403,
    -32000,
    "This Host or Origin is not allowed. To serve through a tunnel, use `pdesk serve --tunnel`.",
  );
}

/** The JSON-RPC messages of a POST, or the response that refuses it. */
export async function readMcpPost(visit: Visit): Promise<McpPost | Response> {
  if (visit.verb !== "POST")
    return refuse(visit, 405, -32000, "This is an MCP endpoint. Send JSON-RPC with POST.");
  const bytes = await readBody(visit.request, MIB);
  if (!bytes) return refuse(visit, 413, -32000, "The body is over 1 MiB.");
  const body = parseJson(decodeText(bytes));
  if (body === undefined) return refuse(visit, 400, -32700, "The body is not JSON.");
  const messages = [body]
    .flat()
    .map(asObject)
    .map(({ id, method, params }) => ({ id, method: asText(method), params: asObject(params) }));
  return { bytes, body, messages };
}

/** Logs a request that is not a tool call. */
export function logMcpRequest(visit: Visit, status: number, method?: string): void {
  const evt = HANDSHAKES.includes(method ?? "") ? "mcp_handshake" : "mcp_request";
  visit.log(
    { evt, verb: visit.verb, path: loggable(visit.path), status },
    { client: visit.client, rpc: method?.slice(0, 100) },
  );
}

export function toolNameOf({ params }: RpcMessage): string {
  return String(asText(params.name)).slice(0, 100);
}

export function refuse(visit: Visit, status: number, code: number, message: string): Response {
  logMcpRequest(visit, status);
  const headers = status === 405 ? { allow: "POST" } : undefined;
  return Response.json({ jsonrpc: "2.0", id: null, error: { code, message } }, { status, headers });
}
