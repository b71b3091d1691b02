import { realpathSync } from "node:fs";
import { listOf } from "../../record/formats/scenario-fields.ts";
import type { Starter } from "../../record/starter.ts";
import { isInside, realPathToBe } from "../../system/disk-paths.ts";
import { usageError } from "../../system/error.ts";
import { once } from "../../system/once.ts";
import { nameList } from "../../system/text/name-list.ts";
import type { ServedTask } from "../sandbox/scenario.ts";
import { sharedPaths, taskPaths } from "./named-paths.ts";
import { pathFrom, type ScenarioSource, type TaskSource } from "./scenario-file.ts";

/** One task of a scenario. Its folders are whole paths. */
export interface ScenarioTask extends ServedTask {
  source: TaskSource;
  /** Tasks with the same starter share this object, and its files are read at the first call. */
  starter?: { folder: string; read(): Promise<Starter> };
  /** What runs the starter's own tests. Undefined leaves pdesk to find that. */
  test?: string | false;
  /** An app that passes, and those that must fail. Each is laid over the starter. */
  reference?: string;
  wrong: string[];
}

/** `builtinReference` stands in for a reference that the scenario does not name. */
export function loadTasks(scenario: ScenarioSource, builtinReference: string | undefined): ScenarioTask[] {
  const starters = new Map<string, NonNullable<ScenarioTask["starter"]>>();
  const starterOf = ({ config, onDisk, mistake }: ScenarioSource | TaskSource): ScenarioTask["starter"] => {
    if (config.starter === undefined) return undefined;
    const found = onDisk(["starter"], config.starter, "folder");
    const folder = scenario.builtIn ? found : realpathSync(found);
    const hidden = hiddenPaths(scenario);
    if (hidden.includes(folder))
      throw mistake(
        ["starter"],
        "is also the folder of the scenario, a task, an app or the docs, which the agent must not be given",
        "Give the starter a folder of its own.",
      );
    const within = hidden.filter((path) => isInside(folder, path));
    const read = once(async () => (await import("../../record/starter.ts")).readStarter(folder, within));
    return starters.getOrInsert(folder, { folder, read });
  };
  const shared = starterOf(scenario);

  return scenario.tasks.map((source): ScenarioTask => {
    const { config, onDisk, mistake } = source;
    const { id, prompt, reference, wrong, outcomes, test = scenario.config.test } = config;
    const starter = starterOf(source) ?? shared;
    if (!starter && (config.test ?? (id === undefined && test)))
      throw mistake(["test"], "has no starter to run in", "Add a starter, or remove test.");
    return {
      ...{ id, prompt, source, starter, test },
      outcomes: outcomes.map(({ evidence: _, ...outcome }, index) => ({ id: index + 1, ...outcome })),
      reference: reference === undefined ? builtinReference : onDisk(["reference"], reference, "folder"),
      wrong: listOf(wrong).map((path, at) =>
        onDisk(Array.isArray(wrong) ? ["wrong", at] : ["wrong"], path, "folder"),
      ),
    };
  });
}

const knownHidden = new WeakMap<ScenarioSource, string[]>();

/** All that a scenario is made from, but its starters. A starter may be the repository in which these lie. */
function hiddenPaths(scenario: ScenarioSource): string[] {
  return knownHidden.getOrInsertComputed(scenario, ({ config, folder, tasks, builtIn }) => {
    const sites = [config, ...(config.arms ?? [])].flatMap((each) =>
      typeof each === "string" ? [] : (each.docs?.site ?? []),
    );
    const named = [
      { folder, paths: sharedPaths(config) },
      ...tasks.map((task) => ({ ...task, paths: taskPaths(task.config) })),
    ];
    const all = [
      ...sites.map((site) => pathFrom(folder, site)),
      ...named.flatMap(({ folder: from, paths }) => [
        from,
        ...paths.flatMap(({ key, path }) => (key[0] === "starter" ? [] : pathFrom(from, path))),
      ]),
    ];
    return builtIn ? all : [...new Set(all)].map(realPathToBe);
  });
}

/** The task that `id` names. It may be left out where there is only one. */
export function taskOf(
  { name, tasks }: { name: string; tasks: readonly ScenarioTask[] },
  id?: string,
): ScenarioTask {
  const [task, another] = tasksOf({ name, tasks }, id === undefined ? undefined : [id]);
  if (task && !another) return task;
  const ids = tasks.flatMap((each) => each.id ?? []);
  throw usageError(
    "no_task",
    `${name} has ${tasks.length} tasks.`,
    `Pass --task with one of them: ${nameList(ids, 20)}.`,
  );
}

/** Those that `ids` name, in the scenario's own order, or else all. One with no id goes by the scenario's name. */
export function tasksOf(
  { name, tasks }: { name: string; tasks: readonly ScenarioTask[] },
  ids: readonly string[] | undefined,
): ScenarioTask[] {
  const isCalled = ({ id = name }: ScenarioTask, word: string): boolean =>
    id.toLowerCase() === word.toLowerCase();
  const unknown = ids?.find((word) => !tasks.some((task) => isCalled(task, word)));
  if (unknown === undefined) return tasks.filter((task) => ids?.some((word) => isCalled(task, word)) ?? true);
  const known = tasks.flatMap(({ id }) => id ?? []);
  const remedy = known.length > 0 ? `It has ${nameList(known, 20)}.` : "It is one task, so name none.";
  throw usageError("unknown_task", `The scenario ${name} has no task "${unknown}".`, remedy);
}
