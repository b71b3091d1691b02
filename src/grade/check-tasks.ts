import { basename, join } from "node:path";
import { type CheckResult, STARTER_TESTS, type VerdictStatus } from "../record/formats/check.ts";
import { COMMAND_KEYS } from "../record/formats/scenario-step.ts";
import type { TasksResult, TaskWarning, TestedApp, TestedTask } from "../record/formats/task-check.ts";
import { giveawayFinder } from "../serve/scenario/giveaways.ts";
import type { ScenarioTask } from "../serve/scenario/tasks.ts";
import { PLACEHOLDER } from "../serve/scenario/variables.ts";
import { PdeskError } from "../system/error.ts";
import { freePort } from "../system/http/listen.ts";
import { loggedAs, progress, withoutProgress } from "../system/log.ts";
import { scratchFolder } from "../system/process/scratch-folder.ts";
import { singleQuotedIn } from "../system/shell/parse.ts";
import { type CheckRequest, checkApp, isOfTheApp } from "./check.ts";
import type { Grader } from "./grader.ts";
import { starterInstaller } from "./starter/install.ts";

export interface TasksRequest extends Omit<CheckRequest, "task" | "starter" | "grader" | "app" | "trial"> {
  /** A task with no evidence has no grader. */
  tasks: readonly { task: ScenarioTask; grader: Grader | undefined }[];
}

type OwnApp = Pick<TestedApp, "role" | "folder">;

/**
 * Tests the tasks themselves, by grading their own apps as `run` would grade an agent's. They go one at a time, as they
 * may share the state of the API. Nothing is kept unless `out` is given.
 */
export async function checkTasks({
  tasks,
  out,
  ...request
}: TasksRequest): Promise<TasksResult<TaskWarning>> {
  const { scenario } = request;
  await using held = new AsyncDisposableStack();
  const results = out ?? held.use(scratchFolder()).path;
  const [install, giveawaysOf] = [starterInstaller(), giveawayFinder(scenario)];
  const tested: TestedTask[] = [];
  const warnings: TaskWarning[] = [];

  for (const { task, grader } of tasks) {
    const name = task.id ?? scenario.name;
    const warn = (code: "no_reference" | "no_wrong_app" | "no_evidence" | "starter_tests_fail"): number =>
      warnings.push({ task: name, code });
    if (!grader) warn("no_evidence");
    if (!task.reference) warn("no_reference");
    if (task.wrong.length === 0) warn("no_wrong_app");
    warnings.push(...giveawaysOf(task).map((each) => ({ task: name, code: "giveaway" as const, ...each })));

    const starter = grader && task.starter && (await install(await task.starter.read(), request, held));
    const apps: TestedApp[] = [];
    for (const [index, app] of appsOf(task).entries()) {
      const label = app.role === "wrong" ? basename(app.folder) : app.role;
      const place = join(results, task.id ?? "", `${index + 1}-${label}`);
      // These apps were built with no earlier account, and under no other confinement.
      const asked = grader && { ...request, task, starter, grader, app: app.folder, out: place, build: {} };
      if (asked) progress(`Grading ${name}: ${label}`);
      const found =
        asked && (await loggedAs(`${name} ${label}`, () => withoutProgress(() => resultOf(asked))));
      apps.push(testedApp(app, found, apps.find(({ role }) => role === "reference")?.caughtBy ?? []));
      if (app.role === "starter" && failsOwnTests(found)) warn("starter_tests_fail");
      if (app.role !== "reference" || apps.at(-1)?.ok) continue;
      if (starter?.omitted.length)
        warnings.push({ task: name, code: "starter_omits", paths: starter.omitted });
      const variables = quotedVariables(task);
      if (variables.length > 0) warnings.push({ task: name, code: "quoted_variables", variables });
    }
    const failed = new Set(apps.flatMap(({ caughtBy }) => caughtBy));
    tested.push({
      task: name,
      passed: apps.length > 0 && apps.every(({ ok }) => ok),
      apps,
      neverFailed: task.outcomes.flatMap(({ id }) => (failed.has(id) ? [] : id)),
    });
  }
  const all = tested.flatMap(({ apps }) => apps);
  return {
    format: 1,
    scenario: scenario.name,
    passed: all.length > 0 && all.every(({ ok }) => ok),
    tasks: tested,
    warnings,
  };
}

function appsOf({ reference, starter, wrong }: ScenarioTask): OwnApp[] {
  return [
    ...(reference ? [{ role: "reference" as const, folder: reference }] : []),
    ...(starter ? [{ role: "starter" as const, folder: starter.folder }] : []),
    ...wrong.map((folder) => ({ role: "wrong" as const, folder })),
  ];
}

/** An app that pdesk cannot take up is undetermined, as in a run. A fault of the machine is thrown. */
async function resultOf(request: CheckRequest): Promise<CheckResult | PdeskError> {
  try {
    return (await checkApp(request)).result;
  } catch (error) {
    // The usual port is tried first, as a reference may have it built in.
    if (error instanceof PdeskError && error.code === "port_busy" && request.port === undefined)
      return await resultOf({ ...request, port: await freePort() });
    if (isOfTheApp(error) && !["usage", "bad_out"].includes(error.code)) return error;
    throw error;
  }
}

/** A check that fails the reference may fail every app, so it catches no other. */
function testedApp(
  app: OwnApp,
  found: CheckResult | PdeskError | undefined,
  failReference: readonly number[],
): TestedApp {
  const { checks = [], warnings = [], passed } = found instanceof PdeskError ? {} : (found ?? {});
  const caughtBy = checks.flatMap(({ id, status }) =>
    status === "fail" && !failReference.includes(id) ? id : [],
  );
  const status: VerdictStatus = passed ? "pass" : caughtBy.length > 0 ? "fail" : "undetermined";
  const expected = app.role === "reference" ? "pass" : "fail";
  return {
    ...{ ...app, expected, status, ok: status === expected, caughtBy },
    checks: checks.map(({ screenshot: _, ...check }) => check),
    error: found instanceof PdeskError ? `${found.message} ${found.remedy}` : undefined,
    warnings,
  };
}

/** In every other key, pdesk replaces `${NAME}` whatever stands round it, so a reader expects that of a command too. */
function quotedVariables({ source }: ScenarioTask): string[] {
  const quoted = source.config.outcomes
    .flatMap(({ evidence = [] }) => evidence)
    .flatMap((step) => [step.run, ...COMMAND_KEYS.map((key) => step[key])])
    .flatMap((line) => singleQuotedIn(line ?? ""));
  return [...new Set(quoted.flatMap((text) => text.match(PLACEHOLDER) ?? []))];
}

function failsOwnTests(found: CheckResult | PdeskError | undefined): boolean {
  if (!found || found instanceof PdeskError || !found.checks.some(({ name }) => name === STARTER_TESTS))
    return false;
  return found.steps?.findLast(({ name }) => name === "test")?.status === "fail";
}
