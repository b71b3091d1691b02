/** Where some of the attempts came from. */
export interface RunSummary {
  path: string;
  /** Null for an attempts file with no `experiment.json`. */
  experiment: {
    id: string;
    name: string;
    kind: "scenario" | "corpus";
    createdAt: number;
    agent: string;
    confinement: string;
    /** What `--allow` opened. Null where the network was not closed. */
    allow: string[] | null;
    sharedUpstream: boolean;
    /** For a job of Harbor's: the environment that it ran in. */
    harbor?: string;
    planned: number;
    done: number;
    /** Where it was made in shards: the numbers of those that were read, and of the others. */
    shards?: { of: number; present: number[]; missing: number[] };
  } | null;
  /** The models that the transcripts name, and who judged the outcomes. */
  models: string[];
  judges: string[];
  /** Hosts that trials asked for and were refused, the commonest first. */
  refusedHosts: { host: string; attempts: number }[];
}
