import type { Operation } from "../../docs/openapi/spec.ts";
import { isPassive, isWithin } from "../../docs/paths.ts";
import type { Fault } from "../../formats/events.ts";
import type { Api, ApiContext } from "../api.ts";
import type { Visit } from "../visit.ts";
import { faultOf, forward, without } from "./forward.ts";
import { isDocsByName, unlessDocs } from "./leak-guard.ts";
import { describeUnknown, indexOperations } from "./operations.ts";

const CREDENTIAL_HEADER = /^authorization$|api-?key|token$|secret/;
const API_SHAPED = /^\/(api|rest|graphql|v\d+)(\/|$)/;
const MOST_LEARNED = 1000;

export interface ProxyPlan {
  /** The test server. A path in it stands for the base path. */
  upstream: string;
  operations: readonly Operation[];
  /** Each is "" or a path with no trailing slash. */
  basePath: string;
  mount: string;
  docsRoot: string;
  stripBasePath: boolean;
  /** Prefixes that the scenario gives to the API. */
  paths: readonly string[];
  /** Whether the docs have anything at a path. */
  isDocs(path: string): boolean;
}

/** Passes API traffic to the user's server and logs it by operation. Bodies, queries and headers are never logged. */
export function apiProxy(plan: ProxyPlan, context: ApiContext): Omit<Api, typeof Symbol.asyncDispose> {
  const { basePath, mount } = plan;
  const index = indexOperations(plan.operations);
  const upstream = new URL(plan.upstream);
  const upstreamPath = upstream.pathname.replace(/\/+$/, "");
  const replacesBase = upstreamPath !== "" || plan.stripBasePath;
  /** First segments that the upstream has shown to be its own. */
  const learned = new Set<string>();

  const belowBase = (path: string): string | undefined =>
    isWithin(path, basePath) ? path.slice(basePath.length) : undefined;
  const isListed = (path: string): boolean =>
    plan.paths.some((prefix) => isWithin(path, prefix.replace(/\/$/, "")));
  const isDeclared = (path: string): boolean => index.hasPath(belowBase(path) ?? "\0") || isListed(path);

  /** A GET could as well be an agent's guess at a docs page, and must then count as a dead end. */
  const isSurelyApi = ({ verb, request }: Visit, path: string): boolean =>
    (verb !== "GET" && verb !== "HEAD") ||
    mount !== "" ||
    (basePath === "" ? index.sharesFirstSegment(path) : isWithin(path, basePath)) ||
    isDeclared(path) ||
    learned.has(path.split("/")[1] ?? "") ||
    (plan.operations.length === 0 && API_SHAPED.test(path)) ||
    /^application\/([\w.-]+\+)?json/.test(request.headers.get("accept") ?? "") ||
    [...request.headers.keys()].some((name) => CREDENTIAL_HEADER.test(name));

  const urlFor = (path: string): string => {
    const rest = belowBase(path);
    if (!replacesBase || rest === undefined) return upstream.origin + path;
    return upstream.origin + (basePath === "" && isWithin(path, upstreamPath) ? path : upstreamPath + rest);
  };

  /** The upstream's own address must not reach the agent, which would then go round the proxy. */
  const relocated = (location: string, visit: Visit, from: string): string => {
    const target = URL.parse(location, from);
    if (target?.origin !== upstream.origin) return location;
    const rebased = replacesBase && basePath !== "" && isWithin(target.pathname, upstreamPath);
    const path = rebased ? basePath + target.pathname.slice(upstreamPath.length) : target.pathname;
    return (
      (URL.canParse(location) ? context.originOf(visit) : "") + mount + path + target.search + target.hash
    );
  };

  return {
    claims: ({ verb, path }) =>
      isWithin(path, mount) &&
      !plan.isDocs(path) &&
      index.match(verb, belowBase(path.slice(mount.length)) ?? "\0") !== undefined &&
      path !== "/mcp",

    async answer(visit) {
      const { verb, request, client, log } = visit;
      if (!isWithin(visit.path, mount)) return undefined;
      const path = visit.path.slice(mount.length) || "/";
      const declared = isDeclared(path);
      const inDocs = mount === "" && plan.docsRoot !== "" && isWithin(path, plan.docsRoot) && !declared;
      const sure = isSurelyApi(visit, path);
      if (
        inDocs ||
        isDocsByName(path, declared) ||
        (!sure && (isPassive(path) || path.startsWith("/.well-known/")))
      )
        return undefined;

      const method = index.match(verb, belowBase(path) ?? "\0") ?? describeUnknown(verb, path);
      const record = (status: number, fault?: Fault): void => {
        log({ evt: "api_request", method, status }, { client, fault });
        if (fault) log({ evt: "environment_fault", reason: fault, source: "api" }, { method });
      };
      if (request.headers.get("upgrade")?.toLowerCase() === "websocket") {
        record(501, "unsupported");
        return Response.json(
          { type: "unsupported", message: "This sandbox does not pass WebSockets on." },
          { status: 501 },
        );
      }

      // The test server would accept a path with no base path, and production would not.
      if (plan.stripBasePath && belowBase(path) === undefined && !isListed(path)) {
        if (!sure && !index.sharesFirstSegment(path)) return undefined;
        record(404);
        return Response.json({ type: "not_found" }, { status: 404 });
      }

      const reading = verb === "GET" || verb === "HEAD";
      const url = urlFor(path) + visit.query;
      if (reading && !declared) request.headers.delete("range");
      const readable = reading && !(declared && context.on.has("openapi"));
      // Whether a HEAD is for docs shows only in the body of the GET, unless the API has a HEAD of its own there.
      const asGet =
        readable && method === (index.match("GET", belowBase(path) ?? "\0") ?? describeUnknown(verb, path));
      const received = await forward(visit, url, { verb: asGet ? "GET" : verb, readable });
      if (!received && request.signal.aborted) {
        record(499);
        return new Response(null, { status: 499 });
      }
      // With an OpenAPI file, a path that it lacks is the API's only if the upstream really serves it.
      const unserved = plan.operations.length > 0 ? [undefined, 401, 403, 404, 405] : [404];
      if (!sure && unserved.includes(received?.status)) return received?.body?.cancel().then(() => undefined);
      const answer =
        received && reading
          ? await unlessDocs(received, declared, context.on).catch(() => null)
          : (received ?? null);
      if (answer === undefined) return undefined;
      if (answer === null) {
        record(502, "upstream_down");
        return Response.json(
          { type: "upstream_down", message: "The API behind this sandbox did not answer." },
          { status: 502 },
        );
      }

      if (answer.ok && learned.size < MOST_LEARNED && path !== "/") learned.add(path.split("/")[1] ?? "");
      record(answer.status, faultOf(answer));
      const headers = without(answer.headers);
      for (const name of ["location", "content-location"]) {
        const location = headers.get(name);
        if (location) headers.set(name, relocated(location, visit, url));
      }
      const link = headers.get("link");
      if (link)
        headers.set(
          "link",
          link.replace(/(?<=<)[^<>]*(?=>)/g, (target) => relocated(target, visit, url)),
        );
      return new Response(answer.body, { status: answer.status, statusText: answer.statusText, headers });
    },
  };
}
