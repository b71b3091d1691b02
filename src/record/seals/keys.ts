import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject } from "node:crypto";
import { existsSync, linkSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { calculateJwkThumbprint } from "jose";
import { codeOf, environmentError, reasonOf, usageError } from "../../system/error.ts";
import { isObject, parseJson } from "../../system/json.ts";
import { readTextFile } from "../../system/text/text-file.ts";

export interface Key {
  /** The public key's RFC 7638 thumbprint. */
  id: string;
  key: KeyObject;
  file: string;
}

export function configFolder(): string {
  const named = process.env.XDG_CONFIG_HOME;
  return join(named && isAbsolute(named) ? named : join(homedir(), ".config"), "pdesk");
}

export function publicKeyFile(): string {
  return join(configFolder(), "public-key.pem");
}

/** The user's signing key, made on first use, with its public half in a file beside it. */
export async function signingKey(): Promise<Key> {
  const file = join(configFolder(), "signing-key.pem");
  try {
    if (!existsSync(file)) createOnce(file);
    const key = createPrivateKey(readTextFile(file, "the signing key", 1));
    if (key.asymmetricKeyType !== "ed25519") throw new Error("it is not an Ed25519 key");
    publish(createPublicKey(key));
    return { id: await calculateJwkThumbprint(createPublicKey(key)), key, file };
  } catch (error) {
    throw environmentError(
      "no_signing_key",
      `Cannot use the signing key ${file}: ${reasonOf(error)}.`,
      "Restore it, move it away to have a new one made, or point XDG_CONFIG_HOME at a folder that can be written to.",
    );
  }
}

/** A key to trust, from a PEM or JWK file. */
export async function readPublicKey(file: string): Promise<Key> {
  const text = readTextFile(file, "the public key", 1).trim();
  try {
    const jwk = parseJson(text);
    const pem = text.replace(/^\s+|[ \t]+$/gm, "");
    const key = isObject(jwk) ? createPublicKey({ key: jwk, format: "jwk" }) : createPublicKey(pem);
    if (key.asymmetricKeyType !== "ed25519") throw new Error("another kind of key");
    return { id: await calculateJwkThumbprint(key), key, file };
  } catch {
    const remedy = "Give the public-key.pem from the config folder of whoever ran `pdesk check`.";
    throw usageError("bad_key", `${file} is not an Ed25519 public key in PEM or JWK form.`, remedy);
  }
}

/** A link appears whole and never replaces a file, so two first uses at once end up with the same key. */
function createOnce(file: string): void {
  mkdirSync(configFolder(), { recursive: true, mode: 0o700 });
  const draft = `${file}.${crypto.randomUUID()}`;
  const { privateKey } = generateKeyPairSync("ed25519");
  writeFileSync(draft, privateKey.export({ type: "pkcs8", format: "pem" }), { mode: 0o600, flush: true });
  try {
    linkSync(draft, file);
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  } finally {
    rmSync(draft);
  }
}

function publish(key: KeyObject): void {
  const file = publicKeyFile();
  const pem = key.export({ type: "spki", format: "pem" });
  if (existsSync(file) && readTextFile(file, "the public key", 1) === pem) return;
  const draft = `${file}.${crypto.randomUUID()}`;
  writeFileSync(draft, pem);
  renameSync(draft, file);
}
