import type { Task } from "../format.ts";
import { reachOf } from "./reach.ts";
import { declaredRole, inferredRole, type Role } from "./role.ts";

export interface Guard {
  path: string;
  role: Role;
  /** Whether the task says so itself. Otherwise pdesk has inferred the role. */
  declared: boolean;
  keys?: string[][];
}

export interface Reliance {
  /** Each file of the workspace that could change what the commands make of the agent's work. */
  guards: Guard[];
  /** The programs that the commands and their judges may call. */
  programs: string[];
}

const known = new WeakMap<Task, Reliance>();

/** What a task's commands rely on. It is worked out once for a task. */
export function relianceOf(task: Task): Reliance {
  const reliance = known.get(task) ?? findReliance(task);
  known.set(task, reliance);
  return reliance;
}

function findReliance(task: Task): Reliance {
  const reaches = task.checks.flatMap((check) =>
    check.type === "command" ? reachOf(check.command, task) : [],
  );
  const guards = [
    ...Map.groupBy(
      reaches.flatMap(({ files }) => files),
      ({ path }) => path,
    ),
  ]
    .filter(([path]) => !Object.hasOwn(task.checkFiles, path))
    .map(([path, uses]): Guard => {
      const declared = declaredRole(task, path);
      return {
        path,
        role: declared ?? inferredRole(task, path, uses),
        declared: declared !== undefined,
        keys: uses.every(({ keys }) => keys) ? uses.flatMap(({ keys }) => keys ?? []) : undefined,
      };
    });
  // A program that the agent's own script lacks may be the very fault that it was to mend.
  const isJudge = (path: string): boolean =>
    Object.hasOwn(task.checkFiles, path) ||
    guards.some((guard) => guard.path === path && guard.role === "judge");
  const programs = reaches.flatMap((reach) => reach.programs).filter(({ from }) => !from || isJudge(from));
  return { guards, programs: [...new Set(programs.map(({ name }) => name))] };
}
