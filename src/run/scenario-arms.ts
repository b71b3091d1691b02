import { differencesBetween } from "../score/experiment/differences.ts";
import { differingParts } from "../serve/docs/differing-parts.ts";
import { noDocsPrompt } from "../serve/sandbox/no-docs-prompt.ts";
import { resolveArms, type ScenarioArm } from "../serve/scenario/arms.ts";
import type { LoadedScenario } from "../serve/scenario/load.ts";
import { traceScenario } from "../serve/scenario/trace.ts";
import type { RunWarning } from "../show/run-warning.ts";
import { usageError } from "../system/error.ts";
import { type RunRequest, withComparison } from "./plan.ts";
import type { PlannedArm } from "./task.ts";

export interface ArmPlan {
  arms: PlannedArm[];
  /** With that arm's docs. */
  scenarioOf(arm: PlannedArm): LoadedScenario;
  /** The user's files that any arm is made from. */
  sources: string[];
  warnings: RunWarning[];
}

/** `brief` is the request that the arms share. */
export async function planArms(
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
    warnings: [...twins(arms, brief), ...brokenTraces(scenario, resolved), ...resolved.flatMap(leaks)],
  };
}

function twins([control, ...others]: readonly PlannedArm[], brief: string): RunWarning[] {
  if (!control) return [];
  return others
    .filter((arm) => differencesBetween(control, arm, brief).length === 0)
    .map(({ name }) => ({ code: "same_arms", arm: name, control: control.name }));
}

/** An arm that withholds a page breaks the trace on purpose. */
function brokenTraces(base: LoadedScenario, arms: readonly ScenarioArm[]): RunWarning[] {
  const versions = Map.groupBy(
    arms.filter(({ scenario }) => !scenario.withheld),
    ({ scenario }) => scenario,
  );
  return [...versions].flatMap(([scenario, [arm]]) => {
    const all = base.outcomes.length > 0 ? traceScenario(scenario).problems : [];
    // A strict scenario has an unlinked page both under its outcome and by itself.
    const problems = all.filter((problem) => !all.some((other) => other.endsWith(`: ${problem}`)));
    return problems.length > 0
      ? { code: "trace_fails", arm: scenario === base ? undefined : arm?.name, problems }
      : [];
  });
}

function leaks({ name, mode, scenario: { withheld, corpus } }: ScenarioArm): RunWarning[] {
  return withheld && !corpus.rendered && mode.surfaces.has("html")
    ? [{ code: "withheld_page_in_site", arm: name }]
    : [];
}
