import { withoutMaskNames } from "../../system/secrets/mask.ts";
import type { Inputs } from "../formats/experiment.ts";

const INPUT_NAMES: Record<keyof Inputs, string> = {
  kind: "kind of experiment",
  name: "scenario or corpus",
  suite: "use of `tasks`",
  arms: "arms",
  tasks: "tasks or their prompts",
  digests: "files",
  agent: "agent",
  env: "--env variables",
  timeoutMs: "time limit",
  repairs: "number of repairs",
  confinement: "confinement",
  allow: "addresses opened with --allow",
  tunnel: "use of --tunnel",
  sharedUpstream: "sharing of the upstream",
};

export interface ChangedInput {
  input: keyof Inputs;
  /** For an input with named parts, such as the arms: those that differ. */
  parts: string[];
}

/** For the errors that refuse to join two runs: "arms (html, full)". */
export function changedInputName({ input, parts }: ChangedInput): string {
  return parts.length > 0 ? `${INPUT_NAMES[input]} (${parts.join(", ")})` : INPUT_NAMES[input];
}

/** Each input that keeps two folders from being one experiment. */
export function changedInputs(first: Inputs, second: Inputs): ChangedInput[] {
  const [one, other] = [withoutMaskNames(first), withoutMaskNames(second)];
  return (Object.keys(INPUT_NAMES) as (keyof Inputs)[]).flatMap((key) => {
    const [before, after] = [one, other].map((inputs) =>
      key === "allow" ? inputs.allow?.toSorted() : inputs[key],
    );
    if (Bun.deepEquals(before, after)) return [];
    const byName = ({ arms }: Inputs): Record<string, unknown> =>
      Object.fromEntries(arms.map((arm) => [arm.name, arm]));
    // A task that only one of them has is plain from the command. One that was edited is not.
    const edited = (): string[] => {
      const digests = new Map(other.tasks.map(({ id, digest }) => [id, digest]));
      return one.tasks.flatMap(({ id, digest }) => (digests.has(id) && digests.get(id) !== digest ? id : []));
    };
    if (key === "tasks") return { input: key, parts: edited() };
    const parts =
      key === "digests" || key === "agent" || key === "env"
        ? differingKeys(one[key], other[key])
        : key === "arms"
          ? differingKeys(byName(one), byName(other))
          : [];
    return { input: key, parts };
  });
}

/** The same for two runs that may each have tasks of their own, as `--only` makes. */
export function differingInputs(one: Inputs, other: Inputs): ChangedInput[] {
  const shared = (inputs: Inputs, { tasks }: Inputs): Inputs => {
    const ids = new Set(tasks.map(({ id }) => id));
    const own = inputs.tasks
      .filter(({ id }) => ids.has(id))
      .map((task) => ({ ...task, title: "", noDocsPrompt: "" }));
    return { ...inputs, tasks: own.sort((a, b) => (a.id < b.id ? -1 : 1)) };
  };
  return changedInputs(shared(one, other), shared(other, one));
}

function differingKeys(one: Record<string, unknown>, other: Record<string, unknown>): string[] {
  return Object.keys({ ...one, ...other }).filter((key) => !Bun.deepEquals(one[key], other[key]));
}
