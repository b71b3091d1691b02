import { timingSafeEqual } from "node:crypto";
import { asObject, parseJson } from "../../system/json.ts";
import { decodeText } from "../../system/text/decode.ts";
import { isForm } from "./form.ts";
import { SCHEMES } from "./schemes/choose.ts";
import {
  type EventIdentity,
  type Message,
  type Scheme,
  type SignatureRefusal,
  WINDOW_MS,
} from "./schemes/scheme.ts";
import { macOf } from "./signature.ts";

export interface Rejection extends SignatureRefusal {
  httpStatus: number;
}

/** Checks the signature over the raw bytes, and only then reads the body and checks its time. */
export function verify(
  scheme: Scheme,
  key: Uint8Array,
  incoming: Message,
  now: number,
): EventIdentity | Rejection {
  const forged = signatureProblem(scheme, key, incoming);
  if (forged !== undefined) return { httpStatus: 401, problem: forged };

  const text = decodeText(incoming.body);
  const event = asObject(
    parseJson(text) ?? (isForm(incoming.headers) && Object.fromEntries(new URLSearchParams(text))),
  );
  const identity = scheme.identify(event, incoming.headers);
  if ("problem" in identity) return { httpStatus: 400, ...identity };

  const age = now - (identity.sentAt ?? now);
  if (Math.abs(age) <= WINDOW_MS) return identity;
  const seconds = Math.ceil(Math.abs(age) / 1000);
  const off =
    age > 0 ? `stale: the timestamp is ${seconds} s old` : `the timestamp is ${seconds} s in the future`;
  return { httpStatus: 400, problem: `${off}, outside the five-minute window` };
}

function signatureProblem(scheme: Scheme, key: Uint8Array, incoming: Message): string | undefined {
  const { headers, body } = incoming;
  const header = headers.get(scheme.signatureHeader);
  if (!header) return `missing signature: no ${scheme.signatureHeader} header${otherScheme(scheme, headers)}`;
  const claims = scheme.claims(header, headers);
  if ("problem" in claims) return claims.problem;

  const { urlSigning } = scheme;
  const urls = urlSigning?.spellingsOf(incoming) ?? [];
  const macs = urlSigning ? urls.map(urlSigning.signer(key, incoming)) : [macOf(key, claims.preamble, body)];
  // Compared as text, since decoders skip over junk and would let many spellings of one signature pass.
  const expected = macs.map((mac) => Buffer.from(mac.toString(scheme.digestEncoding)));
  const offered = claims.signatures
    .map((text) => Buffer.from(text))
    .filter(({ length }) => length === expected[0]?.length);
  if (offered.length === 0) return `malformed signature: wrong length or form in ${scheme.signatureHeader}`;
  if (offered.some((signature) => expected.some((each) => timingSafeEqual(signature, each))))
    return urlSigning?.bodyProblem(incoming);
  const mismatch = "signature mismatch: another secret signed it, or the body changed on the way";
  // The path and the query may hold a token.
  const origin = urls[0] && URL.parse(urls[0])?.origin;
  return origin ? `${mismatch}, or it was not sent to ${origin} (see --public-url)` : mismatch;
}

function otherScheme(scheme: Scheme, headers: Headers): string {
  for (const [name, { signatureHeader }] of SCHEMES) {
    if (signatureHeader !== scheme.signatureHeader && headers.has(signatureHeader)) {
      return ` (it has ${signatureHeader}: try --scheme ${name})`;
    }
  }
  return "";
}
