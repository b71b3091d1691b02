import { asArray, asObject, asText, isObject, type JsonObject } from "../../../system/json.ts";
import { oneLine } from "../../../system/text/short-text.ts";
import { decodePath } from "../paths.ts";

const VERBS = ["get", "put", "post", "delete", "options", "head", "patch", "trace"];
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
  definition: JsonObject;
}

/** What a local `$ref` points at. Anything else comes back as it is. */
export function dereference(spec: JsonObject, node: unknown): JsonObject {
  let current = asObject(node);
  for (let hops = 0; typeof current.$ref === "string" && hops < LONGEST_REF_CHAIN; hops++) {
    const { $ref, ...siblings } = current;
    const steps = $ref.split("/").slice(1);
    const target = steps.reduce<unknown>((parent, step) => {
      const key = decodePath(step).replaceAll("~1", "/").replaceAll("~0", "~");
      return Array.isArray(parent) ? parent[Number(key)] : asObject(parent)[key];
    }, spec);
    current = { ...asObject(target), ...siblings };
  }
  return current;
}

export function operationsOf(spec: JsonObject): Operation[] {
  const from = (items: unknown, webhook: boolean): Operation[] =>
    Object.entries(asObject(items)).flatMap(([path, node]) => {
      const item = dereference(spec, node);
      return Object.entries(item).flatMap(([key, definition]) => {
        if (!VERBS.includes(key) || !isObject(definition)) return [];
        const verb = key.toUpperCase();
        const id = asText(definition.operationId) ?? `${verb} ${path}`;
        const declared = [...asArray(item.parameters), ...asArray(definition.parameters)].map((each) =>
          dereference(spec, each),
        );
        const parameters = [...new Map(declared.map((each) => [`${each.in} ${each.name}`, each])).values()];
        const summary = oneLine(asText(definition.summary) ?? id);
        return [
          {
            id,
            verb,
            path,
            webhook,
            summary,
            tag: asText(asArray(definition.tags)[0]),
            parameters,
            definition,
          },
        ];
      });
    });
  return [...from(spec.paths, false), ...from(spec.webhooks ?? spec["x-webhooks"], true)];
}

/** The URLs under `servers`, with variables at their defaults. They may be relative. */
export function serverUrlsOf(spec: JsonObject): string[] {
  return asArray(spec.servers).flatMap((entry) => {
    const { url, variables } = asObject(entry);
    const fill = (_whole: string, name: string): string =>
      String(asObject(asObject(variables)[name]).default ?? name);
    return asText(url)?.replace(/\{([^}]+)\}/g, fill) ?? [];
  });
}

/** The path before every operation, with no trailing slash. */
export function basePathOf(spec: JsonObject): string {
  return URL.parse(serverUrlsOf(spec)[0] ?? "/", "https://host.invalid")?.pathname.replace(/\/+$/, "") ?? "";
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
