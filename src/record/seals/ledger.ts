import { mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { isFolder } from "../../system/disk-paths.ts";
import { maskKnownIn } from "../../system/secrets/known.ts";
import { Ledger, SEAL_KINDS, type Seal, type SealKind } from "../formats/seal.ts";
import { readManifest } from "../manifest.ts";
import { readStored } from "../stored-json.ts";
import { entriesOf } from "./entries.ts";
import type { Key } from "./keys.ts";
import { openSigned, signedText, writeSigned } from "./signed-file.ts";

export interface Sealed {
  number: number;
  folder: string;
  /** The SHA-256 of its `seal.json`. */
  digest: string;
}

/** A folder being filled. It gets its number only when it is whole, and is removed if it never is. */
export interface Draft extends Disposable {
  folder: string;
  seal(key: Key, sealedAt: number, ofApp?: Pick<Seal, "leftOut" | "masked">): Promise<Sealed>;
}

/** The caller holds the lock of `record`, a trial's folder or the folder of an app's checks. */
export function openDraft(record: string, kind: SealKind): Draft {
  const folder = join(record, kind, ".draft");
  const discard = (): void => rmSync(folder, { recursive: true, force: true });
  discard();
  mkdirSync(folder, { recursive: true });
  return {
    folder,
    async seal(key, sealedAt, ofApp = { leftOut: [] }) {
      const ledger = await ledgerToExtend(record, key);
      // The number of a seal that was removed is never given out again.
      const taken = [...Object.keys(ledger.seals), ...sealNames(record)].filter((name) =>
        name.startsWith(kind),
      );
      const number = Math.max(0, ...taken.map((name) => Number(name.split("/")[1]))) + 1;
      const name = `${kind}/${number}`;
      const seal: Seal = {
        format: 1,
        name,
        sealedAt,
        entries: await entriesOf(folder),
        ...maskKnownIn(ofApp),
      };
      const digest = await writeSigned(join(folder, "seal"), seal, key);
      renameSync(folder, join(record, name));
      await writeSigned(
        join(record, "ledger"),
        { ...ledger, seals: { ...ledger.seals, [name]: digest } },
        key,
      );
      return { number, folder: join(record, name), digest };
    },
    [Symbol.dispose]: discard,
  };
}

/** Adds the last seal to the ledger, where pdesk was killed after the seal got its number and before it was listed. */
export async function listLastSeal(record: string, key: Key): Promise<void> {
  const ledger = await ledgerToExtend(record, key);
  const [name, another] = sealNames(record).filter((each) => !(each in ledger.seals));
  if (!name || another) return;
  const seal = await openSigned(signedText(join(record, name, "seal")), [key]);
  if ("fault" in seal) return;
  const seals = { ...ledger.seals, [name]: Bun.SHA256.hash(seal.bytes, "hex") };
  await writeSigned(join(record, "ledger"), { ...ledger, seals }, key);
}

/** The numbered folders that are there now, such as `submissions/1`. */
export function sealNames(record: string): string[] {
  return SEAL_KINDS.flatMap((kind) =>
    (isFolder(join(record, kind)) ? readdirSync(join(record, kind)) : [])
      .filter((name) => /^\d+$/.test(name))
      .sort((a, b) => Number(a) - Number(b))
      .map((name) => `${kind}/${name}`),
  );
}

/** A digest of what never changes in a trial's manifest, so that a trial can be moved, renamed and resumed. */
export function trialIdentity(record: string): string | null {
  const manifest = readManifest(record);
  if (!manifest) return null;
  const { scenario, arm, mode, seed, createdAt, task } = manifest;
  return Bun.SHA256.hash(JSON.stringify([scenario, arm, mode, seed, createdAt].concat(task ?? [])), "hex");
}

/** Signing a ledger again must not bless what someone else did to it, so one that is not ours is kept as evidence. */
async function ledgerToExtend(record: string, key: Key): Promise<Ledger> {
  const stored = readStored(join(record, "ledger.json"), Ledger, "Restore it from a copy of the trial.");
  const ledger = stored ?? { format: 1, trial: trialIdentity(record), seals: {}, inherited: [] };
  if (!stored && sealNames(record).length === 0) return ledger;
  const found = signedText(join(record, "ledger"));
  return "bytes" in (await openSigned(found, [key]))
    ? ledger
    : { ...ledger, inherited: [...ledger.inherited, found] };
}
