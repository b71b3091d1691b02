import { usageError } from "../../../system/error.ts";
import { github } from "./github.ts";
import { paddle } from "./paddle.ts";
import { sandbox } from "./sandbox.ts";
import type { KeyEncoding, Scheme } from "./scheme.ts";
import { shopify } from "./shopify.ts";
import { slack } from "./slack.ts";
import { standard } from "./standard.ts";
import { stripe } from "./stripe.ts";
import { twilio } from "./twilio.ts";

/** Keys are names as `plain` leaves them. */
export const SCHEMES: ReadonlyMap<string, Scheme> = new Map([
  ["sandbox", sandbox],
  ["standard", standard()],
  ["standardwebhook", standard()],
  ["standardwebhooks", standard()],
  ["svix", standard("svix")],
  ["stripe", stripe],
  ["github", github],
  ["shopify", shopify()],
  ["shopifyevents", shopify("shopify")],
  ["slack", slack],
  ["paddle", paddle],
  ["twilio", twilio()],
]);

/** The names to offer a user. */
export const SCHEME_NAMES = [
  "standard",
  "svix",
  "stripe",
  "github",
  "shopify",
  "slack",
  "paddle",
  "twilio",
  "sandbox",
];

const KEY_ENCODINGS: ReadonlyMap<string, KeyEncoding> = new Map([
  ["utf8", "utf8"],
  ["raw", "utf8"],
  ["text", "utf8"],
  ["base64", "base64"],
  ["hex", "hex"],
]);

export interface SchemeChoice {
  scheme?: string;
  headerPrefix?: string;
  keyEncoding?: string;
  publicUrl?: URL;
}

/** The scheme that a user's words name. With none it is the sandbox's own. */
export function chooseScheme({
  scheme = "sandbox",
  headerPrefix,
  keyEncoding,
  publicUrl,
}: SchemeChoice = {}): Scheme {
  const known = SCHEMES.get(plain(scheme));
  if (!known) {
    throw usageError("bad_scheme", `Unknown scheme "${scheme}".`, `Use one of ${SCHEME_NAMES.join(", ")}.`);
  }
  if (publicUrl && !known.urlSigning)
    throw usageError("usage", `The ${known.name} scheme signs no URL.`, "Leave out --public-url.");
  const named = publicUrl ? twilio(publicUrl) : known;
  const chosen = headerPrefix === undefined ? named : withPrefix(named, headerPrefix);
  if (keyEncoding === undefined) return chosen;
  const encoding = KEY_ENCODINGS.get(plain(keyEncoding));
  if (encoding) return { ...chosen, keyEncoding: encoding };
  throw usageError("bad_key_encoding", `Unknown key encoding "${keyEncoding}".`, "Use utf8, base64 or hex.");
}

function withPrefix(scheme: Scheme, prefix: string): Scheme {
  if (scheme.name !== "standard") {
    const problem = `The ${scheme.name} scheme has fixed header names.`;
    throw usageError("bad_header_prefix", problem, "Use --header-prefix with --scheme standard.");
  }
  if (/^[a-z\d][\w-]{0,63}$/i.test(prefix)) return standard(prefix.toLowerCase().replace(/-$/, ""));
  const remedy = "Use up to 64 letters, digits and hyphens, as in --header-prefix svix.";
  throw usageError("bad_header_prefix", `"${prefix}" cannot start a header name.`, remedy);
}

function plain(name: string): string {
  return name.toLowerCase().replace(/[\s_-]/g, "");
}
