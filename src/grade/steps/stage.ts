import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { parseMode } from "../../record/formats/mode.ts";
import { TRIAL_FILES } from "../../record/trial-paths.ts";
import type { Backend } from "../../serve/sandbox/api.ts";
import { API_STATE } from "../../serve/sandbox/proxy/upstream-command.ts";
import {
  awaitUpstream,
  OUTAGE_WORDS,
  type Outage,
  outageAt,
} from "../../serve/sandbox/proxy/upstream-health.ts";
import { DEFAULT_PORT } from "../../serve/sandbox/sandbox.ts";
import { unloggedSandbox } from "../../serve/sandbox/unlogged-sandbox.ts";
import { originOf } from "../../serve/sandbox/visit.ts";
import { mayCallBack } from "../../serve/scenario/backend.ts";
import type { LoadedScenario } from "../../serve/scenario/load.ts";
import { environmentError, type PdeskError } from "../../system/error.ts";
import { listenForApi } from "../../system/http/listen-for-api.ts";
import type { Enclosure } from "../../system/process/confinement.ts";
import { scratchFolder } from "../../system/process/scratch-folder.ts";
import type { GradingContext } from "../grader.ts";
import { type SeenCall, witnessed } from "./seen-call.ts";

/** The sandbox as the app knew it, with each API call kept in memory. Nothing goes into the trial. */
export interface Stage extends AsyncDisposable {
  url: string;
  port: number;
  enclosure: Enclosure;
  backend: Pick<Backend, "url" | "apiUrl" | "variables" | "cwd">;
  /** In the order of their answers. */
  calls: readonly SeenCall[];
  /**
   * For a step that did not pass: throws exit 3 if the API has had an outage, which may be why. An error that the
   * app provoked is none. With `ask`, it also asks the API now.
   */
  requireApi(ask?: boolean): Promise<void>;
}

/** `held` is the backend that the app was built against, where that is still open. */
export async function openStage(
  scenario: LoadedScenario,
  held: Backend | undefined,
  {
    trial,
    port,
    enclosure,
    signal,
    onProgress,
  }: Pick<GradingContext, "trial" | "port" | "enclosure" | "signal" | "onProgress">,
): Promise<Stage> {
  await using parts = new AsyncDisposableStack();
  const folder = parts.use(scratchFolder()).path;
  let outage: Outage | undefined;
  const server = parts.use(unloggedSandbox(port ?? trial?.manifest.port ?? DEFAULT_PORT, listenForApi));
  for (const name of [API_STATE, TRIAL_FILES.fingerprints]) {
    if (!held && trial && existsSync(join(trial.folder, name)))
      cpSync(join(trial.folder, name), join(folder, name), { recursive: true, verbatimSymlinks: true });
  }
  const onDown = (): void => {
    outage ??= "upstream_down";
  };
  // The build may have used up a rate limit.
  const lasting = scenario.standingApiUrl ?? (held?.apiUrl && `${held.apiUrl}/`);
  if (lasting) await awaitUpstream(lasting, signal, onProgress);
  const backend = held ?? parts.use(await scenario.openBackend?.({ folder, signal, onProgress, onDown }));
  await enclosure.admit([server.url]);
  if (mayCallBack(scenario.source.config))
    await enclosure.openToCallers([folder, ...(trial ? [trial.folder] : [])]);
  const mode = parseMode(trial?.manifest.mode ?? "full");
  const api = parts.use(
    await scenario.startApi?.({
      ...{ folder, signal, onProgress, upstream: backend?.url, seed: "", now: Date.now },
      on: mode.surfaces,
      boundary: { exposed: false, allowedHosts: [] },
      log: () => undefined,
      logsAtOnce: true,
      originOf: (visit) => originOf(visit, server.url),
    }),
  );
  const answer = await server.route(scenario, mode, api);

  const calls: SeenCall[] = [];
  const ids = new Set(scenario.operations().map(({ id }) => id));
  server.serve((request) =>
    witnessed(
      request,
      answer,
      (call) => calls.push({ ...call, known: ids.size === 0 || ids.has(call.operation) }),
      (fault) => {
        if (fault === "upstream_down" || fault === "rate_limited") outage ??= fault;
      },
    ),
  );
  const owned = parts.move();
  return {
    url: server.url,
    port: server.port,
    enclosure,
    backend: backend ?? {
      url: undefined,
      apiUrl: undefined,
      variables: {},
      cwd: scenario.source.builtIn ? folder : scenario.source.folder,
    },
    calls,
    async requireApi(ask) {
      if (ask && backend?.apiUrl) outage ??= await outageAt(`${backend.apiUrl}/`);
      if (outage) throw apiFault(OUTAGE_WORDS[outage]);
    },
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}

export function apiFault(trouble: string): PdeskError {
  const remedy = "Check that it is up and within its rate limit.";
  return environmentError(
    "upstream_fault",
    `The API ${trouble} during the check, so nothing was judged.`,
    remedy,
  );
}
