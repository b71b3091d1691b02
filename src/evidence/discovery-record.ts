import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DiscoveryRecord } from "../formats/discovery.ts";
import type { SearchLedger } from "../formats/search.ts";
import { signingKey } from "./seals/keys.ts";
import { openDraft } from "./seals/ledger.ts";
import { readStored, writeStored } from "./stored-json.ts";

const RECORD = "record.json";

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
  for (const [path, content] of files.evidence) {
    mkdirSync(dirname(join(draft.folder, path)), { recursive: true });
    writeFileSync(join(draft.folder, path), content);
  }
  await draft.seal(await signingKey(), now);
}

/** Undefined for a trial of another kind. */
export function readDiscovery(trialFolder: string): DiscoveryRecord | undefined {
  const path = join(trialFolder, "discovery/1", RECORD);
  return readStored(path, DiscoveryRecord, "Restore it from a copy of the trial.");
}
