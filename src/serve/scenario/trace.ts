import type { TraceResult } from "../../record/formats/trace.ts";
import { SANDBOX_ORIGIN } from "../docs/hosts.ts";
import { traceDocs } from "../docs/trace.ts";
import type { LoadedScenario } from "./load.ts";

export function traceScenario(
  { name, corpus, tasks, errors, strict, rehost }: LoadedScenario,
  { eachOnce = false } = {},
): TraceResult {
  return traceDocs({
    scenario: name,
    corpus,
    outcomes: tasks.flatMap(({ id: task, outcomes }) => outcomes.map((outcome) => ({ ...outcome, task }))),
    errors,
    strict,
    eachOnce,
    localise: (text) => rehost(text, SANDBOX_ORIGIN),
  });
}
