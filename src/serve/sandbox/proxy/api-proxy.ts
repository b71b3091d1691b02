import type { ApiDetails } from "../../../record/formats/events.ts";
import type { Surface } from "../../../record/formats/mode.ts";
import { isWithin } from "../../docs/paths.ts";
import type { DocsAnswer } from "../../docs/surfaces.ts";
import type { Api, ApiContext } from "../api.ts";
import { describeUnknown, readsAsDocs } from "../path-reading.ts";
import { isReading, type Visit } from "../visit.ts";
import { upstreamAddresses } from "./addresses.ts";
import { openBody, streamOf } from "./answer-body.ts";
import { forward } from "./forward.ts";
import { type Inspection, inspect, STREAMING } from "./leak-guard.ts";
import { type ApiLayout, belowBase, isListed, ownerOf } from "./ownership.ts";
import { outageFinder } from "./upstream-health.ts";

/** Nothing shows whether a call or the network ended a connection, so it is never held against the caller. */
const UNANSWERED: ApiDetails = { fault: "upstream_down" };

export interface ProxyPlan extends ApiLayout {
  /** The test server. A path in it stands for the base path. */
  upstream: string;
  stripBasePath: boolean;
  /** Whether the docs have anything at a path. */
  isDocs(path: string): boolean;
}

/** Passes API traffic to the user's server and logs it by operation. Bodies, queries and headers are never logged. */
export function apiProxy(plan: ProxyPlan, context: ApiContext): Omit<Api, typeof Symbol.asyncDispose> {
  const { mount, described } = plan;
  const addresses = upstreamAddresses(plan, plan.upstream, plan.stripBasePath);
  const outageBehind = outageFinder(addresses.root);
  const operationAt = (verb: string, path: string): string | undefined => {
    const rest = belowBase(plan, path);
    return rest === undefined ? undefined : plan.index.match(verb, rest);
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
    const record = (status: number, details: ApiDetails = {}): void => {
      log({ evt: "api_request", method, status }, { client, ...details });
      if (details.fault) log({ evt: "environment_fault", reason: details.fault, source: "api" }, { method });
    };
    const refuse = (status: number, type: string, message: string, details?: ApiDetails): Response => {
      record(status, details);
      return Response.json({ type, message }, { status });
    };
    if (request.headers.get("upgrade")?.toLowerCase() === "websocket") {
      return refuse(501, "unsupported", "This sandbox does not pass WebSockets on.", {
        fault: "unsupported",
      });
    }
    // The test server would accept a path with no base path, and production would not.
    if (plan.stripBasePath && belowBase(plan, path) === undefined && !isListed(plan, path)) {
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
    const received = await forward(visit, url, { verb: asGet ? "GET" : verb, readable: reading, keepHost });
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
    if (isLogged) record(status, details);
    if (!rest) return new Response(received.body && opening, head);
    const onEnd = (brokeOff: boolean): void => {
      const broke = brokeOff && !request.signal.aborted;
      if (!isLogged) record(broke ? 502 : status, broke ? UNANSWERED : details);
      else if (broke) log({ evt: "environment_fault", reason: "upstream_down", source: "api" }, { method });
    };
    return new Response(streamOf({ ...seen, rest }, onEnd), head);
  }

  return {
    claims: ({ verb, path }) =>
      isWithin(path, mount) &&
      operationAt(verb, path.slice(mount.length)) !== undefined &&
      !readsAsDocs(path) &&
      !plan.isDocs(path),
    answer,
  };
}
