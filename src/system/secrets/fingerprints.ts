import * as v from "valibot";
import type { Secret } from "./find.ts";

const BASE = 0x01000193;

/** Lets a later pdesk know a secret when it meets it, without holding the value. */
export const Fingerprint = v.object({
  name: v.string(),
  /** In bytes. */
  length: v.pipe(v.number(), v.integer(), v.minValue(1)),
  /** Sixteen bits of a rolling hash, so that the digest need be tried at few places. */
  sieve: v.number(),
  salt: v.string(),
  sha256: v.string(),
});
export type Fingerprint = v.InferOutput<typeof Fingerprint>;

export function fingerprintOf({ name, value }: Secret): Fingerprint {
  const [bytes, salt] = [Buffer.from(value), crypto.randomUUID()];
  const sieve = bytes.reduce((hash, byte) => (Math.imul(hash, BASE) + byte) | 0, 0) & 0xffff;
  return { name, length: bytes.length, sieve, salt, sha256: digestOf(salt, bytes) };
}

export function isValueOf({ length, salt, sha256 }: Fingerprint, value: string | Buffer): boolean {
  return Buffer.byteLength(value) === length && digestOf(salt, value) === sha256;
}

/** The value, if these bytes hold it as it is. */
export function valueIn(print: Fingerprint, bytes: Buffer): string | undefined {
  const { length, sieve } = print;
  let [hash, leaving] = [0, 1];
  for (let at = 0; at < bytes.length; at++) {
    hash = (Math.imul(hash, BASE) + (bytes[at] ?? 0)) | 0;
    if (at < length) leaving = Math.imul(leaving, BASE);
    else hash = (hash - Math.imul(bytes[at - length] ?? 0, leaving)) | 0;
    if ((hash & 0xffff) !== sieve || at + 1 < length) continue;
    const candidate = bytes.subarray(at + 1 - length, at + 1);
    if (isValueOf(print, candidate)) return candidate.toString();
  }
  return undefined;
}

function digestOf(salt: string, value: string | Buffer): string {
  return new Bun.CryptoHasher("sha256").update(salt).update(value).digest("hex");
}
