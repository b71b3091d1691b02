import type { JsonObject } from "../../../system/json.ts";

/** How far a delivery's signed time may be from the receiver's clock, either way. */
export const WINDOW_MS = 5 * 60_000;

export type SchemeName =
  "sandbox" | "standard" | "stripe" | "github" | "shopify" | "slack" | "paddle" | "twilio";
export type KeyEncoding = "utf8" | "base64" | "hex";
export type Payload = JsonObject;

/** What tells one delivery from another. Times are milliseconds since the epoch. */
export interface Stamp {
  id: string;
  sentAt: number;
}

/** What a delivery says of itself, once its signature has been checked. */
export interface EventIdentity {
  id: string | undefined;
  type: string | undefined;
  /** Absent only where the scheme signs no time. */
  sentAt: number | undefined;
  /** What the sender wants said back before it will use the URL. */
  challenge?: string;
}

/** One POST, on its way in or out. */
export interface Message {
  url: URL;
  headers: Headers;
  body: Uint8Array;
}

/** For a scheme that signs the URL, in place of a preamble and the body's bytes. */
export interface UrlSigning {
  /** Where the sender would post this body. */
  urlFor(message: Message): URL;
  /** The URL that the sender would sign for a post there, and all that it may have signed for one that came. */
  signedAs(url: URL): string;
  spellingsOf(message: Message): string[];
  signer(key: Uint8Array, message: Message): (signedUrl: string) => Buffer;
  bodyProblem(message: Message): string | undefined;
}

export interface SignatureRefusal {
  problem: string;
}

/** One way of signing webhooks with an HMAC, from the sender's side and from the receiver's. */
export interface Scheme {
  name: SchemeName;
  signatureHeader: string;
  keyEncoding: KeyEncoding;
  /** Which sides of the window the scheme's makers ask a receiver to enforce. */
  window: "both" | "past" | "none";
  /** Whether the header can carry several signatures, as it does while a secret is being replaced. */
  rotates: boolean;
  /** How often its sender posts a form and not JSON. */
  forms?: "sometimes" | "usually";
  urlSigning?: UrlSigning;

  /** An event that a receiver of this scheme should be able to parse. */
  sample(stamp: Stamp): Payload;
  /** The event with the id and time written in, where the scheme keeps them in the body. */
  stamped(event: Payload, stamp: Stamp): Payload;
  /** The text that is signed ahead of the body. */
  preamble(stamp: Stamp): string;
  headers(stamp: Stamp, macs: readonly Buffer[]): Record<string, string>;

  digestEncoding: "base64" | "hex";
  /** The signatures on offer, still encoded, and the preamble exactly as the sender wrote it. */
  claims(header: string, headers: Headers): { preamble: string; signatures: string[] } | SignatureRefusal;
  identify(event: Payload, headers: Headers): EventIdentity | SignatureRefusal;
}

export function toSeconds(milliseconds: number): string {
  return String(Math.floor(milliseconds / 1000));
}

export function isSeconds(text: string | null | undefined): text is string {
  return /^\d{1,15}$/.test(text ?? "");
}

/** What follows `label` in each of the items that start with it. */
export function labelled(items: readonly string[], label: string): string[] {
  return items.filter((item) => item.startsWith(label)).map((item) => item.slice(label.length));
}
