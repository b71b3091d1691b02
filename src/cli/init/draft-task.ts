import { existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { BUILTINS } from "../../builtin/index.ts";
import { isOfTheApp } from "../../grade/check.ts";
import { checkTasks } from "../../grade/check-tasks.ts";
import { graderOf } from "../../grade/grader.ts";
import { type InstalledStarter, starterInstaller } from "../../grade/starter/install.ts";
import { MOST_TASKS, type TaskConfig } from "../../record/formats/scenario.ts";
import type { TasksResult } from "../../record/formats/task-check.ts";
import type { Plan, RunRequest } from "../../run/plan.ts";
import { attemptsSoFar } from "../../run/results-folder.ts";
import { prepare, runExperiment } from "../../run/run.ts";
import { TIME_LIMIT_MS } from "../../run/scenario-plan.ts";
import { scenarioTask } from "../../run/scenario-task.ts";
import { seedStarter } from "../../run/seed-workspace.ts";
import type { Setup, Task, Trial } from "../../run/task.ts";
import type { Page } from "../../serve/docs/corpus.ts";
import { findPage } from "../../serve/docs/find-page.ts";
import { encodePath } from "../../serve/docs/paths.ts";
import { giveawayFinder } from "../../serve/scenario/giveaways.ts";
import { type LoadedScenario, loadScenario } from "../../serve/scenario/load.ts";
import { locateScenario, sourceOf } from "../../serve/scenario/scenario-file.ts";
import { loadTasks, type ScenarioTask, taskOf } from "../../serve/scenario/tasks.ts";
import { traceScenario } from "../../serve/scenario/trace.ts";
import { tasksForTerminal, taskWarningText, wordedTasks } from "../../show/check-tasks.ts";
import { checkWarningText } from "../../show/check-warnings.ts";
import type { DraftResult } from "../../show/init.ts";
import { isFolder, isInside } from "../../system/disk-paths.ts";
import { usageError } from "../../system/error.ts";
import { progress } from "../../system/log.ts";
import { requireGit } from "../../system/process/git.ts";
import { scratchFolder } from "../../system/process/scratch-folder.ts";
import { maskKnownIn } from "../../system/secrets/known.ts";
import { nameList } from "../../system/text/name-list.ts";
import type { ParsedYaml } from "../../system/text/yaml-file.ts";
import { addTask, isTaken, type NewTask, requireRoomForTask, tasksFolderOf } from "./add-task.ts";
import brief from "./draft-brief.txt" with { type: "text" };
import type { AppShape } from "./draft-outcomes.ts";
import { readDraft } from "./read-draft.ts";
import { APP_NAMES } from "./scenario-text.ts";
import { requireStarter } from "./survey.ts";

export interface DraftRequest extends Omit<RunRequest, "builtins" | "command" | "now"> {
  folder: string;
  /** The guide, by URL path or source file. */
  page: string;
  /** In place of the scenario's own. */
  starter?: string;
  app?: AppShape["kind"];
}

interface Drafting {
  request: DraftRequest;
  scenario: LoadedScenario;
  page: Page;
  /** The team's codebase. With none, the agent writes a starter. */
  starter: ScenarioTask["starter"];
  scratch: string;
  tries: Try[];
  /** What kept a draft from being checked, where that is the machine's or the API's doing. */
  fault?: unknown;
}

/** What became of one draft. It has a task only if it has no problems. */
interface Try {
  problems: string[];
  check?: TasksResult;
  task?: NewTask;
}

/**
 * Has an agent draft a task from a guide, and adds it to the scenario if it holds. The drafting is one attempt of a run
 * whose grader is `check`, so the agent has the confinement, the sandbox and the repairs of any other.
 */
export async function draftTask(request: DraftRequest): Promise<DraftResult> {
  const { folder, out, signal } = request;
  const file = locateScenario(resolve(folder));
  if (request.starter !== undefined) requireStarter(request.starter, folder);
  if (out !== undefined && existsSync(out) && !(isFolder(out) && readdirSync(out).length === 0))
    throw usageError("bad_out", `${out} is not empty.`, "Give --out a new folder.");
  await using scratch = scratchFolder();
  const scenario = await loadScenario(file, { builtins: BUILTINS, spareFolder: () => scratch.path });
  requireDraftable(scenario, file);
  const page = guideOf(scenario, request.page);

  const asking = taskOf(
    withOnly(scenario, file, {
      config: {
        id: "draft",
        prompt: `Write a test of an API's documentation, from its guide at {url}${encodePath(page.path)}`,
        starter: request.starter && resolve(request.starter),
        outcomes: [],
      },
      mistake: (key, problem, remedy) => usageError("usage", `--${key.join(".")} ${problem}.`, remedy),
    }),
  );
  const drafting: Drafting = {
    request,
    scenario,
    page,
    starter: asking.starter,
    scratch: scratch.path,
    tries: [],
  };
  const run: RunRequest = {
    ...request,
    builtins: BUILTINS,
    debrief: false,
    command: ["init", folder, "--from", request.page],
    now: Date.now,
  };
  const prepared = await prepare(planOf(drafting, asking), run);
  const results = out ?? join(scratch.path, "results");
  const stop = await runExperiment(prepared, results, run);
  if (stop) throw stop;
  signal.throwIfAborted();
  if (drafting.fault) throw drafting.fault;

  const rows = [...attemptsSoFar(results, prepared.experiment)];
  const { problems = [], check, task } = drafting.tries.at(-1) ?? {};
  const reason = task ? undefined : rows.at(-1)?.reason;
  return maskKnownIn({
    ...{
      format: 1 as const,
      kept: task !== undefined,
      page: page.path,
      tries: drafting.tries.length,
      check,
      out,
    },
    tokens: rows.reduce((sum, { tokens }) => sum + (tokens ?? 0), 0) || null,
    problems: reason ? [...problems, reason] : problems,
    task: task && addTask(scenario.source, file, task),
  });
}

function requireDraftable(
  { source, grader, startApi, tasks, shownFolders }: LoadedScenario,
  file: string,
): void {
  const refuse = (problem: string, remedy: string): Error =>
    usageError("bad_scenario", `${file} ${problem}.`, remedy);
  if (grader !== undefined || source.config.api?.mock)
    throw refuse(
      "uses a built-in mock or grader, which takes no other task",
      "Start one for your own API with --docs.",
    );
  if (!startApi) throw refuse("has no test API to try a draft on", "Set api.upstream or api.command.");
  if (tasks.length >= MOST_TASKS) throw refuse(`has ${MOST_TASKS} tasks already`, "Split the suite.");
  if (source.config.arms?.some((arm) => typeof arm !== "string" && arm.prompt !== undefined))
    throw refuse("has an arm with a prompt of its own, which a suite cannot have", "Give the arm a hint.");
  // The scenario's own folder is left out of docs that lie around it.
  const place = tasksFolderOf(source);
  const isLeftOut = (shown: string): boolean =>
    !isInside(source.folder, shown) && isInside(source.folder, place);
  if (shownFolders.some((shown) => isInside(shown, place) && !isLeftOut(shown)))
    throw refuse(`would serve ${place} as docs, answers and all`, "Give the docs a folder of their own.");
  requireRoomForTask(source, file);
}

function guideOf({ corpus }: LoadedScenario, name: string): Page {
  const page =
    findPage(corpus, name) ??
    corpus.pages.find(({ source }) => source && resolve(name).endsWith(`/${source}`) && existsSync(name));
  if (page) return page;
  const word =
    name
      .toLowerCase()
      .replace(/\.\w+$|\/$/, "")
      .split("/")
      .at(-1)
      ?.slice(0, 4) ?? "";
  const paths = corpus.pages.map(({ path }) => path);
  const alike = paths.filter((path) => path.toLowerCase().includes(word));
  const remedy = `Give its URL path or its source file. There are ${nameList(alike.length > 0 ? alike : paths)}.`;
  throw usageError("unknown_page", `The docs have no page "${name}".`, remedy);
}

/** The scenario as it would be with one more task, narrowed to that task. The others still decide what a starter must hide. */
function withOnly(scenario: LoadedScenario, file: string, task: ParsedYaml<TaskConfig>): LoadedScenario {
  const source = { ...scenario.source, tasks: [...scenario.source.tasks, sourceOf(task, file)] };
  return { ...scenario, tasks: loadTasks(source, undefined).slice(-1) };
}

function planOf(drafting: Drafting, asking: ScenarioTask): Plan {
  const { request, scenario, starter } = drafting;
  const { timeoutMs = TIME_LIMIT_MS } = request;
  const installStarter = starterInstaller();
  // The workspace holds a whole draft, of which the starter is only one folder.
  const task = { ...asking, starter: undefined };
  const served = { ...scenario, tasks: [task] };
  const serving = scenarioTask({
    ...{ scenario: served, task, prompt: task.prompt, timeoutMs, installStarter },
    scenarioOf: () => served,
    grader: undefined,
  });
  let installed: InstalledStarter | undefined;
  const draft: Task = {
    ...serving,
    requireTools: () => requireGit("A task with a starter"),
    async prepare(machine, held) {
      installed = starter && (await installStarter(await starter.read(), machine, held));
    },
    async open(trial) {
      drafting.fault = undefined;
      if (installed) await seedStarter(installed, join(trial.workspace, "starter"), trial.signal);
      return setupOf(drafting, serving, trial);
    },
  };
  return {
    ...{
      kind: "scenario",
      name: scenario.name,
      tasks: [draft],
      timeoutMs,
      k: 1,
      warnings: [],
      needsMcp: "docs",
    },
    arms: [{ name: "draft", mode: "full", env: {} }],
    digests: { docs: scenario.corpus.digest, scenario: scenario.digest },
    sources: [...scenario.sources, ...(starter ? [starter.folder] : [])],
  };
}

function setupOf(drafting: Drafting, serving: Task, trial: Trial): Setup {
  let sandboxUrl = "";
  return {
    async startRound(running) {
      // The test server and the account end with the round, as the check starts its own and may need the port.
      const round = await (await serving.open(trial, running)).startRound(running);
      const { prompt, env } = round.assignment;
      sandboxUrl = round.assignment.sandboxUrl ?? "";
      const assignment = {
        ...round.assignment,
        prompt: `${prompt}\n\n${briefOf(drafting)}`,
        env: { ...env, PDESK_SANDBOX_URL: sandboxUrl },
      };
      return { ...round, assignment };
    },
    async grade() {
      const tried = await tryDraft(drafting, trial, sandboxUrl).catch((error: unknown): Try => {
        if (isOfTheApp(error)) return { problems: [`${error.message} ${error.remedy}`] };
        drafting.fault = error;
        throw error;
      });
      const place = join(drafting.scratch, String(drafting.tries.length));
      const problems = tried.problems.map((each) =>
        each.replaceAll(`${place}/`, "").replaceAll(`${trial.workspace}/`, ""),
      );
      drafting.tries.push({ ...tried, problems: maskKnownIn(problems) });
      if (!tried.task) progress(`The draft does not hold: ${problems[0]?.split("\n").at(-1)}`);
      return {
        status: tried.task ? "pass" : "fail",
        checks: maskKnownIn(problems).map((observed, index) => ({
          id: index + 1,
          name: "The draft",
          status: "fail",
          observed,
        })),
        flags: [],
      };
    },
  };
}

function briefOf({ request, scenario, page, starter }: Drafting): string {
  const { tasks, name, baseUrl } = scenario;
  const slots: Record<string, string> = {
    page: page.path,
    app: request.app
      ? `Make it a ${APP_NAMES[request.app]}.`
      : starter
        ? "It must fit the codebase in starter/."
        : "Make it a command-line program, unless the guide calls for a back end or a page.",
    starter: starter
      ? "The team's codebase, which the builder is given. Read it and leave it as it is: your changes to it are dropped."
      : "A small working codebase that the builder is given, which lacks the feature and gives no hint of it. It needs few packages or none, and tests of its own that pass.",
    address: baseUrl?.variable ?? "PDESK_SANDBOX_URL",
    taken: nameList(
      tasks.map(({ id = name }) => id),
      MOST_TASKS,
    ),
    example: (tasks[0]?.prompt ?? "").trim().replace(/^/gm, "> "),
  };
  return brief.replace(/@(\w+)@/g, (_, slot: string) => slots[slot] ?? "");
}

/** What can be told by reading comes first, as grading the apps takes far longer. */
async function tryDraft(
  drafting: Drafting,
  { workspace, confinement, signal, now }: Trial,
  sandboxUrl: string,
): Promise<Try> {
  const { request, page, starter, scratch, tries } = drafting;
  const { corpus, source, tasks } = drafting.scenario;
  const folder = join(scratch, String(tries.length));
  const draft = readDraft(workspace, folder, {
    hasOwnStarter: !starter,
    isPublished: (secret) =>
      tasks.some(({ prompt }) => prompt.includes(secret)) ||
      corpus.pages.some((each) => each.markdown().includes(secret)),
  });
  const { config, mistake } = draft;
  if (request.starter !== undefined) config.starter = resolve(request.starter);
  if (isTaken(source, config.id)) throw mistake(["id"], "is taken", "Choose another.");
  const scenario = withOnly(drafting.scenario, join(folder, "task.yaml"), draft);
  const task = taskOf(scenario);
  const grader = await graderOf(scenario, task, BUILTINS);

  const { outcomes } = config;
  const { host } = new URL(sandboxUrl);
  const unmet = [
    !outcomes.some(({ evidence }) => evidence?.some(({ calls }) => calls)) &&
      "No step has `calls`, so an app that never uses the API could pass.",
    !outcomes.some(({ pages }) => pages.some((each) => findPage(corpus, each) === page)) &&
      `No outcome lists the guide ${page.path} in its \`pages\`.`,
    outcomes.some(({ evidence }) => evidence?.some(({ hidden }) => hidden)) &&
      scenario.shownFolders.some((shown) => isInside(shown, tasksFolderOf(source))) &&
      "This scenario lies among its docs, so it can have no hidden tests. Use other evidence.",
    JSON.stringify(config).includes(host) &&
      `task.yaml names ${host}, which will change. Write {url} in the prompt, and $PDESK_SANDBOX_URL in a command.`,
    ...giveawayFinder(scenario)(task).map((each) =>
      taskWarningText({ task: config.id, code: "giveaway", ...each }),
    ),
    ...traceProblems(scenario),
  ].filter((each) => each !== false);
  if (unmet.length > 0) return { problems: unmet };

  const checked = await checkTasks({
    scenario,
    tasks: [{ task, grader }],
    confinement,
    signal,
    now,
    describe: checkWarningText,
  });
  const check = wordedTasks(checked);
  // The team's own codebase may have failing tests, which are not the agent's to mend.
  const warnings = checked.warnings.filter(({ code }) => !(starter && code === "starter_tests_fail"));
  const problems = [
    ...warnings.map(taskWarningText),
    ...(check.passed ? [] : [tasksForTerminal(check, folder)]),
  ];
  for (const app of check.tasks.flatMap(({ apps }) => apps))
    app.folder = app.folder.replace(`${folder}/`, "");
  return { problems, check, task: problems.length === 0 ? draft : undefined };
}

/** Those that the draft brings. The docs may have others of their own. */
function traceProblems(scenario: LoadedScenario): string[] {
  const known = new Set(traceScenario({ ...scenario, tasks: [] }).problems);
  return traceScenario(scenario).problems.filter((each) => !known.has(each));
}
