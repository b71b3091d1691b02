import { checkApp, isOfTheApp } from "../grade/check.ts";
import type { Build, Grader } from "../grade/grader.ts";
import type { InstalledStarter } from "../grade/starter/install.ts";
import { type AttemptCheck, NO_APP_CHECK } from "../record/formats/attempt.ts";
import { type CheckResult, STARTER_TESTS, type Step } from "../record/formats/check.ts";
import { faultFrom } from "../record/formats/fault.ts";
import type { LoadedScenario } from "../serve/scenario/load.ts";
import type { ScenarioTask } from "../serve/scenario/tasks.ts";
import { checkWarningText } from "../show/check-warnings.ts";
import type { PackageAssignment } from "./builtin.ts";
import type { SealedWork } from "./seal-workspace.ts";
import type { Grade, Trial } from "./task.ts";

/** Files that hold no program. A workspace of nothing else has no app that a reviewer could find either. */
const NO_PROGRAM = /\.(md|txt|log|html?|json|ya?ml|xml|tgz)$/i;
const PAGE = /\.html?$/i;

export interface AppGrading {
  scenario: LoadedScenario;
  task: ScenarioTask;
  /** The task's, where it is installed already. */
  starter?: InstalledStarter;
  grader: Grader | undefined;
  assigned?: PackageAssignment;
}

/** Grades the app in a trial's workspace, which is sealed already. `build` is absent in Harbor's verifier. */
export async function gradeApp(
  { scenario, task, starter, grader, assigned }: AppGrading,
  { workspace, log, confinement, signal, now }: Omit<Trial, "arm" | "agent">,
  { submission }: SealedWork,
  build?: Build,
): Promise<Grade> {
  if (!grader) return { status: "undetermined", checks: [], flags: [], undecided: { code: "no_grader" } };
  let result: CheckResult;
  try {
    const request = {
      scenario,
      task,
      grader,
      build,
      submission,
      app: workspace,
      trial: log,
      buildGoesOn: true,
    };
    ({ result } = await checkApp({
      ...request,
      starter,
      describe: checkWarningText,
      confinement,
      signal,
      now,
    }));
  } catch (error) {
    signal.throwIfAborted();
    return notChecked(error, workspace, grader);
  }

  const unused = assigned?.unused(workspace);
  const checks: AttemptCheck[] = [
    ...failedSteps(result),
    ...result.checks.map(({ name, status, observed }) => ({ name, status, observed })),
    ...(unused ? [{ name: "It uses the assigned package", status: "fail", observed: unused } as const] : []),
  ];
  const flags = result.warnings ?? [];
  if (checks.some(({ status }) => status === "fail")) return { status: "fail", checks, flags };
  const names = checks.flatMap(({ name, status }) => (status === "undetermined" ? name : []));
  if (names.length === 0) return { status: "pass", checks, flags };
  return { status: "undetermined", checks, flags, undecided: { code: "open_checks", names } };
}

/** An app that pdesk cannot take up is left to a reviewer. Only a workspace with no app at all fails. */
function notChecked(error: unknown, workspace: string, { acceptsPageAlone }: Grader): Grade {
  const files = Iterator.from(new Bun.Glob("**").scanSync({ cwd: workspace }));
  if (!files.some((file) => !NO_PROGRAM.test(file) || (acceptsPageAlone && PAGE.test(file)))) {
    const check: AttemptCheck = {
      name: NO_APP_CHECK,
      status: "fail",
      observed: "The folder holds no program.",
    };
    return { status: "fail", checks: [check], flags: [] };
  }
  const fault = faultFrom(error, "unknown");
  return {
    status: "undetermined",
    checks: [],
    flags: [],
    undecided: { code: "not_checked", fault, workspace },
    fault: isOfTheApp(error) ? undefined : fault,
  };
}

/** They decide nothing, but where checks failed they are part of what was seen, and a repair needs them. */
function failedSteps({ checks, steps = [] }: CheckResult): AttemptCheck[] {
  if (!checks.some(({ status }) => status === "fail")) return [];
  // The starter's tests have a check of their own, which leaves out those that failed before the agent began.
  const isChecked = ({ name }: Step): boolean =>
    name === "test" && checks.some((check) => check.name === STARTER_TESTS);
  const failed = new Map(
    steps.filter((step) => step.status === "fail" && !isChecked(step)).map((step) => [step.name, step]),
  );
  return Array.from(failed.values(), ({ name, observed, output }) => ({
    name: `Its ${name} step`,
    status: "fail",
    observed: [observed, ...output].join("\n"),
  }));
}
