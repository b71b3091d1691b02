import { join } from "node:path";
import * as v from "valibot";
import { readStored, writeStored } from "./stored-json.ts";
import { TRIAL_FILES } from "./trial-paths.ts";

const ManifestFile = v.object({
  format: v.literal(1),
  /** The pdesk that began the trial. */
  version: v.string(),
  /** Milliseconds since the epoch, as `ts` is in the log. */
  createdAt: v.number(),
  scenario: v.string(),
  /** The path to its scenario.yaml from the trial's folder. A built-in scenario has none. */
  scenarioFile: v.optional(v.string()),
  /** Only in a suite. */
  task: v.optional(v.string()),
  /** The built-in grader, where the scenario has one and is not named after it. */
  grader: v.optional(v.string()),
  arm: v.string(),
  mode: v.string(),
  runtimeMcp: v.boolean(),
  /** Decides this world's prices. */
  seed: v.string(),
  /** Marks pdesk's own requests to the sandbox, so that they are never counted as the agent's. */
  probeToken: v.string(),
  docsDigest: v.string(),
  outcomes: v.array(v.looseObject({ id: v.number(), title: v.string(), pages: v.array(v.string()) })),
  /** Each page's path, with the file it came from. */
  pages: v.array(v.object({ path: v.string(), source: v.nullable(v.string()) })),
  /** The paths of the pages that its arm does not serve. */
  withheld: v.optional(v.array(v.string())),
  /** The request before the URL was put into it. */
  promptTemplate: v.string(),
  port: v.number(),
  /** Where this machine reached the sandbox at its latest start. */
  localUrl: v.string(),
  /** Its port has answered https too, so the app may call it that way. */
  https: v.optional(v.boolean()),
});

export type Manifest = v.InferOutput<typeof ManifestFile>;

/** Undefined where the folder holds no manifest. */
export function readManifest(trialFolder: string): Manifest | undefined {
  const remedy = "Restore it, or pass --fresh to `pdesk serve` to start a new trial.";
  return readStored(join(trialFolder, TRIAL_FILES.manifest), ManifestFile, remedy);
}

export function writeManifest(trialFolder: string, manifest: Manifest): void {
  writeStored(join(trialFolder, TRIAL_FILES.manifest), manifest);
}
