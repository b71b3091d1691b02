import type { Log } from "../../record/formats/events.ts";
import type { OpenTrial } from "../../record/trial.ts";
import { reasonOf } from "../../system/error.ts";
import { detail } from "../../system/log.ts";
import type { Route } from "./mcp-routes.ts";
import { identityPathOf, loggable, type Visit, visitOf } from "./visit.ts";

/**
 * No answer leaves before its events are in the log, even when the route fails. What becomes known only as its body
 * is sent is written at once.
 */
export function loggedHandler(
  route: Route,
  trial: OpenTrial,
  probeToken: string,
  onProgress: (text: string) => void,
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
      if (response.status === 500) onProgress(`warning: A request failed inside pdesk: ${reasonOf(error)}.`);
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
