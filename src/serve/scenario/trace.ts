import type { TraceResult } from "../../record/formats/trace.ts";
import { SANDBOX_ORIGIN } from "../docs/hosts.ts";
import { traceDocs } from "../docs/trace.ts";
import type { Scenario } from "../sandbox/scenario.ts";

export function traceScenario(
  { name, corpus, outcomes, errors, strict, rehost }: Scenario,
  { eachOnce = false } = {},
): TraceResult {
  return traceDocs({
    scenario: name,
    corpus,
    outcomes,
    errors,
    strict,
    eachOnce,
    localise: (text) => rehost(text, SANDBOX_ORIGIN),
  });
}
