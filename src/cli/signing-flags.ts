import { parseReceiverUrl } from "../serve/webhooks/post.ts";
import { chooseScheme } from "../serve/webhooks/schemes/choose.ts";
import type { Scheme } from "../serve/webhooks/schemes/scheme.ts";
import { keyOf } from "../serve/webhooks/signature.ts";
import { usageError } from "../system/error.ts";
import { secretsInEnvironment } from "../system/secrets/find.ts";
import { remember } from "../system/secrets/known.ts";
import { textFlag } from "./command.ts";

/** The flags that `listen` and `probe` share. */
export const SIGNING_FLAGS = {
  secret: { type: "string", description: "The signing secret (or set PDESK_WEBHOOK_SECRET)" },
  scheme: {
    type: "string",
    default: "sandbox",
    description: "sandbox, standard (Standard Webhooks), stripe, github, shopify, slack, paddle or twilio",
  },
  "header-prefix": textFlag(
    "prefix",
    "For --scheme standard: what its header names start with, such as svix",
  ),
  "key-encoding": textFlag(
    "encoding",
    "How the secret spells the key: utf8, base64 or hex (base64 for standard, else utf8)",
  ),
  "public-url": textFlag("url", "For --scheme twilio: the URL that is signed, where a proxy hides it"),
} as const;

type SigningArgs = { [Flag in keyof typeof SIGNING_FLAGS]?: string };

export function schemeFrom(args: SigningArgs): Scheme {
  return chooseScheme({
    scheme: args.scheme,
    headerPrefix: args["header-prefix"],
    keyEncoding: args["key-encoding"],
    publicUrl: args["public-url"] === undefined ? undefined : parseReceiverUrl(args["public-url"]),
  });
}

/** The secret, checked now so that a bad one is refused before a port or a tunnel is opened. */
export function secretFrom(args: SigningArgs, scheme: Scheme): string {
  const secret = args.secret ?? process.env.PDESK_WEBHOOK_SECRET;
  if (secret === undefined) {
    throw usageError(
      "no_secret",
      "No signing secret was given.",
      "Pass --secret, or set PDESK_WEBHOOK_SECRET.",
    );
  }
  remember(secretsInEnvironment({ webhook_secret: secret }));
  keyOf(scheme, secret);
  return secret;
}
