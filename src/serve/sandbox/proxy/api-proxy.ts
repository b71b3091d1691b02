import type { ApiDetails } from "../../../record/formats/events.ts";
import type { Surface } from "../../../record/formats/mode.ts";
import { type JsonObject, parseJson } from "../../../system/json.ts";
import { decodeText } from "../../../system/text/decode.ts";
import { isWithin } from "../../docs/paths.ts";
import type { DocsAnswer } from "../../docs/surfaces.ts";
import type { Api, ApiContext } from "../api.ts";
import { describeUnknown, readsAsDocs } from "../path-reading.ts";
import { callShapes, type Reply } from "../shape/call-shape.ts";
import { MOST_READ, peekBody } from "../shape/sent-body.ts";
import { isReading, type Visit } from "../visit.ts";
import { upstreamAddresses } from "./addresses.ts";
import { type OpenedBody, openBody, streamOf } from "./answer-body.ts";
import { forward } from "./forward.ts";
import { type Inspection, inspect, STREAMING, uncompressed } from "./leak-guard.ts";
import { type ApiLayout, belowBase, isListed, layoutAt, ownerOf, spelledPath } from "./ownership.ts";
import { outageFinder } from "./upstream-health.ts";

/** Nothing shows whether a call or the network ended a connection, so it is never held against the caller. */
const UNANSWERED: ApiDetails = { fault: "upstream_down" };

export interface ProxyPlan extends ApiLayout {
  /** The test server. A path in it stands for the base path. */
  upstream: string;
  stripBasePath: boolean;
  /** The OpenAPI file. */
  spec?: JsonObject;
  /** Whether the docs have anything at a path. */
  isDocs(path: string): boolean;
}

/** Passes API traffic to the user's server and logs it by operation. Of bodies, queries and headers only the names are logged. */
export function apiProxy(plan: ProxyPlan, context: ApiContext): Omit<Api, typeof Symbol.asyncDispose> {
  const { mount, described } = plan;
  const addresses = upstreamAddresses(plan, plan.upstream, plan.stripBasePath);
  const outageBehind = outageFinder(addresses.root);
  const shapeOf = callShapes(plan.spec);
  const operationAt = (verb: string, path: string): string | undefined => {
    const layout = layoutAt(plan, path);
    const rest = belowBase(layout, path);
    return rest === undefined ? undefined : layout.index.match(verb, rest);
  };

  /** The upstream's own OpenAPI file is a fetch where that surface is on. Any other docs of its own are not served. */
  async function asDocs(docs: Surface, { text, cancel }: Inspection, headers: Headers): Promise<DocsAnswer> {
    await cancel();
    if (docs !== "openapi" || !context.on.has("openapi"))
      return { kind: "missing", format: docs, cause: "absent" };
    const given = headers.get("content-type");
    const type = given === null || /gzip/i.test(given) ? "text/plain" : given;
    return { kind: "document", format: docs, type, body: text, pages: [] };
  }

  async function answer(visit: Visit): Promise<Response | DocsAnswer | undefined> {
    const { verb, request, client, log } = visit;
    const path = visit.path.slice(mount.length) || "/";
    const owner = isWithin(visit.path, mount) ? ownerOf(plan, visit, path) : "docs";
    if (owner === "docs") return undefined;
    const operation = operationAt(verb, path);
    const method = operation ?? describeUnknown(verb, path);
    const body = await peekBody(request).catch(() => undefined);
    const call = { visit, path: spelledPath(plan, verb, path), body: body ?? { text: "", isWhole: false } };
    const record = (status: number, details: ApiDetails = {}, reply?: Reply): void => {
      log({ evt: "api_request", method, status }, { client, ...details, shape: shapeOf(call, reply) });
      if (details.fault) log({ evt: "environment_fault", reason: details.fault, source: "api" }, { method });
    };
    const refuse = (status: number, type: string, message: string, details?: ApiDetails): Response => {
      record(status, details);
      return Response.json({ type, message }, { status });
    };
    if (!body) return refuse(499, "closed", "The client went away.");
    if (request.headers.get("upgrade")?.toLowerCase() === "websocket") {
      return refuse(501, "unsupported", "This sandbox does not pass WebSockets on.", {
        fault: "unsupported",
      });
    }
    // The test server would accept a path with no base path, and production would not.
    if (plan.stripBasePath && belowBase(layoutAt(plan, path), path) === undefined && !isListed(plan, path)) {
      return owner === "unclear" || readsAsDocs(path)
        ? undefined
        : refuse(404, "not_found", "There is no such path.");
    }

    const reading = isReading(verb);
    const url = addresses.urlFor(path) + visit.query;
    if (reading && owner !== "declared") request.headers.delete("range");
    // Whether a HEAD is for docs shows only in the body of the GET, unless the API has a HEAD of its own there.
    const asGet = reading && operation === operationAt("GET", path);
    const keepHost = addresses.keepsHost(request.headers.get("host") ?? "");
    const received = await forward(visit, url, {
      verb: asGet ? "GET" : verb,
      body: body.replay,
      readable: reading,
      keepHost,
    });
    if (!received && request.signal.aborted) return refuse(499, "closed", "The client went away.");

    // Where the API's paths are known, one that is not among them is its own only if the upstream really serves it.
    const unserved = described ? [undefined, 401, 403, 404, 405] : [404];
    if (owner === "unclear" && unserved.includes(received?.status)) {
      await received?.body?.cancel();
      return described ? undefined : { kind: "missing", format: "html", cause: "unclear" };
    }
    const seen: Inspection | undefined =
      received &&
      (await (reading
        ? inspect(received, owner, path)
        : openBody(received.body, 0).then((opened) => ({ ...opened, text: "" }))
      ).catch(() => undefined));
    if (!received || !seen) {
      if (request.signal.aborted) return refuse(499, "closed", "The client went away.");
      return refuse(502, "upstream_down", "The API behind this sandbox gave no whole answer.", UNANSWERED);
    }
    if (seen.docs) return asDocs(seen.docs, seen, received.headers);

    const { status, statusText, headers } = received;
    const fault = await outageBehind(visit, url, status);
    const details = {
      fault,
      unclear: (owner === "unclear" && status >= 400 && !fault) || undefined,
      namesUpstream: seen.text.includes(addresses.upstreamHost) || undefined,
    };
    const head = { status, statusText, headers: addresses.relocated(headers, url, context.originOf(visit)) };
    const { opening, rest } = seen;
    const isLogged = !rest || context.logsAtOnce || STREAMING.test(headers.get("content-type") ?? "");
    const passed = passedBody(received, seen);
    if (isLogged) record(status, details, passed.reply());
    if (!rest) return new Response(received.body && opening, head);
    const onEnd = (brokeOff: boolean): void => {
      const broke = brokeOff && !request.signal.aborted;
      if (!isLogged) record(broke ? 502 : status, broke ? UNANSWERED : details, passed.reply());
      else if (broke) log({ evt: "environment_fault", reason: "upstream_down", source: "api" }, { method });
    };
    return new Response(streamOf({ ...seen, rest: () => rest().then(passed.add) }, onEnd), head);
  }

  return {
    claims: ({ verb, path }) =>
      isWithin(path, mount) &&
      operationAt(verb, path.slice(mount.length)) !== undefined &&
      !readsAsDocs(path) &&
      !plan.isDocs(path),
    answer,
    shapeOfStray(visit, body) {
      const path = isWithin(visit.path, mount) ? visit.path.slice(mount.length) || "/" : visit.path;
      return shapeOf({ visit, path: spelledPath(plan, visit.verb, path), body });
    },
  };
}

type Read = Awaited<ReturnType<Required<OpenedBody>["rest"]>>;

/** Copies a small answer as it passes, so that nothing is held back to be read. There is a reply once all of it has passed. */
function passedBody(
  { status, headers }: Response,
  opened: OpenedBody,
): { add(read: Read): Read; reply(): Reply | undefined } {
  const chunks: Uint8Array[] = [opened.opening];
  let size = opened.opening.length;
  let isWhole = !opened.rest;
  return {
    add(read) {
      isWhole = read.done;
      size += read.done ? 0 : read.value.length;
      if (!read.done && size <= MOST_READ) chunks.push(read.value);
      return read;
    },
    reply() {
      if (!isWhole || size > MOST_READ) return undefined;
      const text = decodeText(
        uncompressed(Buffer.concat(chunks), headers.get("content-encoding"), MOST_READ),
      );
      return { status, body: parseJson(text) ?? text };
    },
  };
}
