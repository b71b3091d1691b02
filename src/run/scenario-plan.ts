import { graderOf } from "../grade/grader.ts";
import { findMode } from "../record/formats/mode.ts";
import type { ScenarioConfig } from "../record/formats/scenario.ts";
import { differencesBetween } from "../score/experiment/differences.ts";
import { differingParts } from "../serve/docs/differing-parts.ts";
import { noDocsPrompt } from "../serve/sandbox/no-docs-prompt.ts";
import { readPromptFile } from "../serve/sandbox/prompt-file.ts";
import { resolveArms, type ScenarioArm } from "../serve/scenario/arms.ts";
import { mayCallBack } from "../serve/scenario/backend.ts";
import { type LoadedScenario, loadScenario } from "../serve/scenario/load.ts";
import { traceScenario } from "../serve/scenario/trace.ts";
import type { RunWarning } from "../show/run-warning.ts";
import { usageError } from "../system/error.ts";
import { noArms, testsPackages, UNASSIGNED } from "./builtin.ts";
import { type Plan, type RunRequest, withComparison } from "./plan.ts";
import { scenarioTask } from "./scenario-task.ts";
import type { PlannedArm } from "./task.ts";

const TIME_LIMIT_MS = 30 * 60_000;

/** `name` is a built-in scenario's id, or a folder with a scenario.yaml. */
export async function planScenario(name: string, request: RunRequest): Promise<Plan> {
  const { builtins, signal } = request;
  const scenario = await loadScenario(name, { builtins });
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

interface ArmPlan {
  arms: PlannedArm[];
  /** With that arm's docs. */
  scenarioOf(arm: PlannedArm): LoadedScenario;
  /** The user's files that any arm is made from. */
  sources: string[];
  warnings: RunWarning[];
}

/** `brief` is the request that the arms share. */
async function planArms(
  scenario: LoadedScenario,
  { arms: typed, compare }: RunRequest,
  brief: string,
): Promise<ArmPlan> {
  const resolved = await resolveArms(scenario, typed ?? (compare && ["html"]), brief);
  if (compare && resolved.length > 1)
    throw usageError(
      "usage",
      "--compare makes the two arms, which must differ in nothing else.",
      "Give --arms one mode.",
    );
  const parts = differingParts([scenario, ...resolved.map((arm) => arm.scenario)]).slice(1);
  const planned = resolved.map(({ name, mode, env, prompt, scenario: { withheld } }, index): PlannedArm => {
    const docs = parts[index] ?? {};
    return {
      name,
      mode: mode.name,
      env,
      prompt,
      noDocsPrompt:
        scenario.servesAnything && mode.name === "none" ? noDocsPrompt(prompt ?? brief, scenario) : undefined,
      withheld: withheld && [...withheld],
      docs: Object.keys(docs).length > 0 ? docs : undefined,
    };
  });
  const arms = withComparison(planned, compare);
  return {
    arms,
    scenarioOf: (arm) =>
      (compare ? resolved[0] : resolved.find(({ name }) => name === arm.name))?.scenario ?? scenario,
    sources: [
      ...new Set([scenario, ...resolved.map((arm) => arm.scenario)].flatMap(({ sources }) => sources)),
    ],
    warnings: [
      ...sameArmWarnings(arms, brief),
      ...traceWarnings(scenario, resolved),
      ...resolved.flatMap(withheldPageWarnings),
    ],
  };
}

/** The first arm is the control. */
function sameArmWarnings([control, ...others]: readonly PlannedArm[], brief: string): RunWarning[] {
  if (!control) return [];
  return others
    .filter((arm) => differencesBetween(control, arm, brief).length === 0)
    .map(({ name }) => ({ code: "same_arms", arm: name, control: control.name }));
}

/** An arm that withholds a page breaks the trace on purpose. */
function traceWarnings(base: LoadedScenario, arms: readonly ScenarioArm[]): RunWarning[] {
  const versions = Map.groupBy(
    arms.filter(({ scenario }) => !scenario.withheld),
    ({ scenario }) => scenario,
  );
  return [...versions].flatMap(([scenario, [arm]]) => {
    const problems = base.outcomes.length > 0 ? traceScenario(scenario, { eachOnce: true }).problems : [];
    return problems.length > 0
      ? { code: "trace_fails", arm: scenario === base ? undefined : arm?.name, problems }
      : [];
  });
}

function withheldPageWarnings({ name, mode, scenario: { withheld, corpus } }: ScenarioArm): RunWarning[] {
  return withheld && !corpus.rendered && mode.surfaces.has("html")
    ? [{ code: "withheld_page_in_site", arm: name }]
    : [];
}
