import type { Corpus } from "../../docs/corpus.ts";
import { basePathOf, type Operation, operationsOf } from "../../docs/openapi/spec.ts";
import { decodePath, isWithin } from "../../docs/paths.ts";
import type { JsonObject } from "../../formats/json.ts";
import type { ApiConfig } from "../../formats/scenario.ts";
import type { Api, ApiContext } from "../../sandbox/api.ts";
import { apiProxy } from "../../sandbox/proxy/api-proxy.ts";
import { indexOperations } from "../../sandbox/proxy/operations.ts";

const SPARE_MOUNT = "/__api";

/** Where the API stands in the sandbox. */
export interface Placement {
  operations: Operation[];
  basePath: string;
  mount: string;
}

/** The API keeps its own paths, unless one of them is also a page's: it then moves aside, and its hosts with it. */
export function apiPlacement(config: ApiConfig, spec: JsonObject | undefined, corpus: Corpus): Placement {
  const operations = spec ? operationsOf(spec) : [];
  const basePath = (config.basePath ?? (spec ? basePathOf(spec) : "")).replace(/\/+$/, "");
  const index = indexOperations(operations);
  const collides = corpus.pages.some(
    ({ path }) =>
      path !== "/" &&
      isWithin(path, basePath) &&
      index.match("GET", path.slice(basePath.length).replace(/\.html$/, "")),
  );
  return { operations, basePath, mount: config.mount?.replace(/\/+$/, "") ?? (collides ? SPARE_MOUNT : "") };
}

export function proxiedApi(
  config: ApiConfig,
  placement: Placement,
  corpus: Corpus,
  cwd: string,
): (context: ApiContext) => Promise<Api> {
  return async (context) => {
    const { command, upstream, files, startTimeoutSeconds, stripBasePath, paths } = config;
    const { startUpstream } = await import("../../sandbox/proxy/upstream-command.ts");
    const started = command
      ? await startUpstream({ command, upstream, files, cwd, startTimeoutSeconds }, context)
      : undefined;
    const isDocs = (path: string): boolean => {
      const entry = corpus.at(decodePath(path));
      return entry !== undefined && (path === "/" || "page" in entry || "asset" in entry);
    };
    const plan = {
      ...placement,
      upstream: started?.url ?? upstream ?? "",
      docsRoot: corpus.root,
      stripBasePath,
      paths,
      isDocs,
    };
    return {
      ...apiProxy(plan, context),
      [Symbol.asyncDispose]: async () => started?.[Symbol.asyncDispose](),
    };
  };
}
