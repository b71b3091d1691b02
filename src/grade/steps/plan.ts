import type { EvidenceStep } from "../../record/formats/scenario-step.ts";
import type { LoadedScenario } from "../../serve/scenario/load.ts";
import type { KeyPath } from "../../system/text/yaml-file.ts";
import type { Script } from "./kinds/script.ts";
import { anyKey, KEY_RULES, keysThat, STEP_KINDS } from "./kinds.ts";
import type { ValidationContext } from "./step-kind.ts";

/** A scenario's evidence, checked before any app is sealed or any agent is started. */
export interface GradingPlan {
  outcomes: { id: number; title: string; steps: readonly EvidenceStep[] | undefined }[];
  scripts: Map<string, Script>;
  /** Of the scripts' files, by name. */
  digests: Record<string, string>;
  /** False where every outcome runs a program and none needs a page. */
  serves: boolean;
}

/** Undefined where no outcome lists any evidence. */
export async function planGrading(scenario: LoadedScenario): Promise<GradingPlan | undefined> {
  const { config, mistake } = scenario.source;
  if (!config.outcomes.some(({ evidence }) => evidence)) return undefined;
  const plan: GradingPlan = { outcomes: [], scripts: new Map(), digests: {}, serves: false };
  for (const [index, { id = index + 1, title, evidence: steps }] of config.outcomes.entries()) {
    plan.outcomes.push({ id, title, steps });
    if (!steps) continue;
    const key = ["outcomes", index, "evidence"];
    if (config.api?.mock) throw mistake(key, "needs an API of your own", "Use api.upstream or api.command.");
    if (!anyKey(steps, "isEvidence"))
      throw mistake(
        key,
        "has nothing that an app must do, so an empty one would pass",
        `Add one of: ${keysThat("isEvidence").join(", ")}.`,
      );
    plan.serves ||= anyKey(steps, "needsPage") || steps.every(({ run }) => run === undefined);
    for (const [place, step] of steps.entries()) await validateStep(scenario, plan, step, [...key, place]);
  }
  return plan;
}

async function validateStep(
  scenario: LoadedScenario,
  plan: GradingPlan,
  step: EvidenceStep,
  place: KeyPath,
): Promise<void> {
  const mistake: ValidationContext["mistake"] = (key, problem, remedy) =>
    scenario.source.mistake([...place, ...key], problem, remedy);
  for (const [key, { needs }] of KEY_RULES) {
    if (needs && step[key] !== undefined && step[needs] === undefined)
      throw mistake(
        [key],
        `has no ${needs} beside it`,
        "Put both in one step, with no dash before the second.",
      );
  }
  const pageKeys = keysThat("needsPage").filter((key) => step[key] !== undefined);
  for (const kind of STEP_KINDS) await kind.validate?.(step, { scenario, plan, place, pageKeys, mistake });
}
