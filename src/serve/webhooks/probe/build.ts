import { hash, randomUUID } from "node:crypto";
import { isObject } from "../../../system/json.ts";
import type { Payload, Scheme, Stamp } from "../schemes/scheme.ts";
import { keyOf, macOf } from "../signature.ts";

/** In the order of sending. Those most likely to bring a receiver down come last. */
const PROBE_NAMES = [
  "genuine",
  "odd_spacing",
  "repeat",
  "two_signatures",
  "wrong_key",
  "altered",
  "stale",
  "future",
  "unsigned",
  "truncated",
] as const;
export type ProbeName = (typeof PROBE_NAMES)[number];

/** Far enough outside the window to stay there through a slow run, near enough to expose a loose one. */
const OFF_MS = 8 * 60_000;
/** Whole groups of both base64 and hex, so that what is left is a true prefix of the signature. */
const TRUNCATED_BYTES = 15;
const NON_ASCII = "Māori café 部品 🚗";

export interface ProbeRequest {
  /** Each probe but the repeat has its own, so that none is dropped as a duplicate. Stripe adds `evt_`. */
  id: string;
  headers: Record<string, string>;
  body: Uint8Array;
}

export type Probe = { name: ProbeName; expected: "accept" | "refuse" } & (
  | { request: ProbeRequest; optional: boolean }
  | { notApplicable: string }
);

export interface ProbeOptions {
  scheme: Scheme;
  secret: string;
  now: number;
  /** The event for each probe. Its id and time are overwritten where the scheme keeps them in the body. */
  payload?(name: ProbeName): Payload;
  /** Sent with every probe. They cannot replace the signature. */
  headers?: Record<string, string>;
  newId?(): string;
}

/** Each probe differs from a genuine delivery in one way. Send them within three minutes of `now`. */
export function buildProbes(options: ProbeOptions): Probe[] {
  const { scheme, secret, now, newId = randomUUID } = options;
  const key = keyOf(scheme, secret);
  const wrongKey = hash("sha256", key, "buffer");

  const build = (name: ProbeName): ProbeRequest => {
    const offset = name === "stale" ? -OFF_MS : name === "future" ? OFF_MS : 0;
    const stamp: Stamp = { id: newId(), sentAt: now + offset };
    const event = scheme.stamped(options.payload?.(name) ?? scheme.sample({ ...stamp, sentAt: now }), stamp);
    const body = Buffer.from(name === "odd_spacing" ? oddlySpaced(event) : JSON.stringify(event));
    // The signed version is the odd one, so that no schema check can refuse what arrives.
    const signed = name === "altered" ? Buffer.from(JSON.stringify(withNote(event, stamp.id))) : body;
    const keys = name === "two_signatures" ? [wrongKey, key] : [name === "wrong_key" ? wrongKey : key];
    const macs = keys
      .map((each) => macOf(each, scheme.preamble(stamp), signed))
      .map((mac) => (name === "truncated" ? mac.subarray(0, TRUNCATED_BYTES) : mac));

    const headers = new Headers({ "content-type": "application/json", ...scheme.headers(stamp, macs) });
    for (const [header, value] of Object.entries(options.headers ?? {})) {
      if (header.toLowerCase() !== scheme.signatureHeader) headers.set(header, value);
    }
    if (name === "unsigned") headers.delete(scheme.signatureHeader);
    return { id: stamp.id, headers: Object.fromEntries(headers), body };
  };

  const genuine = build("genuine");
  return PROBE_NAMES.filter((name) => name !== "two_signatures" || scheme.rotates).map((name) => {
    const expected = ["genuine", "odd_spacing", "repeat", "two_signatures"].includes(name)
      ? "accept"
      : "refuse";
    if (scheme.window === "none" && (name === "stale" || name === "future")) {
      return { name, expected, notApplicable: `the ${scheme.name} scheme signs no timestamp` };
    }
    const request = name === "genuine" || name === "repeat" ? genuine : build(name);
    return { name, expected, request, optional: name === "future" && scheme.window === "past" };
  });
}

/** Valid JSON that no serialiser would write. JSON escapes line breaks in strings, so only layout changes. */
function oddlySpaced(event: Payload): string {
  const hasNonAscii = /\P{ASCII}/u.test(JSON.stringify(event));
  const text = JSON.stringify(hasNonAscii ? event : withNote(event, NON_ASCII), null, 3);
  return `${text.replaceAll(",\n", " ,\n\t").replace("{", "{  ")}\n`;
}

/** The note goes inside the event's data where there is any, since envelopes are more often checked strictly. */
function withNote(event: Payload, note: string): Payload {
  for (const field of ["payload", "data"]) {
    const inner = event[field];
    if (isObject(inner)) return { ...event, [field]: { ...inner, pdesk_note: note } };
  }
  return { ...event, pdesk_note: note };
}
