import { reachTrial } from "../builtin/parts-desk/trial-subscription.ts";
import { openTunnel } from "../serve/tunnel/tunnel.ts";
import { parseReceiverUrl } from "../serve/webhooks/post.ts";
import { startReceiver } from "../serve/webhooks/receiver.ts";
import { deliveryLine } from "../show/delivery.ts";
import { usageError } from "../system/error.ts";
import { tell } from "../system/log.ts";
import { command, textFlag } from "./command.ts";
import { parsePort } from "./flag-values.ts";
import { untilStopped, watchForInterrupt } from "./interrupt.ts";
import { FETCH_CLOUDFLARED_FLAG, offerCloudflared } from "./offer-cloudflared.ts";
import { print, printJson } from "./output.ts";
import { SIGNING_FLAGS, schemeFrom, secretFrom } from "./signing-flags.ts";

export default command({
  name: "listen",
  description: "Receive webhooks, and show each as verified, duplicate or rejected",
  args: {
    log: {
      type: "positional",
      required: false,
      description: "A running trial's log: subscribe to its sandbox, with no secret to give",
    },
    ...SIGNING_FLAGS,
    port: { type: "string", default: "8788", description: "The port on 127.0.0.1; 0 picks a free one" },
    "forward-to": textFlag("url", "Pass verified deliveries on, byte for byte"),
    tunnel: { type: "boolean", description: "Get a public https URL through cloudflared" },
    ...FETCH_CLOUDFLARED_FLAG,
    json: { type: "boolean", description: "Print the URL, then one line a delivery, as JSON" },
  },
  examples: [
    "pdesk listen html-only.log",
    'pdesk listen --secret "$SECRET" --forward-to http://localhost:3000/webhooks',
    "PDESK_WEBHOOK_SECRET=whsec_... pdesk listen --scheme stripe --tunnel",
  ],
  async run(args) {
    const scheme = schemeFrom(args);
    const { log } = args;
    if (log !== undefined && (args.secret !== undefined || scheme.name !== "sandbox")) {
      throw usageError(
        "usage",
        "A trial's sandbox supplies its own secret and scheme.",
        "Leave out --secret and --scheme.",
      );
    }
    const source = log === undefined ? secretFrom(args, scheme) : await reachTrial(log);
    await offerCloudflared(args);
    const interrupt = watchForInterrupt();
    await using receiver = startReceiver({
      port: parsePort(args.port),
      scheme,
      forwardTo: args["forward-to"] === undefined ? undefined : parseReceiverUrl(args["forward-to"]),
      onDelivery: (delivery) =>
        args.json ? printJson({ format: 1, ...delivery }) : print(deliveryLine(delivery)),
    });
    await using tunnel = args.tunnel
      ? await openTunnel({
          port: receiver.port,
          proof: receiver.proof,
          signal: interrupt.signal,
        })
      : undefined;

    const url = tunnel?.url ?? receiver.url;
    await using subscription = typeof source === "string" ? undefined : await source(url);
    if (args.json)
      printJson({
        format: 1,
        url,
        secret: subscription?.secret,
        ...(tunnel && { localUrl: receiver.url, confirmed: tunnel.confirmed }),
      });
    else print(`Listening for ${scheme.name} webhooks at ${url} (any path). Ctrl-C stops.`);
    if (subscription)
      tell(`Subscribed. An app behind --forward-to verifies with the secret ${subscription.secret}`);
    // Only now, so that no delivery is printed ahead of the URL.
    receiver.useSecret(subscription?.secret ?? String(source));
    return await untilStopped(interrupt, tunnel, subscription);
  },
});
