import type { ApiConfig } from "../../record/formats/scenario.ts";
import type { JsonObject } from "../../system/json.ts";
import type { Corpus } from "../docs/corpus.ts";
import { basePathOf, operationsOf } from "../docs/openapi/spec.ts";
import { decodePath, isWithin } from "../docs/paths.ts";
import type { Api, ApiContext } from "../sandbox/api.ts";
import { apiProxy } from "../sandbox/proxy/api-proxy.ts";
import { indexOperations } from "../sandbox/proxy/operations.ts";
import type { ApiLayout } from "../sandbox/proxy/ownership.ts";

const SPARE_MOUNT = "/__api";

/** The API keeps its own paths, unless one of them is also the docs': it then moves aside, and its hosts with it. */
export function apiPlacement(config: ApiConfig, spec: JsonObject | undefined, corpus: Corpus): ApiLayout {
  const operations = spec ? operationsOf(spec) : [];
  const basePath = (config.basePath ?? (spec ? basePathOf(spec) : "")).replace(/\/+$/, "");
  const index = indexOperations(operations);
  const docsPaths = [
    "/llms.txt",
    "/mcp",
    corpus.root,
    ...corpus.pages.map(({ path }) => path.replace(/\.html$/, "")),
  ];
  const collides = docsPaths.some(
    (path) => path.length > 1 && isWithin(path, basePath) && index.hasPath(path.slice(basePath.length)),
  );
  const mount = config.mount?.replace(/\/+$/, "") ?? (collides ? SPARE_MOUNT : "");
  return {
    index,
    described: operations.length + config.paths.length > 0,
    basePath,
    mount,
    docsRoot: corpus.root,
    paths: config.paths,
  };
}

export function proxiedApi(
  config: ApiConfig,
  layout: ApiLayout,
  corpus: Corpus,
): (context: ApiContext) => Promise<Api> {
  return async (context) => {
    const isDocs = (path: string): boolean => {
      const entry = corpus.at(decodePath(path));
      return entry !== undefined && (path === "/" || "page" in entry || "asset" in entry);
    };
    const proxy = apiProxy(
      { ...layout, upstream: context.upstream ?? "", stripBasePath: config.stripBasePath, isDocs },
      context,
    );
    return { ...proxy, [Symbol.asyncDispose]: async () => undefined };
  };
}
