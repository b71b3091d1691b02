import { traceScenario } from "../findings/trace.ts";
import { differencesBetween } from "../score/experiment/differences.ts";
import { differingParts } from "../serve/docs/differing-parts.ts";
import { noDocsPrompt } from "../serve/sandbox/no-docs-prompt.ts";
import { resolveArms, type ScenarioArm } from "../serve/scenario/arms.ts";
import type { LoadedScenario } from "../serve/scenario/load.ts";
import { usageError } from "../system/error.ts";
import { type PlannedArm, type RunRequest, withComparison } from "./plan.ts";

export interface ArmPlan {
  arms: PlannedArm[];
  /** With that arm's docs. */
  scenarioOf(arm: PlannedArm): LoadedScenario;
  /** The user's files that any arm is made from. */
  sources: string[];
  warnings: string[];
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

function twins([control, ...others]: readonly PlannedArm[], brief: string): string[] {
  return others
    .filter((arm) => control && differencesBetween(control, arm, brief).length === 0)
    .map(
      ({ name }) =>
        `The arm ${name} differs from ${control?.name} in nothing, so any difference between them is chance.`,
    );
}

/** An arm that withholds a page breaks the trace on purpose. */
function brokenTraces(base: LoadedScenario, arms: readonly ScenarioArm[]): string[] {
  const versions = Map.groupBy(
    arms.filter(({ scenario }) => !scenario.withheld),
    ({ scenario }) => scenario,
  );
  return [...versions].flatMap(([scenario, [arm]]) => {
    const all = base.outcomes.length > 0 ? traceScenario(scenario).problems : [];
    // A strict scenario has an unlinked page both under its outcome and by itself.
    const problems = all.filter((problem) => !all.some((other) => other.endsWith(`: ${problem}`)));
    const whose = scenario === base ? "The docs" : `The docs of ${arm?.name}`;
    return problems.length > 0
      ? `${whose} fail \`pdesk trace\`, and what fails for that reason is not the agent's fault: ${problems.slice(0, 3).join("; ")}.`
      : [];
  });
}

function leaks({ name, mode, scenario: { withheld, corpus } }: ScenarioArm): string[] {
  return withheld && !corpus.rendered && mode.surfaces.has("html")
    ? [`${name} withholds a page of a built site, whose scripts or search index may still hold its text.`]
    : [];
}
