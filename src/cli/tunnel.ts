import { openTunnel } from "../serve/tunnel/tunnel.ts";
import { tell } from "../system/log.ts";
import { command } from "./command.ts";
import { parsePort } from "./flag-values.ts";
import { untilStopped, watchForInterrupt } from "./interrupt.ts";
import { FETCH_CLOUDFLARED_FLAG, offerCloudflared } from "./offer-cloudflared.ts";
import { print, printJson } from "./output.ts";

export default command({
  name: "tunnel",
  description: "Give a local port a public https URL, through cloudflared",
  args: {
    port: { type: "positional", required: true, description: "The port that your server listens on" },
    host: { type: "string", default: "127.0.0.1", description: "The address that it is bound to" },
    ...FETCH_CLOUDFLARED_FLAG,
    json: { type: "boolean", description: "Print the URL as JSON" },
  },
  examples: ["pdesk tunnel 3000", "pdesk tunnel 5173 --host localhost --json"],
  async run(args) {
    const port = parsePort(args.port);
    await offerCloudflared({ ...args, tunnel: true });
    const interrupt = watchForInterrupt();
    await using tunnel = await openTunnel({
      port,
      host: args.host,
      signal: interrupt.signal,
    });
    if (args.json) printJson({ format: 1, url: tunnel.url, confirmed: tunnel.confirmed });
    else print(tunnel.url);
    tell(`Anyone with this URL can reach port ${port}. Ctrl-C closes the tunnel.`);
    return await untilStopped(interrupt, tunnel);
  },
});
