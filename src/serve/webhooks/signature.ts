import { createHmac } from "node:crypto";
import { usageError } from "../../system/error.ts";
import type { Scheme } from "./schemes/scheme.ts";

/** The HMAC key that a secret stands for. No message here quotes the secret. */
export function keyOf({ keyEncoding }: Scheme, secret: string): Uint8Array {
  let key: Uint8Array;
  try {
    const encoded = secret.trim().replace(/^whsec_/, "");
    if (keyEncoding === "utf8") key = Buffer.from(secret);
    else key = keyEncoding === "hex" ? Uint8Array.fromHex(encoded) : Uint8Array.fromBase64(encoded);
  } catch {
    const remedy = "Copy it whole, or pass --key-encoding utf8 if its text is the key, as Polar's is.";
    throw usageError("bad_secret", `The secret is not valid ${keyEncoding}.`, remedy);
  }
  if (key.length > 0) return key;
  throw usageError("bad_secret", "The secret is empty.", "Pass the sender's signing secret.");
}

export function macOf(key: Uint8Array, preamble: string, body: Uint8Array): Buffer {
  return createHmac("sha256", key).update(preamble).update(body).digest();
}
