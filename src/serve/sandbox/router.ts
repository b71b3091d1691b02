import { MCP_PATH } from "../docs/mcp-tools.ts";
import { type Answer, docsSurfaces } from "../docs/surfaces.ts";
import type { Api } from "./api.ts";
import { type DocsRoute, respondWithDocs } from "./docs-route.ts";
import { type KnownHosts, refuseForeign } from "./mcp-gate.ts";
import { docsMcpRoute, type Route, runtimeMcpRoute } from "./mcp-routes.ts";
import { proxiedMcpRoute } from "./proxy/mcp-proxy.ts";
import type { Scenario } from "./scenario.ts";
import { isReading, type Visit } from "./visit.ts";

export const RUNTIME_MCP_PATH = "/runtime-mcp";

export interface RouterParts {
  scenario: Scenario;
  docs: DocsRoute;
  api: Api | undefined;
  runtimeMcp: boolean;
  knownHosts: KnownHosts;
}

/** Every path ends in exactly one part, and that part logs the request before it is answered. */
export async function sandboxRouter({
  scenario,
  docs,
  api,
  runtimeMcp,
  knownHosts,
}: RouterParts): Promise<Route> {
  const { corpus, docsMcp } = scenario;
  const surfaces = docsSurfaces(corpus, docs.on);
  const endpoints = new Map<string, Route>();
  const addEndpoint = (path: string, route: Route): unknown =>
    endpoints.set(path, route).set(`${path}/`, route);
  if (docs.on.has("mcp"))
    addEndpoint(MCP_PATH, docsMcp ? proxiedMcpRoute(docsMcp, corpus, docs) : docsMcpRoute(corpus, docs));
  if (runtimeMcp && api?.runtimeTools)
    addEndpoint(RUNTIME_MCP_PATH, runtimeMcpRoute(corpus.title, await api.runtimeTools()));

  const lookUp = ({ path, request }: Visit): Answer => surfaces(path, request.headers.get("accept") || "*/*");
  const send = (visit: Visit, answer: Response | Answer): Response | Promise<Response> =>
    answer instanceof Response ? answer : respondWithDocs(docs, visit, answer);

  return async (visit) => {
    if (api?.claims(visit)) return send(visit, (await api.answer(visit)) ?? lookUp(visit));
    const endpoint = endpoints.get(visit.path);
    const wantsPage =
      endpoint && visit.verb === "GET" && !visit.request.headers.get("accept")?.includes("event-stream");
    // A site may have a page of its own at /mcp.
    if (endpoint && !(wantsPage && lookUp(visit).kind !== "missing"))
      return refuseForeign(visit, knownHosts) ?? endpoint(visit);
    const answer = lookUp(visit);
    const reading = isReading(visit.verb);
    const unanswered = answer.kind === "missing" ? answer.cause !== "unresolved" : !reading;
    return send(visit, (unanswered ? await api?.answer(visit) : undefined) ?? answer);
  };
}
