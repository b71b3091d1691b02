import type { Log } from "../../record/formats/events.ts";
import type { OpenTrial } from "../../record/trial.ts";
import { reasonOf } from "../../system/error.ts";
import { detail, warn } from "../../system/log.ts";
import { MCP_PATH } from "../docs/mcp-tools.ts";
import { type DocsAnswer, docsSurfaces } from "../docs/surfaces.ts";
import type { Api } from "./api.ts";
import { type DocsRoute, respondWithDocs } from "./docs-route.ts";
import { type KnownHosts, refuseForeign } from "./mcp-gate.ts";
import { docsMcpRoute, type Route, runtimeMcpRoute } from "./mcp-routes.ts";
import { proxiedMcpRoute } from "./proxy/mcp-proxy.ts";
import { readsAsCall } from "./proxy/ownership.ts";
import type { Scenario } from "./scenario.ts";
import { peekBody } from "./shape/sent-body.ts";
import { identityPathOf, isReading, loggable, type Visit, visitOf } from "./visit.ts";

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

  const lookUp = ({ path, request }: Visit): DocsAnswer =>
    surfaces(path, request.headers.get("accept") || "*/*");
  const send = (visit: Visit, answer: Response | DocsAnswer): Response | Promise<Response> =>
    answer instanceof Response ? answer : sendDocs(visit, answer);
  async function sendDocs(visit: Visit, answer: DocsAnswer): Promise<Response> {
    const isStray = api && (answer.kind === "missing" || !isReading(visit.verb)) && readsAsCall(visit);
    const shape = isStray ? api.shapeOfStray(visit, await peekBody(visit.request)) : undefined;
    return respondWithDocs(docs, visit, answer, shape);
  }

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

/**
 * No answer leaves before its events are in the log, even when the route fails. What becomes known only as its body
 * is sent is written at once.
 */
export function loggedHandler(
  route: Route,
  trial: OpenTrial,
  probeToken: string,
): (request: Request) => Promise<Response> {
  const identityPath = identityPathOf(probeToken);
  const logLate: Log = (...entry) => {
    try {
      trial.log(...entry);
    } catch {
      // The trial has ended, or `trial.failed` ends it now.
    }
  };
  return async (request) => {
    let log = trial.stage;
    const visit = visitOf(request, (...entry) => log(...entry), probeToken);
    let response: Response;
    try {
      response = visit.path === identityPath ? identify(visit) : await route(visit);
    } catch (error) {
      response = failure(visit);
      if (response.status === 500) warn(`A request failed inside pdesk: ${reasonOf(error)}.`);
    }
    log = logLate;
    detail(() => `${visit.verb} ${loggable(visit.path)} answered ${response.status}.`);
    await trial.written();
    return response;
  };
}

function identify({ verb, path, log }: Visit): Response {
  log({ evt: "probe_request", verb, path, status: 204 }, {});
  return new Response(null, { status: 204 });
}

/** Unless the client went away, this is pdesk's fault and not the agent's. */
function failure({ verb, path, client, request, log }: Visit): Response {
  const status = request.signal.aborted ? 499 : 500;
  log({ evt: "other_request", verb, path: loggable(path), status }, { client });
  if (status === 500) log({ evt: "environment_fault", reason: "internal_error", source: "sandbox" }, {});
  return Response.json({ type: "internal_error" }, { status });
}
