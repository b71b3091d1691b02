import { usageError } from "../../system/error.ts";
import { asObject, asText } from "../../system/json.ts";
import { nameList } from "../../system/text/name-list.ts";
import type { Experiment, Inputs } from "../formats/experiment.ts";
import type { Shard } from "../formats/shard.ts";
import { changedInputName, changedInputs } from "./changed-inputs.ts";
import type { Located, Source } from "./locate.ts";
import type { ReadWarning } from "./warnings.ts";

type ShardSource = Source & { experiment: Experiment & { shard: Shard } };

export interface Shards {
  of: number;
  /** The numbers of those that are here, and of those that are not. */
  present: number[];
  missing: number[];
}

/** The sources that make one run. */
export interface SourceGroup {
  path: string;
  identity: string;
  experiment: Experiment | null;
  sources: Source[];
  shards?: Shards;
  warnings: ReadWarning[];
}

export function isShard(source: Source): source is ShardSource {
  return source.experiment?.shard !== undefined;
}

/** If each path holds a full set of shards, each is a run. Otherwise all the shards are taken as parts of one run. */
export function groupsOfShards(found: readonly Located[]): SourceGroup[] {
  if (found.length === 0) return [];
  const each = found.map((one) => mergeShards([one]));
  if (each.some(({ shards }) => shards?.missing.length)) return [mergeShards(found)];
  const alike = Map.groupBy(found, (_, index) => each[index]?.identity);
  return Array.from(alike.values(), mergeShards);
}

/** The shards as one run. Refuses those that do not belong together. */
export function mergeShards(found: readonly Located[]): SourceGroup {
  const sources = found
    .flatMap((each) => each.sources.filter(isShard))
    .sort((a, b) => a.experiment.shard.index - b.experiment.shard.index);
  const [first] = sources;
  if (!first) throw new Error("There is no shard to merge");
  const byIndex = new Map<number, ShardSource>();
  for (const source of sources) {
    refuseUnlike(first, source);
    const { index, of } = source.experiment.shard;
    const earlier = byIndex.getOrInsert(index, source);
    if (earlier.identity !== source.identity) {
      const problem = `${earlier.path} and ${source.path} are two different runs of shard ${index}/${of}.`;
      const remedy =
        "Keep one. To count a second run of the experiment, put each run's shards in a folder of their own.";
      throw usageError("shard_twice", problem, remedy);
    }
  }
  const { shard, ...whole } = first.experiment;
  const experiments = Array.from(byIndex.values(), ({ experiment }) => experiment);
  const numbers = Array.from({ length: shard.of }, (_, index) => index + 1);
  const confinement = experiments.every(({ inputs }) => inputs.confinement !== "none")
    ? whole.inputs.confinement
    : "none";
  const allow = experiments.every(({ inputs }) => inputs.allow) ? whole.inputs.allow : undefined;
  return {
    path: nameList([...new Set(found.map(({ path }) => path))], 3),
    identity: Array.from(byIndex.values(), ({ identity }) => identity).join(" "),
    experiment: {
      ...whole,
      inputs: { ...whole.inputs, confinement, allow },
      createdAt: Math.min(...experiments.map(({ createdAt }) => createdAt)),
      warnings: [...new Set(experiments.flatMap(({ warnings }) => warnings))],
    },
    sources,
    shards: {
      of: shard.of,
      present: [...byIndex.keys()],
      missing: numbers.filter((index) => !byIndex.has(index)),
    },
    warnings: found.flatMap(({ warnings }) => warnings),
  };
}

function refuseUnlike({ path, experiment: one }: ShardSource, source: ShardSource): void {
  const other = source.experiment;
  const differences = [
    ...changedInputs(portable(one.inputs), portable(other.inputs)).map(changedInputName),
    ...(one.k === other.k ? [] : [`number of attempts (--k ${one.k} and ${other.k})`]),
    ...(one.shard.of === other.shard.of ? [] : [`number of shards (${one.shard.of} and ${other.shard.of})`]),
  ];
  if (differences.length === 0) return;
  throw usageError(
    "unlike_shards",
    `${path} and ${source.path} are not shards of one experiment. They differ in: ${differences.join("; ")}.`,
    "Run every shard with the same command, files and versions, or report each experiment on its own.",
  );
}

/** Without what the machine decides: whether it can confine, and where it keeps a script whose digest is recorded anyway. */
function portable(inputs: Inputs): Inputs {
  const arms = inputs.arms.map(({ agent, ...arm }) =>
    agent ? { ...arm, agent: { ...agent, about: portableAgent(agent.about) } } : arm,
  );
  return {
    ...inputs,
    arms,
    agent: portableAgent(inputs.agent),
    confinement: "none",
    allow: inputs.allow ?? [],
  };
}

function portableAgent(agent: Inputs["agent"]): Inputs["agent"] {
  const command = Object.keys(asObject(agent.scripts)).reduce(
    (line, name) =>
      line?.replaceAll(new RegExp(`[^\\s'"]*/(?=${RegExp.escape(name)}(?![^\\s'";]))`, "g"), ""),
    asText(agent.command),
  );
  return { ...agent, command };
}
