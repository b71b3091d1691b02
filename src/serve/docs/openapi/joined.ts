import { asObject, type JsonObject } from "../../../system/json.ts";
import { basePathOf, operationsAt, serverUrlsOf, VERBS } from "./spec.ts";

const OTHERS = "x-other-files";

/** One description with the operations of several files, each under its own server. The first file wins a path. */
export function joinedSpec(first: JsonObject, others: readonly JsonObject[]): JsonObject {
  if (others.length === 0) return first;
  const moved = others.map((spec, index) => {
    const home = `#/${OTHERS}/${index}/`;
    const repoint = (key: string, value: unknown): unknown =>
      key === "$ref" && typeof value === "string" ? value.replace(/^#\//, home) : value;
    return asObject(JSON.parse(JSON.stringify(spec, repoint)));
  });
  const joined = { ...first, [OTHERS]: moved };
  const added = new Map<string, JsonObject>();
  for (const spec of moved) {
    const servers = [{ url: URL.parse(serverUrlsOf(spec)[0] ?? "")?.origin ?? "/" }];
    for (const { verb, path, definition, parameters, servers: own } of operationsAt(
      joined,
      spec.paths,
      false,
    )) {
      const item = added.getOrInsert((own.length > 0 ? "" : basePathOf(spec)) + path, {});
      const operation = {
        security: spec.security ?? [],
        ...definition,
        parameters,
        servers: own.length > 0 ? own : servers,
      };
      if (VERBS.includes(verb.toLowerCase())) item[verb.toLowerCase()] ??= operation;
      else item.additionalOperations = { [verb]: operation, ...asObject(item.additionalOperations) };
    }
  }
  for (const [path, item] of Object.entries(asObject(first.paths)))
    added.set(path, { ...added.get(path), ...asObject(item) });
  const schemes = [...moved, first].map(({ components }) => asObject(components).securitySchemes);
  const components = { ...asObject(first.components), securitySchemes: Object.assign({}, ...schemes) };
  return { ...joined, components, paths: Object.fromEntries(added) };
}
