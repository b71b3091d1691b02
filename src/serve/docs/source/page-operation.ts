import { posix } from "node:path";
import { asObject, asText } from "../../../system/json.ts";
import { loadOpenApi } from "../openapi/load.ts";
import type { Reference } from "../openapi/reference-pages.ts";
import { operationsOf } from "../openapi/spec.ts";
import { isWithin } from "../paths.ts";
import type { Document } from "./documents.ts";

/** The operation that a page's front matter asks its generator to add. */
export interface PageOperation {
  /** The key of the front matter. */
  key: string;
  /** The OpenAPI file, as written. */
  file: string | undefined;
  /** Its verb and path, or its id. */
  name: string;
}

/** The OpenAPI file that a page names, if it is among the docs and can be read. */
export type PageSpecs = Map<Document, Reference>;

/** Mintlify's `openapi: FILE VERB PATH`, or ReadMe's `api` with a `file` and an `operationId`. */
export function operationNamedBy({ data }: Document): PageOperation | undefined {
  const words = asText(data.openapi)?.trim().split(/\s+/);
  if (words)
    return {
      key: "openapi",
      file: words.slice(0, -2).join(" ") || undefined,
      name: words.slice(-2).join(" "),
    };
  const { file, operationId } = asObject(data.api);
  if (file === undefined && operationId === undefined) return undefined;
  return { key: "api", file: asText(file), name: String(operationId ?? "") };
}

/** ReadMe gives an operation with no id one from its verb and path, and respells the others. */
export function routeOf(name: string, references: readonly Reference[]): string | undefined {
  const letters = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const operations = references.flatMap(({ spec }) => operationsOf(spec));
  const found =
    operations.find(({ id }) => id === name) ??
    operations.find(({ id, verb, path }) => [id, verb + path].map(letters).includes(letters(name)));
  return found && `${found.webhook ? "webhook" : found.verb} ${found.path}`;
}

export async function loadPageSpecs(
  pages: Iterable<Document>,
  files: ReadonlyMap<string, string>,
  loaded: readonly Reference[],
): Promise<PageSpecs> {
  const described = Map.groupBy(
    files.keys().filter((name) => /\.(json|ya?ml)$/i.test(name)),
    (name) => posix.parse(name).name,
  );
  const byName = new Map<string, Reference | undefined>(
    loaded.map((each) => [posix.join("/", each.name).slice(1), each]),
  );
  const specs: PageSpecs = new Map();
  for (const page of pages) {
    const file = page.published ? operationNamedBy(page)?.file : undefined;
    if (!file) continue;
    const same = (described.get(posix.parse(file).name) ?? []).filter((each) =>
      `/${each}`.includes(posix.join("/", file)),
    );
    const name =
      same.find((each) => `/${each}` === posix.join("/", file)) ??
      same.findLast((each) => isWithin(page.name, posix.dirname(each))) ??
      same[0];
    if (name === undefined) continue;
    if (!byName.has(name)) {
      // A file that cannot be read costs its pages their operations, and each of those is listed.
      const spec = await loadOpenApi(files.get(name) ?? "").catch(() => undefined);
      byName.set(name, spec && { name, spec, directory: "", single: false });
    }
    const reference = byName.get(name);
    if (reference) specs.set(page, reference);
  }
  return specs;
}
