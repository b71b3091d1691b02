import { asArray, asObject, asText, isObject, type JsonObject } from "../../../system/json.ts";
import { oneLine } from "../../../system/text/short-text.ts";
import { decodePath } from "../paths.ts";

/** The verbs that are keys of a path. Any other stands under `additionalOperations`. */
export const VERBS = ["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"];
const LONGEST_REF_CHAIN = 20;

export interface Operation {
  /** Its operationId, or else its verb and path. */
  id: string;
  /** Upper case. */
  verb: string;
  /** The path template, or a webhook's name. */
  path: string;
  webhook: boolean;
  summary: string;
  tag: string | undefined;
  /** Its own and those of its path, with references followed. */
  parameters: JsonObject[];
  /** Its own, or else those of its path. Empty where those of the whole file hold. */
  servers: unknown[];
  definition: JsonObject;
  /** What its path says of all its operations. */
  item: JsonObject;
}

const knownSteps = new WeakMap<JsonObject, Map<string, string[]>>();

/** What stands at a pointer such as `#/components/schemas/Order`. Undefined for a URL, and where nothing does. */
export function pointedAt(spec: JsonObject, ref: string): unknown {
  if (!ref.startsWith("#/")) return undefined;
  const steps = knownSteps.getOrInsertComputed(spec, () => new Map()).getOrInsertComputed(ref, stepsOf);
  return steps.reduce<unknown>(
    (parent, key) => (Array.isArray(parent) ? parent[Number(key)] : asObject(parent)[key]),
    spec,
  );
}

export function stepsOf(ref: string): string[] {
  const [, ...steps] = ref.split("/");
  return steps.map((step) => decodePath(step).replaceAll("~1", "/").replaceAll("~0", "~"));
}

/** What a local `$ref` points at. Anything else comes back as it is. */
export function dereference(spec: JsonObject, node: unknown): JsonObject {
  let current = asObject(node);
  for (let hops = 0; typeof current.$ref === "string" && hops < LONGEST_REF_CHAIN; hops++) {
    const { $ref, ...siblings } = current;
    current = { ...asObject(pointedAt(spec, $ref)), ...siblings };
  }
  return current;
}

export function operationsOf(spec: JsonObject): Operation[] {
  return [
    ...operationsAt(spec, spec.paths, false),
    ...operationsAt(spec, { ...asObject(spec["x-webhooks"]), ...asObject(spec.webhooks) }, true),
  ];
}

/** Those of a map of paths, webhooks or callbacks. */
export function operationsAt(spec: JsonObject, items: unknown, webhook: boolean): Operation[] {
  return Object.entries(asObject(items)).flatMap(([path, node]) => {
    if (!webhook && path.startsWith("x-")) return [];
    const item = dereference(spec, node);
    const byVerb = [
      ...Object.entries(item).filter(([key]) => VERBS.includes(key)),
      ...Object.entries(asObject(item.additionalOperations)),
    ];
    return byVerb.flatMap(([key, written]) => {
      if (!isObject(written)) return [];
      // The standard allows no `$ref` here, and files that are split by operation have one.
      const definition = dereference(spec, written);
      const verb = key.toUpperCase();
      const id = asText(definition.operationId) ?? `${verb} ${path}`;
      const declared = [...asArray(item.parameters), ...asArray(definition.parameters)]
        .map((each) => dereference(spec, each))
        .filter(({ name }) => name !== undefined);
      return {
        id,
        verb,
        path,
        webhook,
        summary: oneLine(asText(definition.summary) ?? id),
        tag: asText(asArray(definition.tags)[0]),
        parameters: [...new Map(declared.map((each) => [`${each.in} ${each.name}`, each])).values()],
        servers: [definition.servers, item.servers].map(asArray).find(({ length }) => length > 0) ?? [],
        definition,
        item,
      };
    });
  });
}

/** A parameter has a schema of its own, or that of its one media type. */
export function schemaOfParameter(spec: JsonObject, { schema, content }: JsonObject): unknown {
  return schema ?? dereference(spec, Object.values(asObject(content))[0]).schema;
}

/** The URLs under `servers`, with variables at their defaults. They may be relative. */
export function serverUrlsOf({ servers }: { servers?: unknown }): string[] {
  return asArray(servers).flatMap((entry) => {
    const { url, variables } = asObject(entry);
    const fill = (_whole: string, name: string): string =>
      String(asObject(asObject(variables)[name]).default ?? name);
    return asText(url)?.replace(/\{([^}]+)\}/g, fill) ?? [];
  });
}

/** The path of the first server of a file or an operation, with no trailing slash. */
export function basePathOf(holder: { servers?: unknown }): string {
  return (
    URL.parse(serverUrlsOf(holder)[0] ?? "/", "https://host.invalid")?.pathname.replace(/\/+$/, "") ?? ""
  );
}

/** An operation named by its verb and path, as in "POST /orders". */
export const ROUTE = /^([A-Za-z]+) +(\/\S*)$/;

/** An operation by its id, or by verb and path, or else by either in any letter case or by its summary. */
export function findOperation(operations: readonly Operation[], name: string): Operation | undefined {
  const names = ({ id, verb, path, webhook }: Operation): string[] => [
    id,
    `${webhook ? "webhook" : verb} ${path}`,
  ];
  const loose = (text: string): string => text.toLowerCase().replace(/\s+/g, " ").replace(/\/$/, "").trim();
  return (
    operations.find((operation) => names(operation).includes(name)) ??
    operations.find((operation) => [...names(operation), operation.summary].map(loose).includes(loose(name)))
  );
}
