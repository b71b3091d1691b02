import { existsSync } from "node:fs";
import { join } from "node:path";
import { graderOf } from "../../grade/grader.ts";
import type { Touch } from "../../record/formats/change.ts";
import type { Surface } from "../../record/formats/mode.ts";
import { readRuns } from "../../record/runs/read-runs.ts";
import { trialReaders } from "../../record/trial-reader.ts";
import { gatherEvidence } from "../../score/evidence.ts";
import { coverageOf } from "../../serve/docs/coverage.ts";
import { differingParts } from "../../serve/docs/differing-parts.ts";
import { digestsOfInstalls } from "../../serve/docs/installs.ts";
import { resolveArm, resolveArms, type ScenarioArm } from "../../serve/scenario/arms.ts";
import type { LoadedScenario } from "../../serve/scenario/load.ts";
import type { ScenarioTask } from "../../serve/scenario/tasks.ts";
import { isFolder, isInside } from "../../system/disk-paths.ts";
import { usageError } from "../../system/error.ts";
import type { RunRequest } from "../plan.ts";
import { type Reading, readingOf, readsAny } from "./seen-attempt.ts";

/** Of each task, so that a large run does not slow the gate. */
const MOST_TRIALS = 100;
/** The parts of the docs that are no page, and that only one surface serves. */
const SURFACE_OF: Record<string, Surface> = {
  "llms.txt": "llms",
  "llms-full.txt": "llms",
  OpenAPI: "openapi",
  "docs MCP": "mcp",
  skills: "skills",
};

/** What each task's earlier trials read, by the task's id. */
export type EarlierReading = ReadonlyMap<string, Reading[]>;

/** The arm that a word names, or else the scenario's first that serves docs. */
export async function armToTry(scenario: LoadedScenario, word: string | undefined): Promise<ScenarioArm> {
  const listed = word === undefined ? await resolveArms(scenario, undefined) : [];
  return listed.find(({ mode }) => mode.name !== "none") ?? (await resolveArm(scenario, word ?? "html"));
}

/** The paths of the pages and files in which two versions differ, and the names of the other parts. */
export function changedParts(...versions: [LoadedScenario, LoadedScenario]): string[] {
  const [before = {}, after = {}] = differingParts(versions);
  const [one, other] = versions.map(({ installs }) => installs && digestsOfInstalls(installs));
  // A description is no part of a page's Markdown, but its HTML and llms.txt show it.
  const [then = [], now = []] = versions.map(({ corpus }) => corpus.pages);
  const descriptions = new Map(then.map(({ path, description }) => [path, description]));
  const described = now.filter(({ path, description }) => descriptions.get(path) !== description);
  return [
    ...new Set([...Object.keys({ ...before, ...after }), ...described.map(({ path }) => path)]),
    ...(Bun.deepEquals(one, other) ? [] : ["installed files"]),
  ];
}

export function idOf(task: ScenarioTask, scenario: LoadedScenario): string {
  return task.id ?? scenario.name;
}

/** The ids of the tasks that no attempt could pass without a reviewer. */
export async function ungradedTasks(scenario: LoadedScenario, { builtins }: RunRequest): Promise<string[]> {
  const ids: string[] = [];
  for (const task of scenario.tasks) {
    const grader = await graderOf(scenario, task, builtins);
    if (!grader || grader.unjudged?.length) ids.push(idOf(task, scenario));
  }
  return ids;
}

/** Why each task is touched by the difference between two versions of one arm. A task that is not has no entry. */
export function touchedTasks(
  before: ScenarioArm,
  after: ScenarioArm,
  earlier: EarlierReading,
): Map<string, Touch> {
  const versions = [before.scenario, after.scenario] as const;
  const { home } = after.scenario.corpus;
  const changed = changedParts(...versions).filter((part) => {
    const surface = SURFACE_OF[part.split("/")[0] ?? ""];
    // A home page that pdesk makes lists every page, so it changes with any title.
    return surface ? after.mode.surfaces.has(surface) : part !== home.path || home.source !== null;
  });
  const isForAll = changed.some((part) => !part.startsWith("/") || part === home.path);
  const touches =
    changed.length === 0
      ? []
      : after.scenario.tasks.map((task) => {
          const id = idOf(task, after.scenario);
          return [
            id,
            touchOf(task, versions, changed, earlier.get(id)) ?? (isForAll ? "every_task" : undefined),
          ] as const;
        });
  return new Map(touches.flatMap(([id, touch]) => (touch ? [[id, touch]] : [])));
}

/** A task of which nothing is known may read any page. */
export function touchOf(
  task: ScenarioTask,
  versions: readonly LoadedScenario[],
  pages: readonly string[],
  earlier: readonly Reading[] = [],
): Touch | undefined {
  const declared = versions.flatMap((scenario) => declaredPages(scenario, task));
  if (declared.some((path) => pages.includes(path))) return "declared";
  if (earlier.some((read) => readsAny(read, pages))) return "read";
  return declared.length === 0 && earlier.length === 0 ? "unknown" : undefined;
}

/** Those that its outcomes list, and the reference pages of their operations. */
function declaredPages(scenario: LoadedScenario, task: ScenarioTask): string[] {
  const listed = coverageOf(scenario, task).outcomes.flatMap(({ pages }) => pages.map(({ path }) => path));
  const operations = new Set(task.outcomes.flatMap((outcome) => outcome.operations));
  const reference = scenario.corpus.pages.filter((page) => page.operations?.some((id) => operations.has(id)));
  return [...listed, ...reference.map(({ path }) => path)];
}

export function isLog(path: string): boolean {
  return /\.log$/i.test(path) && !isFolder(path);
}

/** `results` are logs, or whatever `report` takes. Another scenario's tasks may have the same ids, so its trials are refused. */
export async function earlierReading(
  { name }: LoadedScenario,
  results: readonly string[],
): Promise<EarlierReading> {
  const logs = results.filter(isLog);
  const perTask = new Map<string, number>();
  for await (const { rows } of readRuns(results.filter((path) => !isLog(path))))
    for (const { attempt, folder } of rows) {
      const [log, taken] = [join(folder, attempt.log ?? ".."), perTask.get(attempt.task) ?? 0];
      if (attempt.status === "void" || taken >= MOST_TRIALS || !isInside(folder, log) || !existsSync(log))
        continue;
      perTask.set(attempt.task, taken + 1);
      logs.push(log);
    }
  const readings = new Map<string, Reading[]>();
  for (const log of logs)
    for (const reader of trialReaders([log], []))
      for (const evidence of await gatherEvidence(reader)) {
        const { scenario = name } = evidence.coverage ?? {};
        if (scenario !== name)
          throw usageError(
            "other_scenario",
            `${log} is a trial of ${scenario}, not of ${name}.`,
            "Give --results only what was run with this scenario.",
          );
        const [read, task] = [readingOf(evidence), evidence.coverage?.task ?? evidence.coverage?.scenario];
        // A trial that was served no docs says nothing of which pages its task needs.
        const hadDocs = evidence.history?.some((event) => event.kind === "fetch" && event.status === 200);
        if (read && hadDocs && task !== undefined) readings.getOrInsert(task, []).push(read);
      }
  return readings;
}
