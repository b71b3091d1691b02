import { deliveryLine } from "../report/delivery.ts";
import { openTunnel } from "../tunnel/tunnel.ts";
import { parseReceiverUrl } from "../webhooks/post.ts";
import { startReceiver } from "../webhooks/receiver.ts";
import { command } from "./command.ts";
import { watchForInterrupt } from "./interrupt.ts";
import { note, print, printJson } from "./output.ts";
import { parsePort } from "./port.ts";
import { SIGNING_FLAGS, schemeFrom, secretFrom } from "./signing-flags.ts";
import { untilStopped } from "./until-stopped.ts";

export default command({
  name: "listen",
  description: "Receive webhooks, and show each as verified, duplicate or rejected",
  args: {
    ...SIGNING_FLAGS,
    port: { type: "string", default: "8788", description: "The port on 127.0.0.1; 0 picks a free one" },
    "forward-to": {
      type: "string",
      valueHint: "url",
      description: "Pass verified deliveries on, byte for byte",
    },
    tunnel: { type: "boolean", description: "Get a public https URL through cloudflared" },
    json: { type: "boolean", description: "Print the URL, then one line a delivery, as JSON" },
  },
  examples: [
    'pdesk listen --secret "$SECRET" --forward-to http://localhost:3000/webhooks',
    "PDESK_WEBHOOK_SECRET=whsec_... pdesk listen --scheme stripe --tunnel",
  ],
  async run(args) {
    const scheme = schemeFrom(args);
    const secret = secretFrom(args, scheme);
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
          onProgress: note,
        })
      : undefined;

    const url = tunnel?.url ?? receiver.url;
    if (args.json)
      printJson({ format: 1, url, ...(tunnel && { localUrl: receiver.url, confirmed: tunnel.confirmed }) });
    else print(`Listening for ${scheme.name} webhooks at ${url} (any path). Ctrl-C stops.`);
    // Only now, so that no delivery is printed ahead of the URL.
    receiver.useSecret(secret);
    return await untilStopped(interrupt, tunnel);
  },
});
