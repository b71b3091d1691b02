import { createPublicKey } from "node:crypto";
import { lstatSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { CompactSign, compactVerify, decodeProtectedHeader } from "jose";
import type { Key } from "./keys.ts";

const ALGORITHM = "EdDSA";
const LARGEST_BYTES = 64 * 1024 * 1024;

export type Signed = { bytes: Uint8Array } | { fault: string };

/** Writes `STEM.json` and its signature `STEM.jws`, a JWS with the payload left out. Gives the file's SHA-256. */
export async function writeSigned(stem: string, document: unknown, { id, key }: Key): Promise<string> {
  const bytes = Buffer.from(`${JSON.stringify(document, null, 2)}\n`);
  const jws = await new CompactSign(bytes).setProtectedHeader({ alg: ALGORITHM, kid: id }).sign(key);
  writeFileSync(`${stem}.json.new`, bytes);
  writeFileSync(`${stem}.jws.new`, `${jws.replace(/\..*\./, "..")}\n`);
  for (const ending of [".json", ".jws"]) renameSync(`${stem}${ending}.new`, stem + ending);
  return Bun.SHA256.hash(bytes, "hex");
}

/** `STEM.json` and its signature as one compact JWS. Empty where either file is missing. */
export function signedText(stem: string): string {
  const [bytes, jws] = [plainFile(`${stem}.json`), plainFile(`${stem}.jws`)];
  if (!bytes || !jws) return "";
  const [header, , signature] = jws.toString().trim().split(".");
  return [header, bytes.toString("base64url"), signature].join(".");
}

/** The payload, only if one of the given keys signed it. Nothing in the JWS itself is trusted. */
export async function openSigned(jws: string, trusted: readonly Key[]): Promise<Signed> {
  if (jws === "") return { fault: "it or its signature is missing" };
  try {
    const { kid } = decodeProtectedHeader(jws);
    const signer = trusted.find(({ id }) => id === kid);
    if (!signer) return { fault: `it names another key as its signer, ${String(kid).slice(0, 43)}` };
    // A signer checks its own work too, and jose verifies only with a public key.
    const key = signer.key.type === "private" ? createPublicKey(signer.key) : signer.key;
    return { bytes: (await compactVerify(jws, key, { algorithms: [ALGORITHM] })).payload };
  } catch {
    return { fault: "it does not match its signature" };
  }
}

/** A pipe or a device in a file's place would be read for ever. */
function plainFile(path: string): Buffer | undefined {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats?.isFile() && stats.size <= LARGEST_BYTES ? readFileSync(path) : undefined;
}
