import { readFileSync } from "node:fs";
import { listOf } from "../../record/formats/scenario-fields.ts";
import type { EvidenceStep } from "../../record/formats/scenario-step.ts";
import { findOperation } from "../../serve/docs/openapi/spec.ts";
import type { LoadedScenario } from "../../serve/scenario/load.ts";
import { chooseScheme } from "../../serve/webhooks/schemes/choose.ts";
import { PdeskError, reasonOf } from "../../system/error.ts";
import type { KeyPath } from "../../system/text/yaml-file.ts";
import { ROUTE } from "./calls.ts";
import { type Judge, loadScript } from "./script.ts";

const EVIDENCE = ["calls", "text", "webhook", "command", "script", "run"] as const;
const IN_THE_PAGE = ["open", "fill", "press", "for", "via", "webhook"] as const;

/** A scenario's evidence, checked before any app is sealed or any agent is started. */
export interface GradingPlan {
  outcomes: { id: number; title: string; steps: readonly EvidenceStep[] | undefined }[];
  scripts: Map<string, Judge>;
  /** Of the scripts' files, by name. */
  digests: Record<string, string>;
  /** False where every outcome runs a program and none needs a page. */
  serves: boolean;
}

/** Undefined where no outcome lists any. */
export async function planGrading(scenario: LoadedScenario): Promise<GradingPlan | undefined> {
  const { config, mistake, onDisk } = scenario.source;
  if (!config.outcomes.some(({ evidence }) => evidence)) return undefined;
  const plan: GradingPlan = { outcomes: [], scripts: new Map(), digests: {}, serves: false };
  for (const [index, { id = index + 1, title, evidence: steps }] of config.outcomes.entries()) {
    plan.outcomes.push({ id, title, steps });
    if (!steps) continue;
    const key = ["outcomes", index, "evidence"];
    if (config.api?.mock) throw mistake(key, "needs an API of your own", "Use api.upstream or api.command.");
    if (!has(steps, EVIDENCE))
      throw mistake(
        key,
        "has nothing that an app must do, so an empty one would pass",
        `Add one of: ${EVIDENCE.join(", ")}.`,
      );
    plan.serves ||= has(steps, IN_THE_PAGE) || !has(steps, ["run"]);
    for (const [place, step] of steps.entries()) {
      checkStep(scenario, step, [...key, place]);
      if (step.script === undefined || plan.scripts.has(step.script)) continue;
      const scriptKey = [...key, place, "script"];
      const path = onDisk(scriptKey, step.script, "file");
      plan.digests[step.script] = Bun.SHA256.hash(readFileSync(path), "hex");
      const judge = await loadScript(path).catch((error: unknown) => {
        const first = error instanceof AggregateError ? error.errors[0] : error;
        const remedy =
          "It must export a function, as in `export default async ({ page, calls }) => pass(…)`.";
        throw mistake(scriptKey, `does not load: ${reasonOf(first).replace(/^\w+Message: /, "")}`, remedy);
      });
      plan.scripts.set(step.script, judge);
    }
  }
  return plan;
}

function has(steps: readonly EvidenceStep[], keys: readonly (keyof EvidenceStep)[]): boolean {
  return steps.some((step) => keys.some((key) => step[key] !== undefined));
}

function checkStep(
  { source: { config, mistake }, operations, startApi }: LoadedScenario,
  step: EvidenceStep,
  key: KeyPath,
): void {
  const needs = (name: keyof EvidenceStep, other: keyof EvidenceStep): void => {
    if (step[name] !== undefined && step[other] === undefined)
      throw mistake(
        [...key, name],
        `has no ${other} beside it`,
        "Put both in one step, with no dash before the second.",
      );
  };
  needs("as", "prepare");
  needs("notBeside", "text");
  needs("for", "press");
  const inPage = IN_THE_PAGE.find((name) => step[name] !== undefined);
  if (step.run !== undefined && inPage)
    throw mistake([...key, inPage], "cannot stand beside run", "Make them two steps.");
  if (step.webhook && (step.fill ?? step.press))
    throw mistake([...key, "webhook"], "cannot stand beside fill or press", "Make them two steps.");

  for (const name of ["calls", "never"] as const) {
    if (step[name] && !startApi)
      throw mistake([...key, name], "needs an API to see the calls of", "Set api.upstream or api.command.");
    const named = listOf(step[name]).flatMap((call) =>
      typeof call === "string" ? call : listOf(call.operation),
    );
    const unknown = named.find((each) => !ROUTE.test(each) && !findOperation(operations(), each));
    if (unknown !== undefined)
      throw mistake(
        [...key, name],
        `names ${unknown}, which ${operations().length > 0 ? "is not in the OpenAPI file" : "needs an OpenAPI file"}`,
        'Give an operationId, or a verb and path such as "POST /orders".',
      );
  }
  if (!step.webhook) return;
  if (config.setup === undefined && !config.outcomes.some(({ evidence = [] }) => has(evidence, ["prepare"])))
    throw mistake(
      [...key, "webhook", "secret"],
      "names a variable, and there is no setup to print it",
      `Add \`setup: echo ${step.webhook.secret}=…\`.`,
    );
  try {
    chooseScheme(step.webhook);
  } catch (error) {
    if (!(error instanceof PdeskError)) throw error;
    throw mistake(
      [...key, "webhook"],
      `cannot be signed: ${reasonOf(error)}`,
      "Check its scheme, headerPrefix and keyEncoding.",
    );
  }
}
