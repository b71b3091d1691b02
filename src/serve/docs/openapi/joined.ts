import { asObject, type JsonObject } from "../../../system/json.ts";
import { basePathOf, operationsOf, serverUrlsOf } from "./spec.ts";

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
    for (const { verb, path, webhook, definition, parameters } of operationsOf({
      ...joined,
      paths: spec.paths,
    })) {
      if (webhook) continue;
      const item = added.getOrInsert((definition.servers ? "" : basePathOf(spec)) + path, {});
      item[verb.toLowerCase()] ??= { servers, security: spec.security ?? [], ...definition, parameters };
    }
  }
  for (const [path, item] of Object.entries(asObject(first.paths)))
    added.set(path, { ...added.get(path), ...asObject(item) });
  const schemes = [...moved, first].map(({ components }) => asObject(components).securitySchemes);
  const components = { ...asObject(first.components), securitySchemes: Object.assign({}, ...schemes) };
  return { ...joined, components, paths: Object.fromEntries(added) };
}
