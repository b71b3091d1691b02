import { requireBrowser } from "../grade/browser/browser.ts";
import { graderOf } from "../grade/grader.ts";
import type { ScenarioConfig } from "../record/formats/scenario.ts";
import { readPromptFile } from "../serve/sandbox/prompt-file.ts";
import { mayCallBack } from "../serve/scenario/backend.ts";
import { type LoadedScenario, loadScenario } from "../serve/scenario/load.ts";
import { usageError } from "../system/error.ts";
import { noArms, testsPackages, UNASSIGNED } from "./builtin.ts";
import { type Plan, type RunRequest, withComparison } from "./plan.ts";
import { type ArmPlan, planArms } from "./scenario-arms.ts";
import { scenarioTrial } from "./scenario-trial.ts";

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

  const warnings = [
    !graded &&
      `No outcome of ${scenario.name} lists evidence, so each attempt is undetermined until you judge it with \`pdesk review\`.`,
    !graded &&
      scenario.outcomes.length === 0 &&
      "The scenario lists no outcomes, so no review can decide an attempt. Add them first, unless you want only fetches and tokens.",
    unjudged.length > 0 &&
      `No evidence is listed for outcome ${unjudged.join(", ")}, so no attempt passes until you judge that with \`pdesk review\`.`,
    ...ofArms.warnings,
  ];
  return {
    kind: "scenario",
    name: scenario.name,
    arms,
    tasks: [{ id: scenario.name, title: scenario.corpus.title, prompt }],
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
    warnings: warnings.filter((warning) => typeof warning === "string"),
    requireTools: () => void (grader && grader.serves !== false && requireBrowser()),
    runTrial(setting) {
      const { arm } = setting.slot;
      const task = { scenario: scenarioOf(arm), prompt: arm.prompt ?? prompt };
      return scenarioTrial(setting, { ...task, timeoutMs, grader, assigned });
    },
    [Symbol.asyncDispose]: async () => undefined,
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
