import type { DescribedApi, DocsText } from "../../record/formats/docs-text.ts";
import type { Finding } from "../../record/formats/finding.ts";
import type { SpecUnchecked } from "../../record/formats/spec-evidence.ts";
import { linesOf, placeAt } from "../place.ts";
import { requestsIn } from "../requests/requests.ts";
import { doubted, type Mismatch } from "./mismatch.ts";
import { operationMismatches } from "./operation.ts";
import { pathMismatch } from "./paths.ts";
import { matchOf, routesOf, targetOf } from "./routes.ts";

export interface SpecResult {
  findings: Finding[];
  /** How many requests and samples were held against the file. */
  checked: number;
  unchecked: { code: SpecUnchecked; count: number }[];
}

/** Holds the requests of the docs against the OpenAPI file. What it finds on a page does not depend on the others. */
export function holdAgainstSpec(texts: readonly DocsText[], api: DescribedApi): SpecResult {
  const routes = routesOf(api);
  const findings: Finding[] = [];
  const unchecked = new Map<SpecUnchecked, number>();
  let checked = 0;
  for (const text of texts.filter(({ generated }) => !generated)) {
    for (const request of requestsIn(text).filter(
      ({ written, verb }) => written !== "name" && verb !== null,
    )) {
      const target = targetOf(request, routes);
      const match = matchOf(target, request.verb, routes);
      const { route } = match;
      const result =
        target.host === "other"
          ? "other_host"
          : route
            ? operationMismatches({ spec: api.spec, request, target, route, pages: text.pages })
            : pathMismatch(request, target, match, { routes, usesVersion: () => api.isMock });
      if (typeof result === "string") unchecked.set(result, (unchecked.get(result) ?? 0) + 1);
      else {
        checked++;
        const doubt = target.host === "doubtful" ? "other_server" : undefined;
        findings.push(...doubted([result].flat(), doubt).map((each) => findingOf(text, each, api)));
      }
    }
  }
  return { findings, checked, unchecked: Array.from(unchecked, ([code, count]) => ({ code, count })) };
}

function findingOf(text: DocsText, mismatch: Mismatch, { isMock }: DescribedApi): Finding {
  const { line, instead, disagreement, doubt } = mismatch;
  const written = linesOf(text)[line - 1] ?? "";
  // A script writes its verb in lower case, and an escape may hide a word altogether.
  const wrong =
    [mismatch.wrong, mismatch.wrong?.toLowerCase()].find((word) => word && written.includes(word)) ?? null;
  return {
    ...placeAt(text, line, wrong),
    kind: disagreement.code === "missing" ? "missing" : "wrong",
    status: doubt ? "lead" : "confirmed",
    wrong,
    instead: wrong !== null && wrong !== mismatch.wrong ? (instead?.toLowerCase() ?? null) : instead,
    evidence: [{ by: "spec", isMock, ...disagreement, ...(doubt && { doubt }) }],
  };
}
