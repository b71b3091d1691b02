import { graderOf } from "../grade/grader.ts";
import { findMode } from "../record/formats/mode.ts";
import type { ScenarioConfig } from "../record/formats/scenario.ts";
import { readPromptFile } from "../serve/sandbox/prompt-file.ts";
import { mayCallBack } from "../serve/scenario/backend.ts";
import { type LoadedScenario, loadScenario } from "../serve/scenario/load.ts";
import type { RunWarning } from "../show/run-warning.ts";
import { usageError } from "../system/error.ts";
import { noArms, testsPackages, UNASSIGNED } from "./builtin.ts";
import { type Plan, type RunRequest, withComparison } from "./plan.ts";
import { type ArmPlan, planArms } from "./scenario-arms.ts";
import { scenarioTask } from "./scenario-task.ts";

const TIME_LIMIT_MS = 30 * 60_000;

export async function planScenario(name: string, request: RunRequest): Promise<Plan> {
  const { builtins, onProgress, signal } = request;
  const scenario = await loadScenario(name, { builtins, onProgress });
  const grader = await graderOf(scenario, builtins);
  const graded = grader !== undefined;
  const assignPackage =
    scenario.grader === undefined ? undefined : builtins.get(scenario.grader)?.assignPackage;
  if (request.package && !assignPackage) {
    const ids = [...builtins].flatMap(([id, builtin]) => (builtin.assignPackage ? id : []));
    throw usageError("usage", `--package is for ${ids.join(" or ")}.`, "Leave it out.");
  }
  if (request.repairs > 0 && !graded) {
    throw usageError(
      "no_grader",
      `pdesk has no grader for ${scenario.name}, so a repair would hear of no failed check.`,
      "Leave out --repairs.",
    );
  }
  const brief = request.promptFile === undefined ? scenario.prompt : readPromptFile(request.promptFile);
  const { arms, scenarioOf, ...ofArms } = testsPackages(scenario, builtins)
    ? packageArms(scenario, request)
    : await planArms(scenario, request, brief);
  const unjudged = grader?.unjudged ?? [];
  const assigned = request.package && (await assignPackage?.(request.package, signal));
  const prompt = assigned?.promptFor(brief) ?? brief;
  const timeoutMs = request.timeoutMs ?? TIME_LIMIT_MS;

  const warnings: RunWarning[] = [];
  if (!graded) warnings.push({ code: "no_grader", scenario: scenario.name });
  if (!graded && scenario.outcomes.length === 0) warnings.push({ code: "no_outcomes" });
  if (unjudged.length > 0) warnings.push({ code: "outcomes_without_evidence", ids: unjudged });
  return {
    kind: "scenario",
    name: scenario.name,
    arms,
    tasks: [scenarioTask({ scenario, scenarioOf, grader, assigned, prompt, timeoutMs })],
    digests: {
      docs: scenario.corpus.digest,
      scenario: scenario.digest,
      ...grader?.digests,
      ...assigned?.digests,
    },
    timeoutMs,
    k: request.k ?? 1,
    upstream: upstreamOf(scenario.source.config),
    allow: assigned?.docsHost ? [assigned.docsHost] : [],
    sources: [...ofArms.sources, ...(assigned?.sources ?? [])],
    warnings: [...warnings, ...ofArms.warnings],
    needsMcp: arms.some(({ mode }) => findMode(mode ?? "")?.surfaces.has("mcp")) ? "docs" : undefined,
  };
}

function upstreamOf({ api, setup }: ScenarioConfig): Plan["upstream"] {
  if (api?.upstream === undefined) return undefined;
  if (api.command !== undefined) return "fixed port";
  if (setup === undefined) return "shared";
  return mayCallBack({ api }) ? "calls back" : undefined;
}

function packageArms(scenario: LoadedScenario, { arms, compare, package: assigned }: RunRequest): ArmPlan {
  if (arms) throw noArms(scenario);
  const arm = { name: assigned ? "assigned" : UNASSIGNED, mode: "none", env: {} };
  return { arms: withComparison([arm], compare), scenarioOf: () => scenario, sources: [], warnings: [] };
}
