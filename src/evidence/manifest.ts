import { existsSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { usageError } from "../formats/error.ts";
import { asObject, parseJson } from "../formats/json.ts";
import { readTextFile } from "../formats/text-file.ts";

const ManifestFile = v.object({
  format: v.literal(1),
  /** The pdesk that began the trial. */
  version: v.string(),
  /** Milliseconds since the epoch, as `ts` is in the log. */
  createdAt: v.number(),
  scenario: v.string(),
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
  /** The request before the URL was put into it. */
  promptTemplate: v.string(),
  port: v.number(),
  /** Where this machine reached the sandbox at its latest start. */
  localUrl: v.string(),
});

export type Manifest = v.InferOutput<typeof ManifestFile>;

/** Undefined where the folder holds no manifest. */
export function readManifest(trialFolder: string): Manifest | undefined {
  const path = join(trialFolder, "manifest.json");
  if (!existsSync(path)) return undefined;
  const data = parseJson(readTextFile(path, "the manifest", 64));
  const result = v.safeParse(ManifestFile, data);
  if (result.success) return result.output;
  if (Number(asObject(data).format) > 1) {
    throw usageError("newer_trial", `${path} was written by a newer pdesk.`, "Update pdesk.");
  }
  throw usageError(
    "bad_manifest",
    `${path} is damaged.`,
    "Restore it, or pass --fresh to start a new trial.",
  );
}

/** A crash leaves the old manifest or the new one, never half of either. */
export function writeManifest(trialFolder: string, manifest: Manifest): void {
  const path = join(trialFolder, "manifest.json");
  writeFileSync(`${path}.new`, `${JSON.stringify(manifest, null, 2)}\n`);
  renameSync(`${path}.new`, path);
}
