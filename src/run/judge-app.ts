import { OWN_REGISTRY } from "../grade/app/run-step.ts";
import { checkApp } from "../grade/check.ts";
import type { Build } from "../grade/grader.ts";
import { type AttemptCheck, NO_APP_CHECK } from "../record/formats/attempt.ts";
import type { CheckResult } from "../record/formats/check.ts";
import { faultFrom } from "../record/formats/fault.ts";
import { sealNames } from "../record/seals/ledger.ts";
import { EXIT, PdeskError } from "../system/error.ts";
import type { TrialSetting } from "./plan.ts";
import type { Judgement } from "./rounds.ts";
import type { ScenarioTask } from "./scenario-trial.ts";
import { aboutWorkspace, sealWorkspace } from "./seal-workspace.ts";

/** Files that hold no program. A workspace of nothing else has no app that a reviewer could find either. */
const NO_PROGRAM = /\.(md|txt|log|html?|json|ya?ml|xml|tgz)$/i;
const PAGE = /\.html?$/i;

/** Seals the workspace and grades it. An app that pdesk cannot take up is left to a reviewer, never failed. */
export async function judgeApp(
  setting: Pick<TrialSetting, "stem" | "workspace" | "confinement" | "signal" | "now" | "onProgress">,
  { scenario, grader, assigned }: Pick<ScenarioTask, "scenario" | "grader" | "assigned">,
  log: string,
  build?: Build,
): Promise<Judgement> {
  const { workspace, confinement, signal, now, onProgress } = setting;
  const folder = `${setting.stem}.trial`;
  const sealsBefore = sealNames(folder).length;
  const unjudged = async (reason: string): Promise<Judgement> => {
    const isSealed = sealNames(folder).length > sealsBefore;
    const flags = isSealed ? [] : (await sealWorkspace(setting)).flags;
    const files = new Bun.Glob("**").scanSync({ cwd: workspace });
    // The built-in briefs need a server. On a user's own API, a page that calls it may be the whole app.
    const mayBeApp = (file: string): boolean =>
      !NO_PROGRAM.test(file) || (grader?.acceptsPageAlone === true && PAGE.test(file));
    if (!grader || Iterator.from(files).some(mayBeApp))
      return { status: "undetermined", checks: [], flags, reason };
    return {
      status: "fail",
      checks: [{ name: NO_APP_CHECK, status: "fail", observed: "The folder holds no program." }],
      flags,
    };
  };
  if (!grader) return unjudged("The scenario has no grader.");

  let result: CheckResult;
  try {
    const request = { scenario, grader, build, app: workspace, trial: log, buildGoesOn: true };
    ({ result } = await checkApp({ ...request, confinement, signal, now, onProgress }));
  } catch (error) {
    signal.throwIfAborted();
    const fault = faultFrom(error, "unknown");
    const judgement = await unjudged(aboutWorkspace(fault.reason, workspace));
    const isOfTheApp =
      error instanceof PdeskError && (error.exitCode === EXIT.usage || error.code === OWN_REGISTRY);
    return isOfTheApp || judgement.status === "fail" ? judgement : { ...judgement, fault };
  }

  const unused = assigned?.unused(workspace);
  const checks: AttemptCheck[] = [
    ...failedSteps(result),
    ...result.checks.map(({ name, status, observed }) => ({ name, status, observed })),
    ...(unused ? [{ name: "It uses the assigned package", status: "fail", observed: unused } as const] : []),
  ];
  const open = result.checks.filter(({ status }) => status === "undetermined");
  if (checks.some(({ status }) => status === "fail"))
    return { status: "fail", checks, flags: result.warnings };
  const reason =
    open.length > 0 ? `The grader could not decide: ${open.map(({ name }) => name).join("; ")}.` : undefined;
  return { status: reason ? "undetermined" : "pass", checks, flags: result.warnings, reason };
}

/** They decide nothing, but where checks failed they are part of what was seen, and a repair needs them. */
function failedSteps({ checks, steps = [] }: CheckResult): AttemptCheck[] {
  if (!checks.some(({ status }) => status === "fail")) return [];
  const failed = new Map(steps.filter(({ status }) => status === "fail").map((step) => [step.name, step]));
  return Array.from(failed.values(), ({ name, observed, output }) => ({
    name: `Its ${name} step`,
    status: "fail",
    observed: [observed, ...output].join("\n"),
  }));
}
