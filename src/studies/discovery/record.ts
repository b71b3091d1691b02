import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Seal } from "../../record/formats/seal.ts";
import { signingKey } from "../../record/seals/keys.ts";
import { openDraft, sealNames } from "../../record/seals/ledger.ts";
import { readStored, writeStored } from "../../record/stored-json.ts";
import { trialFolderOf } from "../../record/trial-paths.ts";
import { usageError } from "../../system/error.ts";
import { realOrSame } from "../../system/process/places.ts";
import { masking } from "../../system/secrets/file-masks.ts";
import { edited } from "../../system/secrets/files.ts";
import type { SearchLedger } from "../search/format.ts";
import { DiscoveryRecord } from "./format.ts";

const SEALED = "discovery/1";
const RECORD = "record.json";
const REMEDY = "Restore it from a copy of the trial.";

export interface DiscoveryFiles {
  /** A void attempt has none. */
  record?: DiscoveryRecord;
  ledger: SearchLedger;
  /** What the record rests on, by path. */
  evidence: ReadonlyMap<string, string | Buffer>;
}

/** The caller holds the trial's lock. A trial has one such seal, since a choice is never made again. */
export async function sealDiscovery(trialFolder: string, files: DiscoveryFiles, now: number): Promise<void> {
  using draft = openDraft(trialFolder, "discovery");
  if (files.record) writeStored(join(draft.folder, RECORD), files.record);
  writeStored(join(draft.folder, "searches.json"), { format: 1, ...files.ledger });
  const edit = masking();
  for (const [path, content] of files.evidence) {
    mkdirSync(dirname(join(draft.folder, path)), { recursive: true });
    writeFileSync(join(draft.folder, path), edited(Buffer.from(content), edit));
  }
  await draft.seal(await signingKey(), now);
}

/**
 * A trial's sealed record, or undefined for a trial of another kind. Only its digest is checked; `pdesk
 * verify` checks the signature.
 */
export function readDiscovery(trialFolder: string): DiscoveryRecord | undefined {
  const path = join(trialFolder, SEALED, RECORD);
  const record = readStored(path, DiscoveryRecord, REMEDY);
  if (!record) return undefined;
  const digest = Bun.SHA256.hash(readFileSync(path), "hex");
  const entries = readStored(join(trialFolder, SEALED, "seal.json"), Seal, REMEDY)?.entries;
  if (entries?.some((each) => each.path === RECORD && each.type === "file" && each.sha256 === digest))
    return record;
  throw usageError("damaged_trial", `${path} is not as it was sealed.`, REMEDY);
}

/** Refuses a second app for a discovery trial, which would be a repair by hand. */
export function refuseResubmission(log: string): void {
  const sealed = sealNames(trialFolderOf(realOrSame(log)));
  if (!sealed.includes(SEALED) || !sealed.includes("submissions/1")) return;
  throw usageError(
    "no_repairs",
    "This is a discovery trial. Its choice and its app are sealed, so it gets no repairs.",
    "Leave out --trial to check the app by itself.",
  );
}
