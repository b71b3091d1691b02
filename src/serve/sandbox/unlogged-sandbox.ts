import type { Log } from "../../record/formats/events.ts";
import type { Mode } from "../../record/formats/mode.ts";
import { codeOf, environmentError } from "../../system/error.ts";
import type { Handler, Listener } from "../../system/http/listen.ts";
import type { Api } from "./api.ts";
import { sandboxRouter } from "./router.ts";
import { type SandboxPort, takeSandboxPort } from "./sandbox-port.ts";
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

/**
 * The sandbox's port, taken for an app that is being judged. It belongs to no trial. Where the agent found that the
 * port answered https, its app may rely on that, so give `trusted`.
 */
export async function unloggedSandbox(at: Omit<SandboxPort, "host">): Promise<UnloggedSandbox> {
  const ready = Promise.withResolvers<Handler>();
  const server = await bind(at, async (request) => (await ready.promise)(request));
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

async function bind(at: Omit<SandboxPort, "host">, handler: Handler): Promise<Listener> {
  try {
    return await takeSandboxPort({ ...at, host: "127.0.0.1" }, handler);
  } catch (error) {
    if (codeOf(error) !== "port_busy") throw error;
    throw environmentError(
      "port_busy",
      `Port ${at.port}, where the app expects the sandbox, is busy.`,
      "Stop `pdesk serve` first, or whatever else is using it.",
    );
  }
}
