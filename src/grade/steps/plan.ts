import type { EvidenceStep } from "../../record/formats/scenario-step.ts";
import type { LoadedScenario } from "../../serve/scenario/load.ts";
import type { ScenarioTask } from "../../serve/scenario/tasks.ts";
import type { HiddenTests } from "./hidden-tests.ts";
import type { Script } from "./kinds/script.ts";
import { anyKey, KEY_RULES, keysThat, STEP_KINDS } from "./kinds.ts";
import type { StepKey, ValidationContext } from "./step-kind.ts";

/** A task's evidence, checked before any app is sealed or any agent is started. */
export interface GradingPlan {
  outcomes: { id: number; title: string; steps: readonly EvidenceStep[] | undefined }[];
  scripts: Map<string, Script>;
  hiddenTests: Map<string, HiddenTests>;
  /** Of the scripts and the hidden tests, by name. */
  digests: Record<string, string>;
  /** False where every outcome only runs a program. */
  serves: boolean;
  /** False where every outcome only runs a program or sends requests. */
  showsPage: boolean;
}

/** Undefined where no outcome lists any evidence. */
export async function planGrading(
  scenario: LoadedScenario,
  task: ScenarioTask,
): Promise<GradingPlan | undefined> {
  const { config, mistake } = task.source;
  if (!config.outcomes.some(({ evidence }) => evidence)) return undefined;
  const plan: GradingPlan = {
    outcomes: [],
    scripts: new Map(),
    hiddenTests: new Map(),
    digests: {},
    serves: false,
    showsPage: false,
  };
  for (const [index, { id = index + 1, title, evidence: steps }] of config.outcomes.entries()) {
    plan.outcomes.push({ id, title, steps });
    if (!steps) continue;
    const key = ["outcomes", index, "evidence"];
    if (scenario.source.config.api?.mock)
      throw mistake(key, "needs an API of your own", "Use api.upstream or api.command.");
    if (!anyKey(steps, "isEvidence"))
      throw mistake(
        key,
        "has nothing that an app must do, so an empty one would pass",
        `Add one of: ${keysThat("isEvidence").join(", ")}.`,
      );
    plan.showsPage ||= needsBrowser(steps);
    plan.serves ||= plan.showsPage || anyKey(steps, "needsServer");
    for (const [at, step] of steps.entries())
      await validateStep(
        { scenario, task, plan, place: [...key, at], hasOutput: hasOutput(steps, at) },
        step,
      );
  }
  return plan;
}

/** Whether a file, or the output of the last action, stands for the page in one of the steps. */
function hasOutput(steps: readonly EvidenceStep[], at: number): boolean {
  const action = steps.slice(0, at + 1).findLast((step) => anyKey([step], "isAction"));
  return steps[at]?.file !== undefined || anyKey(action ? [action] : [], "givesOutput");
}

function needsBrowser(steps: readonly EvidenceStep[]): boolean {
  const readsPage = steps.some((step, at) => anyKey([step], "reads") && !hasOutput(steps, at));
  if (readsPage || anyKey(steps, "needsPage")) return true;
  if (anyKey(steps, "givesOutput")) return false;
  // Only its page can set the app going, unless a delivery does. A script may want the page even then.
  return !anyKey(steps, "isAction") || steps.some(({ script }) => script !== undefined);
}

async function validateStep(
  setting: Omit<ValidationContext, "pageKeys" | "mistake">,
  step: EvidenceStep,
): Promise<void> {
  const { task, place } = setting;
  const mistake: ValidationContext["mistake"] = (key, problem, remedy) =>
    task.source.mistake([...place, ...key], problem, remedy);
  for (const [key, { needs }] of KEY_RULES) {
    if (needs && step[key] !== undefined && step[needs] === undefined)
      throw mistake(
        [key],
        `has no ${needs} beside it`,
        "Put both in one step, with no dash before the second.",
      );
  }
  const isGiven = (key: StepKey): boolean => step[key] !== undefined;
  const pageKeys = keysThat("needsPage").filter(isGiven);
  const [giver] = keysThat("givesOutput").filter(isGiven);
  const rival = [...pageKeys, ...keysThat("isAction").filter(isGiven)].find((key) => key !== giver);
  if (giver && rival) throw mistake([rival], `cannot stand beside ${giver}`, "Make them two steps.");
  for (const kind of STEP_KINDS) await kind.validate?.(step, { ...setting, pageKeys, mistake });
}
