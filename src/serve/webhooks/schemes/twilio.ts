import { createHmac, hash } from "node:crypto";
import { asText } from "../../../system/json.ts";
import { isForm } from "../form.ts";
import type { Scheme } from "./scheme.ts";

const HEADER = "x-twilio-signature";
const ID_HEADER = "i-twilio-idempotency-token";
const SETTINGS_HEADER = "x-twilio-webhooks-signature-settings";
const BODY_HASH = "bodySHA256";

/**
 * Twilio: base64 of HMAC-SHA1 over the URL and a form's sorted fields. Any other body is signed by way of its hash,
 * which is added to the URL. No time is signed.
 */
export function twilio(publicUrl?: URL): Scheme {
  /** A public URL with no path stands for the origin alone. */
  const asSigned = (url: URL): URL => {
    const origin = (publicUrl ?? url).origin;
    const path = publicUrl && publicUrl.pathname !== "/" ? publicUrl.pathname : url.pathname;
    return new URL(origin + path + url.search);
  };

  return {
    name: "twilio",
    signatureHeader: HEADER,
    keyEncoding: "utf8",
    window: "none",
    rotates: false,
    forms: "usually",

    sample: ({ id }) => ({
      MessageSid: `SM${id.replaceAll("-", "")}`,
      AccountSid: `AC${"0".repeat(32)}`,
      From: "+15005550006",
      To: "+15005550001",
      Body: "pdesk probe",
      NumMedia: "0",
      SmsStatus: "received",
    }),
    stamped: (event) => event,
    preamble: () => "",
    headers: ({ id }, [mac]) => ({ [ID_HEADER]: id, [HEADER]: mac?.toString("base64") ?? "" }),

    urlSigning: {
      urlFor({ url, headers, body }) {
        const target = new URL(url);
        target.search ||= publicUrl?.search ?? "";
        if (!isForm(headers)) target.search += `${target.search && "&"}${BODY_HASH}=${hash("sha256", body)}`;
        return target;
      },
      signedAs: (url) => asSigned(url).href,
      spellingsOf: ({ url, headers }) => spellings(asSigned(url), publicUrl ? undefined : headers),
      signer(key, { url, headers, body }) {
        const usesSha256 = /algorithm\s*=\s*HMAC_SHA256/i.test(headers.get(SETTINGS_HEADER) ?? "");
        const fields = url.searchParams.has(BODY_HASH) ? "" : sortedFields(body);
        return (spelling) =>
          createHmac(usesSha256 ? "sha256" : "sha1", key)
            .update(spelling)
            .update(fields)
            .digest();
      },
      bodyProblem({ url, body }) {
        const stated = url.searchParams.get(BODY_HASH);
        const matches = stated === null || stated === hash("sha256", body);
        return matches ? undefined : `signature mismatch: the body does not have the URL's ${BODY_HASH}`;
      },
    },

    digestEncoding: "base64",
    claims: (header) => ({ preamble: "", signatures: [header] }),
    // A message's or a call's own id is the same in each callback about it, so it cannot tell a repeat.
    identify: (event, headers) => ({
      id: asText(headers.get(ID_HEADER)),
      type: asText(
        event.EventType ?? event.MessageStatus ?? event.SmsStatus ?? event.CallStatus ?? event.type,
      ),
      sentAt: undefined,
    }),
  };
}

function sortedFields(body: Uint8Array): string {
  const fields = Map.groupBy(new URLSearchParams(Buffer.from(body).toString()), ([name]) => name);
  const valuesOf = (name: string): string[] =>
    [...new Set(fields.get(name)?.map(([, value]) => value))].sort();
  return [...fields.keys()]
    .sort()
    .flatMap((name) => valuesOf(name).map((value) => name + value))
    .join("");
}

/**
 * The URLs that the sender may have signed, the likeliest first. A proxy changes the scheme and perhaps the host,
 * Twilio signs some URLs with their port and some without, and parsing a URL escapes its apostrophes.
 */
function spellings(url: URL, proxied: Headers | undefined): string[] {
  const forwarded = (name: string): string | undefined => proxied?.get(name)?.split(",")[0]?.trim();
  const first = forwarded("x-forwarded-proto") ?? url.protocol.slice(0, -1);
  const schemes = proxied ? [first, "https", "http"] : [first];
  const hosts = [forwarded("x-forwarded-host") ?? url.host, url.host];
  const origins = schemes.flatMap((scheme) =>
    hosts.flatMap((host) => {
      const bare = host.replace(/:\d+$/, "");
      const other = bare === host ? `${host}:${scheme === "https" ? 443 : 80}` : bare;
      return [`${scheme}://${host}`, `${scheme}://${other}`];
    }),
  );
  const paths = url.pathname === "/" ? ["/", ""] : [url.pathname];
  const ends = paths.flatMap((path) => [path + url.search, path + url.search.replaceAll("%27", "'")]);
  return [...new Set(origins.flatMap((origin) => ends.map((end) => origin + end)))];
}
