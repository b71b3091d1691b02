import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import type { FaultReason, Log } from "../../record/formats/events.ts";
import { parseMode } from "../../record/formats/mode.ts";
import { TRIAL_FILES } from "../../record/trial-paths.ts";
import type { Backend } from "../../serve/sandbox/api.ts";
import { divertToSandbox, type ProductionHosts } from "../../serve/sandbox/production-hosts.ts";
import { API_STATE } from "../../serve/sandbox/proxy/upstream-command.ts";
import {
  awaitUpstream,
  OUTAGE_WORDS,
  type Outage,
  outageAt,
} from "../../serve/sandbox/proxy/upstream-health.ts";
import { DEFAULT_PORT } from "../../serve/sandbox/sandbox.ts";
import { type AnswerRequest, unloggedSandbox } from "../../serve/sandbox/unlogged-sandbox.ts";
import { originOf } from "../../serve/sandbox/visit.ts";
import { mayCallBack } from "../../serve/scenario/backend.ts";
import type { LoadedScenario } from "../../serve/scenario/load.ts";
import { environmentError, type PdeskError } from "../../system/error.ts";
import { parseJson } from "../../system/json.ts";
import type { Enclosure } from "../../system/process/confinement.ts";
import { scratchFolder } from "../../system/process/scratch-folder.ts";
import { decodeText } from "../../system/text/decode.ts";
import type { GradingContext } from "../grader.ts";
import { type Effect, sendTampered, type Tampering } from "./tampering.ts";

/** The sandbox that an app is graded against. It keeps each API call in memory, and writes nothing to the trial. */
export interface GradingSandbox extends AsyncDisposable {
  url: string;
  port: number;
  enclosure: Enclosure;
  production: ProductionHosts;
  backend: Pick<Backend, "url" | "apiUrl" | "variables" | "cwd">;
  /** In the order of their answers. */
  calls: readonly SeenCall[];
  tampering: Tampering;
  /**
   * For a step that did not pass: throws exit 3 if the API has had an outage, which may be why. An error that the
   * app provoked is none. With `ask`, it also asks the API now.
   */
  requireApi(ask?: boolean): Promise<void>;
}

/** An API call that the app made while it was being judged. Scripts are handed these, so keys may only be added. */
export interface SeenCall {
  /** Its operationId, or its verb and path where OpenAPI has none. */
  operation: string;
  /** Whether the OpenAPI file describes it. True where there is no such file. */
  known: boolean;
  verb: string;
  path: string;
  /** With its `?`, or empty. */
  query: string;
  headers: Record<string, string>;
  body: string;
  status: number;
  /** The answer, where it is JSON. */
  answer: unknown;
}

/** `held` is the backend that the app was built against, where that is still open. */
export async function openGradingSandbox(
  scenario: LoadedScenario,
  held: Backend | undefined,
  {
    task,
    trial,
    port,
    enclosure,
    signal,
  }: Pick<GradingContext, "task" | "trial" | "port" | "enclosure" | "signal">,
): Promise<GradingSandbox> {
  await using parts = new AsyncDisposableStack();
  const folder = parts.use(scratchFolder()).path;
  let outage: Outage | undefined;
  const server = parts.use(
    await unloggedSandbox({
      port: port ?? trial?.manifest.port ?? DEFAULT_PORT,
      forApi: true,
      trusted: trial?.manifest.https ? enclosure.trusted : undefined,
    }),
  );
  for (const name of [API_STATE, TRIAL_FILES.fingerprints]) {
    if (!held && trial && existsSync(join(trial.folder, name)))
      cpSync(join(trial.folder, name), join(folder, name), { recursive: true, verbatimSymlinks: true });
  }
  const onDown = (): void => {
    outage ??= "upstream_down";
  };
  // The build may have used up a rate limit.
  const lasting = scenario.standingApiUrl ?? (held?.apiUrl && `${held.apiUrl}/`);
  if (lasting) await awaitUpstream(lasting, signal);
  const backend = held ?? parts.use(await scenario.openBackend?.({ folder, signal, onDown }));
  await enclosure.admit([server.url]);
  // The docs' hosts stay closed: an app that sends its calls there would not work in production.
  const production = parts.use(await divertToSandbox(enclosure, scenario.productionHosts.api, server.port));
  if (mayCallBack(scenario.source.config))
    await enclosure.openToCallers([folder, ...(trial ? [trial.folder] : [])]);
  const mode = parseMode(trial?.manifest.mode ?? "full");
  const api = parts.use(
    await scenario.startApi?.({
      ...{ folder, signal, upstream: backend?.url, seed: "", now: Date.now },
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
  const effects = new WeakMap<SeenCall, Partial<Effect>>();
  const tampering: Tampering = {
    troubles: [],
    underWay: [],
    watchesRecords: false,
    effectOf: (call) => ({ status: call.status, answer: call.answer, changes: [], ...effects.get(call) }),
  };
  server.serve((request) => {
    const answered = answerAndRecord(
      request,
      answer,
      tampering,
      (made, effect) => {
        const call = { ...made, known: ids.size === 0 || ids.has(made.operation) };
        effects.set(call, effect);
        calls.push(call);
      },
      (fault) => {
        if (fault === "upstream_down" || fault === "rate_limited") outage ??= fault;
      },
    );
    if (tampering.troubles.some(({ delayMs }) => delayMs > 0)) tampering.underWay.push(answered);
    return answered;
  });
  const owned = parts.move();
  return {
    url: server.url,
    port: server.port,
    enclosure,
    production,
    backend: {
      url: backend?.url,
      apiUrl: backend?.apiUrl,
      variables: backend?.variables ?? {},
      // A task's commands run beside the file that they are written in.
      cwd: scenario.source.builtIn ? (backend?.cwd ?? folder) : task.source.folder,
    },
    calls,
    tampering,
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

/** Answers a request, and hands it to `record` if it was an API call. `onFault` hears of an outage that it met. */
async function answerAndRecord(
  request: Request,
  answer: AnswerRequest,
  tampering: Tampering,
  record: (call: Omit<SeenCall, "known">, effect: Partial<Effect>) => void,
  onFault: (fault: FaultReason) => void,
): Promise<Response> {
  const { url, method: verb, signal } = request;
  const headers = Object.fromEntries(request.headers);
  const sent = await request.bytes();
  request.headers.delete("accept-encoding");
  let operation: string | undefined;
  const log: Log = (...[head]) => {
    if (head.evt === "api_request") operation = head.method;
    if (head.evt === "environment_fault") onFault(head.reason);
  };
  const again = new Request(url, {
    method: verb,
    headers: request.headers,
    body: sent.length > 0 ? sent : undefined,
    signal,
  });
  const { pathname: path, search: query } = new URL(url);
  const body = decodeText(sent);
  const read = async (): Promise<Response> => {
    const kept = [...request.headers].filter(
      ([name]) => !/^(content-|if-|transfer-|idempotency-)/.test(name),
    );
    return answer(new Request(url, { headers: kept, signal }), () => undefined);
  };
  const passage = await sendTampered(
    tampering,
    { verb, path, query, body },
    async () => answer(again, log),
    read,
  );
  const { response, effect } = passage;
  operation ??= passage.operation;
  // A browser's preflight is not the app's doing, and nor is the end of a call that a reload cut off.
  if (!operation || verb === "OPTIONS" || response.status === 499) return response;
  const isJson = /^application\/(.+\+)?json\b/i.test(response.headers.get("content-type") ?? "");
  const received = isJson && verb !== "HEAD" ? await response.bytes().catch(() => null) : undefined;
  const status = received === null ? 502 : response.status;
  const json = parseJson(decodeText(received ?? undefined));
  record({ operation, verb, path, query, headers, body, status, answer: json }, effect);
  if (received === null) return new Response(null, { status });
  return received?.length
    ? new Response(received, response)
    : new Response(received ? null : response.body, response);
}
