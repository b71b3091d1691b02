import { version } from "../../../package.json";
import { recordCoverageSoon } from "../../record/coverage-file.ts";
import type { Access, Log } from "../../record/formats/events.ts";
import { defaultLogName, type Surface } from "../../record/formats/mode.ts";
import type { Manifest } from "../../record/manifest.ts";
import { reserveTrial } from "../../record/trial.ts";
import { trialFolderOf } from "../../record/trial-paths.ts";
import { isDiskFault, type PdeskError, reasonOf, usageError, writeError } from "../../system/error.ts";
import { isLoopbackHost } from "../../system/http/hosts.ts";
import { warn } from "../../system/log.ts";
import type { Send } from "../../system/process/network/streams.ts";
import { coverageOf } from "../docs/coverage.ts";
import { MCP_PATH } from "../docs/mcp-tools.ts";
import { createProof } from "../tunnel/proof.ts";
import type { Backend } from "./api.ts";
import { keepDocs } from "./docs-keeper.ts";
import type { DocsRoute } from "./docs-route.ts";
import type { DocsTunnel } from "./docs-tunnel.ts";
import { loggedHandler, RUNTIME_MCP_PATH, sandboxRouter } from "./router.ts";
import { takeSandboxPort } from "./sandbox-port.ts";
import {
  armOf,
  baseUrlVariable,
  type Condition,
  checkResumable,
  newManifest,
  offeredSurfaces,
  promptFor,
} from "./trial-plan.ts";
import { originOf, type Visit } from "./visit.ts";

export const DEFAULT_PORT = 8787;

export interface SandboxOptions extends Condition {
  log?: string;
  host?: string;
  port?: number;
  fresh?: boolean;
  resume?: boolean;
  tunnel?: boolean;
  /** Gives the docs a public address, and leaves all else where it is. */
  docsTunnel?: boolean;
  /** With this the port answers https too. Its certificate's authority is added here, for the agent to trust. */
  trusted?: string[];
  allowedHosts?: readonly string[];
  /** Where the agent is confined, the way in for webhooks. */
  send?: Send;
  /** One that outlives this start. Otherwise the sandbox opens its own. */
  backend?: Backend;
  signal: AbortSignal;
  now(): number;
}

export interface Sandbox extends AsyncDisposable {
  url: string;
  logPath: string;
  prompt: string;
  /** What the prompt says is in the agent's environment. */
  variables: Record<string, string>;
  manifest: Manifest;
  offered: Surface[];
  access: Access;
  /** The user's own API, where the sandbox stands before one. */
  upstreamUrl?: string;
  /** With `docsTunnel`, unless the arm has no page to read. */
  publicDocs?: Pick<DocsTunnel, "url" | "port">;
  docsMcpUrl?: string;
  runtimeMcpUrl?: string;
  resumed: boolean;
  /** Whether the build had ended before this start, so that nothing more is counted. */
  late: boolean;
  movedTo?: string;
  /** Settles if the sandbox cannot go on: its tunnel died, or its log cannot be written. */
  died: Promise<PdeskError>;
  endBuild(by: string): void;
}

/** Stands up one configuration of a scenario as a trial, new or resumed. */
export async function startSandbox(options: SandboxOptions): Promise<Sandbox> {
  const { scenario, task, mode, runtimeMcp, host = "127.0.0.1", allowedHosts = [], signal, now } = options;
  const on = offeredSurfaces(options);
  const logName =
    options.log ?? (task.id === undefined ? "" : `${task.id}-`) + defaultLogName(armOf(options));
  const tunnels = options.tunnel ? await import("../tunnel/tunnel.ts") : undefined;
  tunnels?.findCloudflared();
  await using parts = new AsyncDisposableStack();

  const { previous, begin } = parts.use(reserveTrial(logName, options.fresh === true));
  if (previous) checkResumable(previous, options, logName, options.resume === true);
  else if (options.resume)
    throw usageError("no_trial", `There is no trial ${logName} to resume.`, "Leave out --resume.");

  // The port is taken before anything is recorded, so a busy one changes nothing. Early requests wait.
  const proof = createProof();
  const starting = Promise.withResolvers<(request: Request) => Promise<Response>>();
  let handle = (request: Request): Promise<Response> => starting.promise.then((ready) => ready(request));
  const port = options.port ?? previous?.manifest.port ?? DEFAULT_PORT;
  const server = parts.use(
    await takeSandboxPort(
      { host, port, forApi: scenario.openBackend !== undefined, trusted: options.trusted },
      (request) => proof.answer(request) ?? handle(request),
    ),
  );
  const manifest = {
    ...(previous?.manifest ?? newManifest(options, now(), trialFolderOf(logName))),
    port: server.port,
    localUrl: server.url,
    ...(options.trusted && { https: true }),
  };
  const trial = begin(manifest, now);

  const death = Promise.withResolvers<PdeskError>();
  trial.failed.then(death.resolve);
  const { log } = trial;
  const access: Access = options.tunnel ? "tunnel" : isLoopbackHost(host) ? "local" : "network";
  let url = server.url;
  const seenFrom = (visit: Visit): string => originOf(visit, url);
  const boundary = { exposed: access !== "local", allowedHosts, send: options.send };
  const onDown = (): void =>
    log({ evt: "environment_fault", reason: "upstream_down", source: "api_command" }, {});
  const backend =
    options.backend ?? parts.use(await scenario.openBackend?.({ folder: trial.folder, signal, onDown }));
  const api = await scenario.startApi?.({
    folder: trial.folder,
    upstream: backend?.url,
    seed: manifest.seed,
    on,
    boundary,
    log,
    now,
    signal,
    originOf: seenFrom,
  });
  if (api) parts.use(api);
  const docsRoute: DocsRoute = {
    mode: mode.name,
    on,
    rendered: scenario.corpus.rendered,
    rehost: scenario.rehost,
    originOf: seenFrom,
  };
  const route = await sandboxRouter({
    scenario,
    docs: docsRoute,
    api,
    runtimeMcp,
    knownHosts: () => (isLoopbackHost(host) ? [new URL(url).hostname] : "any"),
  });

  if (tunnels) {
    const tunnel = parts.use(await tunnels.openTunnel({ port: server.port, host, proof, signal }));
    tunnel.died.then(death.resolve);
    url = tunnel.url;
  }
  const publicDocs =
    options.docsTunnel && on.values().some((surface) => surface !== "mcp")
      ? parts.use(await (await import("./docs-tunnel.ts")).openDocsTunnel(scenario, docsRoute, url, signal))
      : undefined;
  publicDocs?.died.then(death.resolve);
  const docsDigest = scenario.corpus.digest;
  const resumed = previous !== undefined;
  log(
    { evt: "start", format: 1, mode: mode.name, arm: manifest.arm },
    {
      scenario: scenario.name,
      task: task.id,
      url,
      publicDocsUrl: publicDocs?.url,
      access,
      resumed,
      offered: [...on],
      docsDigest,
      runtimeMcp: runtimeMcp || undefined,
      version,
    },
  );
  const cannotRecord = (what: string, error: unknown): void =>
    isDiskFault(error)
      ? death.resolve(writeError(`to ${trial.folder}`, error))
      : warn(`Cannot record ${what}: ${reasonOf(error)}.`);
  const docs = parts.use(
    keepDocs(trial.folder, scenario, (error) => cannotRecord("a copy of the docs", error)),
  );
  const stage: Log = (...entry) => {
    trial.stage(...entry);
    docs.note(...entry);
  };
  handle = loggedHandler(route, { ...trial, stage }, manifest.probeToken);
  starting.resolve(handle);
  publicDocs?.serve((own) => loggedHandler(own, { ...trial, stage }, manifest.probeToken));
  if (docsDigest === manifest.docsDigest) {
    parts.use(
      recordCoverageSoon(
        trial.folder,
        () => coverageOf(scenario, task),
        (error) => cannotRecord("which pages carry what", error),
      ),
    );
  }

  const running = parts.move();
  return {
    url,
    logPath: trial.logPath,
    prompt: promptFor(manifest, url, scenario, Object.keys(backend?.variables ?? {}), publicDocs?.url),
    variables: { ...backend?.variables, ...baseUrlVariable(scenario, url) },
    manifest,
    offered: [...on],
    access,
    upstreamUrl: backend?.url,
    publicDocs,
    docsMcpUrl: on.has("mcp") ? url + MCP_PATH : undefined,
    runtimeMcpUrl: runtimeMcp ? url + RUNTIME_MCP_PATH : undefined,
    resumed,
    late: previous?.ended === true,
    movedTo: trial.movedTo,
    died: death.promise,
    endBuild: (by) => log({ evt: "build_end" }, { by }),
    async [Symbol.asyncDispose]() {
      await using _rest = running;
      await server[Symbol.asyncDispose]();
      if (Bun.peek.status(death.promise) === "pending") log({ evt: "stop" }, {});
    },
  };
}
