import { type Grader, graderOf } from "../grade/grader.ts";
import { starterInstaller } from "../grade/starter/install.ts";
import { requestIn } from "../record/formats/experiment.ts";
import { findMode } from "../record/formats/mode.ts";
import type { ScenarioConfig } from "../record/formats/scenario.ts";
import { digestOfStarter } from "../record/starter.ts";
import { differencesBetween } from "../score/experiment/differences.ts";
import { differingParts } from "../serve/docs/differing-parts.ts";
import { digestsOfInstalls } from "../serve/docs/installs.ts";
import { noDocsPrompt } from "../serve/sandbox/no-docs-prompt.ts";
import { readPromptFile } from "../serve/sandbox/prompt-file.ts";
import { resolveArms, type ScenarioArm } from "../serve/scenario/arms.ts";
import { mayCallBack } from "../serve/scenario/backend.ts";
import { type LoadedScenario, loadScenario } from "../serve/scenario/load.ts";
import { type ScenarioTask, taskOf, tasksOf } from "../serve/scenario/tasks.ts";
import { traceScenario } from "../serve/scenario/trace.ts";
import type { RunWarning } from "../show/run-warning.ts";
import { usageError } from "../system/error.ts";
import { noArms, testsPackages, UNASSIGNED } from "./builtin.ts";
import { type Plan, type RunRequest, withComparison } from "./plan.ts";
import { scenarioTask } from "./scenario-task.ts";
import type { PlannedArm, Task } from "./task.ts";

export const TIME_LIMIT_MS = 30 * 60_000;

/** `name` is a built-in scenario's id, or a folder with a scenario.yaml. */
export async function planScenario(name: string, request: RunRequest): Promise<Plan> {
  return await planLoaded(await loadScenario(name, { builtins: request.builtins }), name, request);
}

export async function planLoaded(scenario: LoadedScenario, name: string, request: RunRequest): Promise<Plan> {
  const { builtins, signal } = request;
  const isSuite = scenario.source.config.tasks !== undefined;
  const chosen: GradedTask[] = [];
  for (const task of tasksOf(scenario, request.only))
    chosen.push({ task, grader: await graderOf(scenario, task, builtins) });
  const assignPackage =
    scenario.grader === undefined ? undefined : builtins.get(scenario.grader)?.assignPackage;
  if (request.package && !assignPackage) {
    const ids = [...builtins].flatMap(([id, builtin]) => (builtin.assignPackage ? id : []));
    throw usageError("usage", `--package is for ${ids.join(" or ")}.`, "Leave it out.");
  }
  if (request.tunnel && !scenario.servesAnything)
    throw usageError(
      "usage",
      `${scenario.name} has no docs of its own for a tunnel to serve.`,
      "Leave out --tunnel.",
    );
  const ungraded = chosen.find(({ grader }) => !grader)?.task;
  if (request.repairs > 0 && ungraded) {
    throw usageError(
      "no_grader",
      `pdesk has no grader for ${ungraded.id ?? scenario.name}, so a repair would hear of no failed check.`,
      "Leave out --repairs.",
    );
  }
  if (request.promptFile !== undefined && chosen.length > 1)
    throw usageError(
      "usage",
      "--prompt-file would replace the request of every task.",
      "Name one task with --only.",
    );
  const given = request.promptFile === undefined ? undefined : readPromptFile(request.promptFile);
  const { arms, scenarioOf, ...ofArms } = testsPackages(scenario, builtins)
    ? packageArms(scenario, request)
    : await planArms(scenario, request, isSuite ? undefined : (given ?? taskOf(scenario).prompt));
  const assigned = request.package && (await assignPackage?.(request.package, signal));
  const timeoutMs = request.timeoutMs ?? TIME_LIMIT_MS;

  const rewordsTasks = isSuite && scenario.servesAnything && arms.some(({ mode }) => mode === "none");
  const installStarter = starterInstaller();
  const tasks: Task[] = [];
  for (const { task, grader } of chosen) {
    const brief = given ?? task.prompt;
    tasks.push(
      scenarioTask({
        ...{ scenario, scenarioOf, task, grader, assigned, installStarter, timeoutMs },
        tunnel: request.tunnel,
        prompt: assigned?.promptFor(brief) ?? brief,
        noDocsPrompt: rewordsTasks ? noDocsPrompt(brief, scenario) : undefined,
        digest: isSuite || task.starter ? await digestOf({ task, grader }) : undefined,
      }),
    );
  }
  return {
    kind: "scenario",
    name: scenario.name,
    suite: isSuite || undefined,
    arms,
    tasks,
    digests: {
      docs: scenario.corpus.digest,
      scenario: scenario.digest,
      ...(!isSuite && chosen[0]?.grader?.digests),
      ...assigned?.digests,
    },
    timeoutMs,
    k: request.k ?? 1,
    upstream: upstreamOf(scenario.source.config),
    allow: assigned?.docsHost ? [assigned.docsHost] : [],
    sources: [...ofArms.sources, ...(assigned?.sources ?? [])],
    warnings: [...chosen.flatMap((each) => gradingWarnings(each, scenario.name)), ...ofArms.warnings],
    toCheck:
      !scenario.source.builtIn && chosen.some(({ grader }) => grader)
        ? {
            scenario: name,
            lacking: chosen.filter(({ task }) => !task.reference || task.wrong.length === 0).length,
            of: chosen.length,
          }
        : undefined,
    needsMcp: arms.some(({ mode }) => findMode(mode ?? "")?.surfaces.has("mcp")) ? "docs" : undefined,
  };
}

interface GradedTask {
  task: ScenarioTask;
  grader: Grader | undefined;
}

/** Of all that decides an attempt. The apps that test the task do not. */
async function digestOf({ task, grader }: GradedTask): Promise<string> {
  const starter = await task.starter?.read();
  const parts = [
    task.source.config.outcomes,
    task.test,
    grader?.digests,
    starter && digestOfStarter(starter),
  ];
  return Bun.SHA256.hash(JSON.stringify(parts), "hex");
}

function gradingWarnings(
  { task: { id: task, outcomes }, grader }: GradedTask,
  scenario: string,
): RunWarning[] {
  const warnings: RunWarning[] = [];
  if (!grader) warnings.push({ code: "no_grader", scenario: task ?? scenario });
  if (!grader && outcomes.length === 0) warnings.push({ code: "no_outcomes", task });
  if (grader?.unjudged?.length)
    warnings.push({ code: "outcomes_without_evidence", task, ids: grader.unjudged });
  return warnings;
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

/** `brief` is the request that the arms share. A suite has none, so its arms record only what they add to each task's. */
async function planArms(
  scenario: LoadedScenario,
  { arms: typed, compare, only }: RunRequest,
  brief: string | undefined,
): Promise<ArmPlan> {
  const resolved = await resolveArms(scenario, typed ?? (compare && ["html"]));
  if (compare && resolved.length > 1)
    throw usageError(
      "usage",
      "--compare makes the two arms, which must differ in nothing else.",
      "Give --arms one mode.",
    );
  const parts = differingParts([scenario, ...resolved.map((arm) => arm.scenario)]).slice(1);
  const planned = resolved.map((arm, index): PlannedArm => {
    const { name, mode, env, hint } = arm;
    const { withheld, installs } = arm.scenario;
    const docs = parts[index] ?? {};
    const prompt = brief === undefined ? undefined : requestIn(arm, brief);
    return {
      name,
      mode: mode.name,
      env,
      declared: (arm.agent ?? arm.model) ? { agent: arm.agent, model: arm.model } : undefined,
      prompt: prompt === brief ? undefined : prompt,
      hint: brief === undefined ? hint : undefined,
      noDocsPrompt:
        prompt && scenario.servesAnything && mode.name === "none"
          ? noDocsPrompt(prompt, scenario)
          : undefined,
      withheld: withheld && [...withheld],
      installs: installs && digestsOfInstalls(installs),
      docs: Object.keys(docs).length > 0 ? docs : undefined,
    };
  });
  const arms = withComparison(planned, compare);
  return {
    arms,
    scenarioOf: (arm) =>
      (compare ? resolved[0] : resolved.find(({ name }) => name === (arm.gridRow ?? arm.name)))?.scenario ??
      scenario,
    sources: [
      ...new Set([scenario, ...resolved.map((arm) => arm.scenario)].flatMap(({ sources }) => sources)),
    ],
    warnings: [...sameArmWarnings(arms, brief ?? ""), ...traceWarnings(scenario, resolved, only)],
  };
}

/** The first arm is the control. */
function sameArmWarnings([control, ...others]: readonly PlannedArm[], brief: string): RunWarning[] {
  if (!control) return [];
  return others
    .filter(
      (arm) =>
        Bun.deepEquals(arm.declared, control.declared) &&
        differencesBetween(control, arm, brief).length === 0,
    )
    .map(({ name }) => ({ code: "same_arms", arm: name, control: control.name }));
}

/** An arm that withholds a page breaks the trace on purpose. */
function traceWarnings(
  base: LoadedScenario,
  arms: readonly ScenarioArm[],
  only: RunRequest["only"],
): RunWarning[] {
  const versions = Map.groupBy(
    arms.filter(({ scenario }) => !scenario.withheld),
    ({ scenario }) => scenario.corpus,
  );
  return [...versions.values()].flatMap(([arm]) => {
    const scenario = arm?.scenario ?? base;
    const tasks = tasksOf(scenario, only).filter(({ outcomes }) => outcomes.length > 0);
    const problems =
      tasks.length > 0 ? traceScenario({ ...scenario, tasks }, { eachOnce: true }).problems : [];
    return problems.length > 0
      ? { code: "trace_fails", arm: scenario.corpus === base.corpus ? undefined : arm?.name, problems }
      : [];
  });
}
