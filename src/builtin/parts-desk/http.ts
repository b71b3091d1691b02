import { describeUnknown, readsAsDocs, withoutValues } from "../../serve/sandbox/path-reading.ts";
import type { Reply, ShapeOf } from "../../serve/sandbox/shape/call-shape.ts";
import type { SentBody } from "../../serve/sandbox/shape/sent-body.ts";
import { type Visit, wasForwarded } from "../../serve/sandbox/visit.ts";
import { MIB, readBody } from "../../system/http/body.ts";
import { parseJson } from "../../system/json.ts";
import { decodeText } from "../../system/text/decode.ts";
import { API_VERSION, INTEGRATION_HEADER } from "./credentials.ts";
import { invoke } from "./invoke.ts";
import { type Method, pathOf, Refusal, type SeenCall, STATUS_OF, type World } from "./method.ts";
import { METHODS } from "./methods/table.ts";
import { type Caller, repairer } from "./store.ts";

const BY_PATH = new Map(METHODS.map((method) => [pathOf(method), method]));
const NAMES = new Set(METHODS.map(({ name }) => name));
const OWN_PREFIX = new RegExp(`^/(api/${API_VERSION}|__sandbox|__webhooks)/.`);
const VERSIONED_NAME = new RegExp(`^/api/${API_VERSION}/([\\w.-]{1,80})$`);
const NOBODY = repairer("");

/** A GET of `/api/docs` is a guess at the docs, but a known method under a wrong version is a call. */
export function isApiRequest({ verb, path }: Visit): boolean {
  if (BY_PATH.has(path)) return true;
  if (readsAsDocs(path)) return false;
  if (OWN_PREFIX.test(path) || NAMES.has(path.slice(path.lastIndexOf("/") + 1))) return true;
  return verb !== "GET" && verb !== "HEAD" && path.startsWith("/api/");
}

export async function answerApi(visit: Visit, world: World, shapeOf: ShapeOf): Promise<Response> {
  const { request, verb, path, client, probe, log } = visit;
  const method = BY_PATH.get(path);
  const name = method?.name ?? VERSIONED_NAME.exec(path)?.[1] ?? describeUnknown(verb, path);
  const bytes = await readBody(request, MIB);
  const text = decodeText(bytes);
  const sent: SentBody = { text, isWhole: bytes !== undefined, json: parseJson(text) };
  let caller = NOBODY;
  let body: unknown;
  const record = (reply: Reply, error?: string): void => {
    const shape = shapeOf({ visit, path: method ? path : withoutValues(path), body: sent }, reply);
    log(
      { evt: "api_request", method: name, status: reply.status },
      { client, integration: caller.integration || undefined, error, shape },
    );
  };
  const tell = (result: Pick<SeenCall, "status" | "output" | "refusal">): void =>
    world.witness?.({
      at: world.now(),
      method: name,
      integration: caller.integration,
      input: body,
      ...result,
    });
  try {
    if (!method)
      throw new Refusal(
        "not_found",
        `There is no such method. Methods are at POST /api/${API_VERSION}/<method>.`,
      );
    if (verb !== "POST") throw new Refusal("method_not_allowed", "Every method is called with POST.");
    if (!bytes) throw new Refusal("payload_too_large", "The body is over 1 MiB.");
    if (method.scope !== "none") caller = authenticate(request.headers, world);
    checkScope(method, caller);
    body = text.trim() === "" ? {} : sent.json;
    if (body === undefined) throw new Refusal("bad_request", "The body is not valid JSON.", "body");

    const result = invoke(method, body, world, {
      caller,
      remote: method.writes === true && wasForwarded(visit),
      probe,
    });
    record({ status: 200, body: result });
    tell({ status: 200, output: result });
    return Response.json(result);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const { type, message, field } = error;
    const status = STATUS_OF[type];
    const answer = method?.bareErrors ? `${type}: ${message}` : { type, message, field };
    record({ status, body: answer }, type);
    tell({ status, refusal: error });
    const headers: Record<string, string> = status === 405 ? { allow: "POST" } : {};
    return Response.json(answer, { status, headers });
  }
}

function authenticate(headers: Headers, { store }: World): Caller {
  const key = /^Bearer +(\S+)$/i.exec(headers.get("authorization") ?? "")?.[1];
  const integration = headers.get(INTEGRATION_HEADER);
  if (key === undefined || !integration) {
    throw new Refusal(
      "unauthorized",
      `Both Authorization: Bearer <api_key> and ${INTEGRATION_HEADER} are required.`,
    );
  }
  const caller = store.callerOf(key);
  if (caller?.integration !== integration)
    throw new Refusal("unauthorized", "The key is unknown, or belongs to another integration.");
  return caller;
}

function checkScope({ scope }: Method, caller: Caller): void {
  if ((scope === "repairer" || scope === "supplier") && scope !== caller.scope) {
    throw new Refusal("forbidden", `This method needs a key with the ${scope} scope.`);
  }
}
