import * as v from "valibot";
import { refusalText, urlRefusal } from "../../../serve/webhooks/boundary.ts";
import { newSecret } from "../credentials.ts";
import { method, Refusal } from "../method.ts";

const MOST_SUBSCRIPTIONS = 1000;
const byUrl = {
  scope: "any",
  writes: true,
  input: v.object({
    url: v.pipe(
      v.string(),
      v.maxLength(2000, "must be at most 2000 characters"),
      v.description("Your receiver."),
    ),
  }),
  example: { url: "<your receiver's URL>" },
} as const;

export const subscribe = method({
  name: "webhooks.subscribe",
  path: "/__webhooks/subscribe",
  description:
    "Sends your organization's events to a URL from now on. The same URL again gives the same secret.",
  ...byUrl,
  output: v.object({
    ok: v.literal(true),
    secret: v.pipe(v.string(), v.description("The key that deliveries are signed with.")),
  }),
  errors: { too_many_subscriptions: `The sandbox already has ${MOST_SUBSCRIPTIONS} subscriptions.` },
  run({ url: typed }, { queue, boundary }, { caller: { organization, integration }, remote, probe }) {
    const reason = urlRefusal(typed, { ...boundary, exposed: boundary.exposed || remote });
    if (reason) throw new Refusal("bad_request", `url is refused: ${refusalText(reason)}.`, "url");
    const url = new URL(typed).href;
    const { secret } = queue.subscribe({
      organization,
      url,
      integration,
      secret: newSecret("whsec"),
      remote: Number(remote),
      probe: Number(probe),
    });
    if (queue.subscriptions().length > MOST_SUBSCRIPTIONS)
      throw new Refusal("too_many_subscriptions", "Unsubscribe a URL first.");
    return { ok: true, secret } as const;
  },
});

export const unsubscribe = method({
  name: "webhooks.unsubscribe",
  path: "/__webhooks/unsubscribe",
  description: "Stops deliveries to a URL, and drops those that wait for it.",
  ...byUrl,
  output: v.object({ ok: v.literal(true) }),
  errors: { not_found: "The URL is not subscribed." },
  run({ url }, { queue }, { caller }) {
    if (!queue.unsubscribe(caller.organization, URL.parse(url)?.href ?? url))
      throw new Refusal("not_found", "This URL is not subscribed.");
    return { ok: true } as const;
  },
});
