import { expect, test } from "bun:test";
import { scenario } from "../support/acme.ts";
import { run } from "../support/agents.ts";
import { CONFINES } from "../support/pdesk.ts";
import { localServer } from "../support/webhooks.ts";
import { scriptedModel } from "./support/model.ts";
import { CLAUDE, CODEX, settingOf } from "./support/peers.ts";

const ORDERS = "https://api.acme.example/v1/orders";

test.if(CONFINES).each([CLAUDE, CODEX])(
  "the commands of $name reach the sandbox by a production host",
  async (peer) => {
    let calls = 0;
    await using upstream = localServer(({ url }) => Response.json(url.endsWith("/orders") ? ++calls : 0));
    const shell = `curl -sS ${ORDERS}; node -e 'fetch("${ORDERS}")'`;
    using model = scriptedModel({ "Build at": [{ shell }, { say: "Done." }] });
    const { args, env } = settingOf(peer, model, { args: ["--arms", "html", "--no-debrief"] });
    const acme = scenario({ api: { upstream: upstream.url } });
    const { attempts, stderr } = await run([acme, "--agent", peer.agent, ...args], { env });
    expect([calls, attempts[0]?.contamination], stderr).toEqual([2, []]);
  },
);
