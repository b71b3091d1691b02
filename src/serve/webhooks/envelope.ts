export const SIGNATURE_HEADER = "partly-hmac-sha256";

/** What the sandbox posts to a subscriber. */
export interface Envelope {
  /** The same on every retry. */
  message_id: string;
  event_type: string;
  /** When this attempt was sent, RFC 3339. */
  timestamp: string;
  /** When the event happened, RFC 3339. */
  event_timestamp: string;
  api_version: string;
  integration_id: string;
  organization_id: string;
  payload: unknown;
}

/** No serialiser pads the outer braces alone, so a receiver that hashes anything but the raw body refuses it. */
export function bodyOf(envelope: Envelope): string {
  return `{ ${JSON.stringify(envelope).slice(1, -1)} }`;
}

/** Base64 of HMAC-SHA256 over the raw body. The key is the UTF-8 bytes of the secret. */
export function signBody(key: string, body: string): string {
  return new Bun.CryptoHasher("sha256", key).update(body).digest("base64");
}
