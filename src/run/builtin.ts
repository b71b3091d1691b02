import type { BuiltinGrading } from "../grade/grader.ts";
import type { LoadedScenario } from "../serve/scenario/load.ts";
import { type PdeskError, usageError } from "../system/error.ts";
import type { Assignment } from "./agents/agent.ts";

/** The code behind one built-in scenario. Each part loads when it is first called. */
export interface Builtin extends BuiltinGrading {
  /** Only where the task can be done with an npm package of the user's choice, as `--package` asks. */
  assignPackage?(choice: PackageChoice, signal: AbortSignal): Promise<PackageAssignment>;
}

export type Builtins = ReadonlyMap<string, Builtin>;

export interface PackageChoice {
  /** NAME[@version], or the path of a tarball. */
  package: string;
  docs?: string;
  /** Text, or the path of a file of it. */
  instructions?: string;
}

export interface PackageAssignment {
  name: string;
  version: string;
  promptFor(brief: string): string;
  /** `package` is `NAME@VERSION sha256:…`. `docs` is there only for a local folder. */
  digests: Record<string, string>;
  /** Where the agent is to read its public docs. */
  docsHost?: string;
  seed(workspace: string): void;
  offLimits: NonNullable<Assignment["offLimits"]>;
  /** The user's own paths that went into it, absolute. */
  sources: string[];
  /** Says why, where the app is not really built from the package. It needs no node_modules or dist. */
  unused(workspace: string): string | undefined;
}

/** The one arm of a scenario that tests packages, where none is assigned. */
export const UNASSIGNED = "unassigned";

/** Whether the scenario tests a package in place of docs of its own, and so has one arm. */
export function testsPackages({ grader, servesAnything }: LoadedScenario, builtins: Builtins): boolean {
  return !servesAnything && grader !== undefined && builtins.get(grader)?.assignPackage !== undefined;
}

export function noArms({ corpus }: LoadedScenario): PdeskError {
  const problem = `The ${corpus.title.toLowerCase()} has no docs of its own, so it has no --arms.`;
  return usageError("usage", problem, "Leave it out.");
}
