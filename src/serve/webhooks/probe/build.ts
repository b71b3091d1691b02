import { hash, randomUUID } from "node:crypto";
import { isObject } from "../../../system/json.ts";
import { asForm, FORM, isFlat, isForm } from "../form.ts";
import type { Message, Payload, Scheme, Stamp } from "../schemes/scheme.ts";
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

/** Signs a probe for a URL, so long after `now`. Paddle's library takes nothing signed over five seconds ago. */
type Sign = (url: URL, laterMs?: number) => Message;

export type Probe = { name: ProbeName; expected: "accept" | "refuse" } & (
  | { request: Sign; optional: boolean }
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

/** Each probe differs from a genuine delivery in one way. */
export function buildProbes(options: ProbeOptions): Probe[] {
  const { scheme, secret, now, newId = randomUUID } = options;
  const key = keyOf(scheme, secret);
  const wrongKey = hash("sha256", key, "buffer");

  const build = (name: ProbeName): Sign => {
    const offset = name === "stale" ? -OFF_MS : name === "future" ? OFF_MS : 0;
    // Each probe but the repeat has its own id, so that none is dropped as a duplicate.
    const stamp: Stamp = { id: newId(), sentAt: now + offset };
    const event = scheme.stamped(options.payload?.(name) ?? scheme.sample({ ...stamp, sentAt: now }), stamp);
    const given = new Headers({
      "content-type": scheme.forms === "usually" && isFlat(event) ? FORM : "application/json",
    });
    const own = Object.entries(options.headers ?? {}).filter(
      ([header]) => header.toLowerCase() !== scheme.signatureHeader,
    );
    for (const [header, value] of own) given.set(header, value);
    const [plainly, oddly] =
      scheme.forms && isForm(given) ? [asForm, oddlyEncoded] : [JSON.stringify, oddlySpaced];
    const body = Buffer.from(name === "odd_spacing" ? oddly(withNonAscii(event)) : plainly(event));
    // The signed version is the odd one, so that no schema check can refuse what arrives.
    const signed = name === "altered" ? Buffer.from(plainly(withNote(event, stamp.id))) : body;
    const keys = name === "two_signatures" ? [wrongKey, key] : [name === "wrong_key" ? wrongKey : key];

    return (target, laterMs = 0) => {
      const { urlSigning } = scheme;
      const sent = { ...stamp, sentAt: stamp.sentAt + laterMs };
      const url = urlSigning?.urlFor({ url: target, headers: given, body: signed }) ?? target;
      const macs = keys
        .map((each) =>
          urlSigning
            ? urlSigning.signer(each, { url, headers: given, body: signed })(urlSigning.signedAs(url))
            : macOf(each, scheme.preamble(sent), signed),
        )
        .map((mac) => (name === "truncated" ? mac.subarray(0, TRUNCATED_BYTES) : mac));
      const headers = new Headers({ ...scheme.headers(sent, macs), ...Object.fromEntries(given) });
      if (name === "unsigned") headers.delete(scheme.signatureHeader);
      return { url, headers, body };
    };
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
  const text = JSON.stringify(event, null, 3);
  return `${text.replaceAll(",\n", " ,\n\t").replace("{", "{  ")}\n`;
}

/** A valid form that no encoder would write: its fields run backwards, and its escapes are in lower case. */
function oddlyEncoded(event: Payload): string {
  const form = asForm(event).split("&").reverse().join("&");
  return form.replaceAll("+", "%20").replace(/%[\dA-F]{2}/g, (code) => code.toLowerCase());
}

function withNonAscii(event: Payload): Payload {
  return /\P{ASCII}/u.test(JSON.stringify(event)) ? event : withNote(event, NON_ASCII);
}

/** The note goes inside the event's data where there is any, since envelopes are more often checked strictly. */
function withNote(event: Payload, note: string): Payload {
  for (const field of ["payload", "data"]) {
    const inner = event[field];
    if (isObject(inner)) return { ...event, [field]: { ...inner, pdesk_note: note } };
  }
  return { ...event, pdesk_note: note };
}
