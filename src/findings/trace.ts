import type { TraceResult } from "../record/formats/trace.ts";
import { SANDBOX_ORIGIN } from "../serve/docs/hosts.ts";
import { traceDocs } from "../serve/docs/trace.ts";
import type { Scenario } from "../serve/sandbox/scenario.ts";

export function traceScenario({ name, corpus, outcomes, errors, strict, rehost }: Scenario): TraceResult {
  return traceDocs({
    scenario: name,
    corpus,
    outcomes,
    errors,
    strict,
    localise: (text) => rehost(text, SANDBOX_ORIGIN),
  });
}
