import type { Experiment, Inputs } from "../../record/formats/experiment.ts";
import { remarksOf } from "./remarks.ts";
import { type JudgedRun, progressOf } from "./run.ts";
import { type TotalCost, totalCostOf } from "./total-cost.ts";

/** Where some of the attempts came from. */
export interface RunSummary {
  path: string;
  /** Null for an attempts file with no `experiment.json`. */
  experiment: {
    id: string;
    name: string;
    kind: "scenario" | "corpus";
    /** The scenario as `run` was given it. */
    scenario?: string;
    createdAt: number;
    agent: string;
    /** Only where it has several, and `agent` is the first. */
    agents?: { label: string; agent: string }[];
    confinement: string;
    /** What `--allow` opened. Null where the network was not closed. */
    allow: string[] | null;
    sharedUpstream: boolean;
    /** The docs had a public address too. */
    tunnel?: true;
    /** For a job of Harbor's: the environment that it ran in. */
    harbor?: string;
    planned: number;
    done: number;
    /** Where it was made in shards: the numbers of those that were read, and of the others. */
    shards?: { of: number; present: number[]; missing: number[] };
  } | null;
  total: TotalCost;
  /** The models that the transcripts name, and who judged the outcomes. */
  models: string[];
  judges: string[];
  /** Hosts that trials asked for and were refused, the commonest first. */
  refusedHosts: { host: string; attempts: number }[];
}

export type Judge = { code: "checks" | "verifiers" } | { code: "reviewer"; name: string | null };

/** The summary of a run, with data in place of the words that its JSON has. */
export interface RunSummaryData extends Omit<RunSummary, "experiment" | "judges"> {
  experiment:
    | (Omit<NonNullable<RunSummary["experiment"]>, "agent" | "agents"> &
        Pick<Inputs, "agent"> & { agents?: { label: string; agent: Inputs["agent"] }[] })
    | null;
  judges: Judge[];
}

/** What was run, by which agent, and who judged it. */
export function summariseRun(run: JudgedRun): RunSummaryData {
  const { path, experiment } = run;
  const progress = progressOf(run);
  const rows = run.attempts.flatMap(({ score }) => score?.row ?? []);
  const models = rows.flatMap(({ transcripts }) => transcripts.flatMap((file) => file.models));
  const agents = new Map(
    experiment?.inputs.arms.flatMap(({ agent }) => (agent ? [[agent.label, agent.about]] : [])),
  );
  return {
    path,
    experiment: experiment &&
      progress && {
        id: experiment.id,
        name: experiment.inputs.name,
        kind: experiment.inputs.kind,
        scenario: scenarioOf(experiment),
        createdAt: experiment.createdAt,
        agent: experiment.inputs.agent,
        ...(agents.size > 0 && { agents: Array.from(agents, ([label, agent]) => ({ label, agent })) }),
        confinement: experiment.environment.harbor ? "harbor" : experiment.inputs.confinement,
        allow: experiment.inputs.allow ?? null,
        sharedUpstream: experiment.inputs.sharedUpstream ?? false,
        tunnel: experiment.inputs.tunnel,
        harbor: experiment.environment.harbor ?? undefined,
        ...progress,
        shards: run.shards,
      },
    total: totalCostOf(run.attempts, run.hasSetAside),
    models: [...new Set(models)],
    judges: judgesOf(run),
    refusedHosts: remarksOf(run.attempts, ({ row }) => row.refusedHosts).map(({ text, attempts }) => ({
      host: text,
      attempts: attempts.length,
    })),
  };
}

function scenarioOf({ inputs, command: [verb, scenario] }: Experiment): string | undefined {
  return inputs.kind === "scenario" && verb === "run" && !scenario?.startsWith("-") ? scenario : undefined;
}

function judgesOf({ experiment, attempts }: JudgedRun): Judge[] {
  const judges = new Map<string, Judge>();
  for (const { row, score } of attempts) {
    const sources = score?.row.sources.completion;
    const hasChecks = Boolean(row.checks?.length);
    if (hasChecks || sources?.includes("check")) judges.set("checks", { code: "checks" });
    if (experiment?.environment.harbor && !hasChecks && (row.status === "pass" || row.status === "fail"))
      judges.set("verifiers", { code: "verifiers" });
    const name = score?.row.people.judged ?? null;
    if (sources?.includes("review")) judges.set(`reviewer ${name ?? ""}`, { code: "reviewer", name });
  }
  return [...judges.values()];
}
