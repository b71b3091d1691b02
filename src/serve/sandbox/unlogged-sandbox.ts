import type { Log } from "../../record/formats/events.ts";
import type { Mode } from "../../record/formats/mode.ts";
import { codeOf, environmentError } from "../../system/error.ts";
import { type Handler, type Listener, listen } from "../../system/http/listen.ts";
import type { Api } from "./api.ts";
import { sandboxRouter } from "./router.ts";
import type { Scenario } from "./scenario.ts";
import { offeredSurfaces } from "./trial-plan.ts";
import { originOf, visitOf } from "./visit.ts";

/** Answers as the sandbox would, and gives that request's events to `log`. */
export type AnswerRequest = (request: Request, log: Log) => Response | Promise<Response>;

export interface UnloggedSandbox extends Listener {
  route(scenario: Scenario, mode: Mode, api: Api | undefined): Promise<AnswerRequest>;
  /** Requests wait until this is called. */
  serve(handler: Handler): void;
}

/** The sandbox's port, taken for an app that is being judged. It belongs to no trial. */
export function unloggedSandbox(port: number, listening: typeof listen = listen): UnloggedSandbox {
  const ready = Promise.withResolvers<Handler>();
  const server = bind(listening, port, async (request) => (await ready.promise)(request));
  return {
    ...server,
    serve: ready.resolve,
    async route(scenario, mode, api) {
      const route = await sandboxRouter({
        scenario,
        docs: {
          mode: mode.name,
          on: offeredSurfaces({ scenario, mode, runtimeMcp: false }),
          rendered: scenario.corpus.rendered,
          rehost: scenario.rehost,
          originOf: (visit) => originOf(visit, server.url),
        },
        api,
        runtimeMcp: false,
        knownHosts: () => ["127.0.0.1"],
      });
      const probeToken = crypto.randomUUID();
      return (request, log) => route(visitOf(request, log, probeToken));
    },
  };
}

function bind(listening: typeof listen, port: number, handler: Handler): Listener {
  try {
    return listening("127.0.0.1", port, handler);
  } catch (error) {
    if (codeOf(error) !== "port_busy") throw error;
    throw environmentError(
      "port_busy",
      `Port ${port}, where the app expects the sandbox, is busy.`,
      "Stop `pdesk serve` first, or whatever else is using it.",
    );
  }
}
