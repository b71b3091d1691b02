import type { Carrier, Coverage } from "../record/formats/coverage.ts";
import type { Manifest } from "../record/manifest.ts";
import { asArray, asObject, asText } from "../system/json.ts";
import { pageKey } from "./history.ts";

/** For a trial with no coverage file. The manifest names pages and facts, but not whether the docs held them. */
export function coverageFromManifest(manifest: Manifest | undefined): Coverage | undefined {
  if (!manifest) return undefined;
  const pageNamed = (name: string): Manifest["pages"][number] | undefined =>
    manifest.pages.find(({ source }) => source === name) ??
    manifest.pages
      .filter(({ path }) => pageKey(path).endsWith(pageKey(name)))
      .sort((a, b) => a.path.length - b.path.length)[0];

  const outcomes = manifest.outcomes.map(({ id, title, hard, operations, pages, facts }) => {
    const factsOn = (name: string): Carrier["facts"] =>
      asArray(facts).flatMap((fact) => {
        const { text = fact, page = pages.length === 1 ? name : undefined } = asObject(fact);
        return page === name ? [{ text: String(text), surfaces: null }] : [];
      });
    return {
      id,
      title,
      hard: hard === true,
      operations: asArray(operations).flatMap((operation) => asText(operation) ?? []),
      pages: pages.flatMap((name) => {
        const page = pageNamed(name);
        return page ? [{ ...page, facts: factsOn(name) }] : [];
      }),
    };
  });
  const operations = outcomes.flatMap(({ operations, pages }) =>
    operations.map((operation) => ({ operation, pages })),
  );
  return { format: 1, scenario: manifest.scenario, outcomes, operations, errors: [] };
}
