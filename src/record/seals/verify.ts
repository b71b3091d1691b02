import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as v from "valibot";
import { reasonOf, usageError } from "../../system/error.ts";
import { asObject, parseJson } from "../../system/json.ts";
import { decodeText } from "../../system/text/decode.ts";
import { type Entry, Ledger, type Problem, SEAL_KINDS, Seal, type VerifyResult } from "../formats/seal.ts";
import { RESULTS_FILES, TRIAL_FILES, trialFolderOf } from "../trial-paths.ts";
import { entriesOf, SEAL_FILES } from "./entries.ts";
import { type Key, publicKeyFile, readPublicKey } from "./keys.ts";
import { sealNames, trialIdentity } from "./ledger.ts";
import { openSigned, signedText } from "./signed-file.ts";

/** How far below a folder of many trials they are looked for. */
const DEPTH = 4;

type SealCheck = VerifyResult["seals"][number];

/** Checks every seal at or below `target`, a trial's log or a folder, against the given keys or the user's own. */
export async function verifySeals(target: string, keyFiles: readonly string[]): Promise<VerifyResult> {
  if (!existsSync(target)) throw usageError("no_trial", `There is no ${target}.`, "Check the path.");
  const folder = statSync(target).isDirectory() ? target : trialFolderOf(realpathSync(target));
  const single = SEAL_FILES.some((name) => existsSync(join(folder, name)));
  const records = single ? [] : recordsIn(folder, DEPTH);
  if (!single && records.length === 0) {
    const remedy = "Give the log of a trial that `pdesk check` has graded, or the folder that it printed.";
    throw usageError("no_seals", `Nothing in ${target} is sealed.`, remedy);
  }
  const keys = await trustedKeys(keyFiles);
  const seals: SealCheck[] = single ? [await verifyFolder(folder, keys, nameByPlace(folder))] : [];
  for (const record of records) seals.push(...(await verifyRecord(record, keys)));
  return {
    format: 1,
    verified: seals.every(({ verified }) => verified),
    keys: keys.map(({ id, file }) => ({ id, file })),
    seals,
  };
}

function trustedKeys(files: readonly string[]): Promise<Key[]> {
  if (files.length > 0 || existsSync(publicKeyFile()))
    return Promise.all((files.length > 0 ? files : [publicKeyFile()]).map(readPublicKey));
  const remedy = "Pass --key with the public-key.pem of whoever ran `pdesk check`.";
  throw usageError("no_key", "This machine has no key to check seals with.", remedy);
}

function recordsIn(folder: string, depth: number): string[] {
  if (!existsSync(folder)) return [];
  if (sealNames(folder).length > 0 || existsSync(join(folder, "ledger.jws"))) return [folder];
  if (depth === 0) return [];
  // An experiment's unfinished trials count for nothing, and a kill may have fallen in the middle of a seal.
  if (existsSync(join(folder, RESULTS_FILES.experiment))) return recordsIn(join(folder, "trials"), 1);
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isDirectory() && !/^(\.|node_modules$)/.test(entry.name))
    .map(({ name }) => join(folder, name))
    .sort()
    .flatMap((below) => recordsIn(below, depth - 1));
}

/** The name that a seal must have, from where it lies. One that was copied out of its trial may have any. */
function nameByPlace(folder: string): { name?: string } {
  const real = realpathSync(folder);
  const kind = SEAL_KINDS.find((name) => name === basename(dirname(real)));
  return { name: kind && `${kind}/${basename(real)}` };
}

async function verifyRecord(record: string, keys: Key[]): Promise<SealCheck[]> {
  const signed = await readDocument(join(record, "ledger"), Ledger, keys);
  const listed = "document" in signed ? signed.document.seals : {};
  const present = sealNames(record);
  const problems: Problem[] = "problem" in signed ? [signed.problem] : [];
  if ("document" in signed) {
    const problem = (path: string, kind: Problem["kind"], detail: string): number =>
      problems.push({ path, kind, detail });
    if (signed.document.trial !== trialIdentity(record))
      problem(TRIAL_FILES.manifest, "changed", "the seals were made for another trial");
    for (const jws of signed.document.inherited) {
      const earlier = await openSigned(jws, keys);
      if ("fault" in earlier)
        problem("ledger.json", "signature", `as a later check found it, ${earlier.fault}`);
    }
    for (const name of Object.keys(listed))
      if (!present.includes(name)) problem(name, "missing", "the ledger lists it");
    for (const name of present) if (!(name in listed)) problem(name, "added", "the ledger does not list it");
  }
  const checks = [sealCheck(join(record, "ledger.json"), 1, problems)];
  for (const name of present)
    checks.push(await verifyFolder(join(record, name), keys, { name, digest: listed[name] }));
  return checks;
}

async function verifyFolder(
  folder: string,
  keys: Key[],
  expected: { name?: string; digest?: string },
): Promise<SealCheck> {
  const signed = await readDocument(join(folder, "seal"), Seal, keys);
  if ("problem" in signed) return sealCheck(folder, 0, [signed.problem]);
  const { name, entries } = signed.document;
  const problems = await entriesOf(folder).then(
    (found) => differences(entries, found),
    (error: unknown): Problem[] => [
      { path: ".", kind: "changed", detail: `it cannot be read: ${reasonOf(error)}` },
    ],
  );
  if ((expected.name ?? name) !== name)
    problems.unshift({ path: "seal.json", kind: "changed", detail: `it is the seal of ${name}` });
  else if ((expected.digest ?? signed.digest) !== signed.digest)
    problems.unshift({
      path: "seal.json",
      kind: "changed",
      detail: "it is not the seal that the ledger lists",
    });
  return sealCheck(folder, entries.filter(({ type }) => type !== "folder").length, problems);
}

async function readDocument<Schema extends v.GenericSchema>(
  stem: string,
  schema: Schema,
  keys: Key[],
): Promise<{ document: v.InferOutput<Schema>; digest: string } | { problem: Problem }> {
  const path = `${basename(stem)}.json`;
  const signed = await openSigned(signedText(stem), keys);
  if ("fault" in signed) return { problem: { path, kind: "signature", detail: signed.fault } };
  const data = parseJson(decodeText(signed.bytes));
  const parsed = v.safeParse(schema, data);
  if (parsed.success) return { document: parsed.output, digest: Bun.SHA256.hash(signed.bytes, "hex") };
  if (Number(asObject(data).format) > 1)
    throw usageError("newer_trial", `${stem}.json was written by a newer pdesk.`, "Update pdesk.");
  return { problem: { path, kind: "changed", detail: "it is signed, but is another kind of file" } };
}

function sealCheck(path: string, files: number, problems: Problem[]): SealCheck {
  return { path, verified: problems.length === 0, files, problems };
}

/** How what is in a folder differs from what was sealed. */
function differences(sealed: readonly Entry[], found: readonly Entry[]): Problem[] {
  const byPath = (entries: readonly Entry[]): Map<string, Entry> =>
    new Map(entries.map((entry) => [entry.path, entry]));
  const [then, now] = [byPath(sealed), byPath(found)];
  // Only empty folders are listed. Where one was emptied or filled, the problem is reported for its files.
  const explained = ({ path, type }: Entry, others: readonly Entry[]): boolean =>
    type === "folder" && others.some((other) => other.path.startsWith(`${path}/`));

  const problems: Problem[] = [];
  for (const entry of sealed) {
    const { path } = entry;
    const present = now.get(path);
    const detail = present && change(entry, present);
    if (detail) problems.push({ path, kind: "changed", detail });
    if (!present && !explained(entry, found))
      problems.push({ path, kind: "missing", detail: `a ${entry.type} was sealed here` });
  }
  for (const entry of found)
    if (!then.has(entry.path) && !explained(entry, sealed))
      problems.push({ path: entry.path, kind: "added", detail: "it is not in the seal" });
  return problems;
}

function change(then: Entry, now: Entry): string | undefined {
  if (then.type !== now.type) return `it was a ${then.type}`;
  if (then.type === "link" && now.type === "link" && then.target !== now.target)
    return `it pointed to ${then.target}`;
  if (then.type !== "file" || now.type !== "file") return undefined;
  if (then.sha256 !== now.sha256) return "its content differs";
  if (then.executable !== now.executable) return `its run bit was ${then.executable ? "cleared" : "set"}`;
  return undefined;
}
