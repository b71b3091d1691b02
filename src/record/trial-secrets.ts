import { join } from "node:path";
import * as v from "valibot";
import { warn } from "../system/log.ts";
import { masking, restoring } from "../system/secrets/file-masks.ts";
import {
  editFolder,
  filesToEdit,
  MOST_MASKED_GIB,
  overlappingPieces,
  type Path,
} from "../system/secrets/files.ts";
import type { Secret } from "../system/secrets/find.ts";
import { Fingerprint, fingerprintOf, isValueOf, valueIn } from "../system/secrets/fingerprints.ts";
import { KNOWN, rememberAccount } from "../system/secrets/known.ts";
import { nameList } from "../system/text/name-list.ts";
import { SEAL_KINDS } from "./formats/seal.ts";
import { readStored, writeStored } from "./stored-json.ts";
import { TRIAL_FILES, UNSEALED } from "./trial-paths.ts";

const FingerprintsFile = v.object({ format: v.literal(1), fingerprints: v.array(Fingerprint) });

/** A shorter value could be found from its fingerprint by guessing. */
const SHORTEST_NOTED = 16;

/** What pdesk itself writes at the top of a trial, and has masked already. The rest is the state of its API. */
const OWN_FILES = [
  ...SEAL_KINDS,
  ...Object.values(TRIAL_FILES),
  UNSEALED,
  "transcript",
  "ledger.json",
  "ledger.jws",
  "lock",
];

/** Stores fingerprints of an account's secrets in its trial, so that `check` and `review` can recognise and mask them later. */
export function noteAccount(trial: string, account: readonly Secret[]): void {
  const prints = readFingerprints(trial);
  for (const secret of account) if (secret.value.length >= SHORTEST_NOTED) indexOrAdd(prints, secret);
  writeFingerprints(trial, prints);
}

/** Finds a trial's secrets in these files by their fingerprints, so that they are masked from now on. */
export async function recallSecrets(
  trial: string,
  files: Iterable<Path>,
  signal?: AbortSignal,
): Promise<void> {
  const wanted = new Set(readFingerprints(trial).filter((print) => knownValueOf(print) === undefined));
  const longest = Math.max(0, ...Array.from(wanted, ({ length }) => length));
  for (const file of files) {
    if (wanted.size === 0) return;
    for await (const bytes of overlappingPieces(file, longest, signal)) {
      for (const print of wanted) {
        const value = valueIn(print, bytes);
        if (value !== undefined && wanted.delete(print)) rememberAccount([{ name: print.name, value }]);
      }
    }
  }
}

/** The trial's secrets that these bytes hold, found by their fingerprints. */
export function secretsNotedIn(trial: string, bytes: Buffer): Secret[] {
  return readFingerprints(trial).flatMap((print) => {
    const value = valueIn(print, bytes);
    return value === undefined ? [] : { name: print.name, value };
  });
}

/** Masks what the API and the scenario's commands left in a trial, once they have all stopped. */
export async function maskState(trial: string): Promise<void> {
  // A pdesk that was killed has left its account's values there.
  await recallSecrets(trial, filesToEdit(trial, isOwn));
  const prints = readFingerprints(trial);
  const labels = new Map<Secret, string>();
  const labelOf = (secret: Secret): string =>
    labels.getOrInsertComputed(secret, () => labelAt(prints, indexOrAdd(prints, secret)));
  const left = await editFolder(trial, masking(labelOf), { isSkipped: isOwn });
  writeFingerprints(trial, prints);
  if (left.length > 0)
    warn(
      `Not masked in ${trial}, for want of permission or past the limit of ${MOST_MASKED_GIB} GiB: ${nameList(left)}.`,
    );
}

/** Undoes `maskState` for each secret whose value is known now, such as a key that the scenario's own files hold. */
export async function restoreState(trial: string, signal: AbortSignal): Promise<void> {
  const secrets = readFingerprints(trial).flatMap((print, at, prints) => {
    const value = knownValueOf(print);
    return value === undefined ? [] : { name: labelAt(prints, at), value };
  });
  if (secrets.length > 0) await editFolder(trial, restoring(secrets, true), { signal, isSkipped: isOwn });
}

function isOwn(path: Buffer): boolean {
  return OWN_FILES.includes(`${path}`);
}

/** The name in a secret's mask. A resumed trial has had several accounts, so a name that repeats gets a number. */
function labelAt(prints: readonly Fingerprint[], at: number): string {
  const name = prints[at]?.name;
  const earlier = prints.slice(0, at).filter((print) => print.name === name).length;
  return earlier === 0 ? `${name}` : `${name}_${earlier + 1}`;
}

function indexOrAdd(prints: Fingerprint[], secret: Secret): number {
  const at = prints.findIndex((print) => isValueOf(print, secret.value));
  return at === -1 ? prints.push(fingerprintOf(secret)) - 1 : at;
}

function knownValueOf(print: Fingerprint): string | undefined {
  return KNOWN.secrets().find(({ value }) => isValueOf(print, value))?.value;
}

function readFingerprints(trial: string): Fingerprint[] {
  const remedy = "Restore it from a copy of the trial, or remove it.";
  return readStored(join(trial, TRIAL_FILES.fingerprints), FingerprintsFile, remedy)?.fingerprints ?? [];
}

function writeFingerprints(trial: string, fingerprints: Fingerprint[]): void {
  if (fingerprints.length > 0)
    writeStored(join(trial, TRIAL_FILES.fingerprints), { format: 1, fingerprints });
}
