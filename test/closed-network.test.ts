import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { connectTo } from "../src/system/process/network/streams.ts";
import { startWebProxy } from "../src/system/process/network/web-proxy.ts";
import { scenario, specWith } from "./support/acme.ts";
import { programs, run, runTasks, task } from "./support/agents.ts";
import { site } from "./support/closed-network.ts";
import { CONFINES, folder, pdesk } from "./support/pdesk.ts";
import { localServer } from "./support/webhooks.ts";

const agentOf = (script) => `cmd:${programs({ "agent.sh": `#!/bin/sh\n${script}\n` })}/agent.sh`;
const GET = "curl -s --max-time 20";

/** The user's own proxy, behind which every host is this one server. So no test asks anything of a real host. */
async function madeUpWeb() {
  const [server, asked] = [site("WEB"), []];
  const proxy = await startWebProxy((host, port) => {
    asked.push(`${host}:${port}`);
    return connectTo({ host: "127.0.0.1", port: server.port });
  });
  const url = `http://127.0.0.1:${proxy.port}`;
  return {
    asked,
    url,
    env: { HTTP_PROXY: url, HTTPS_PROXY: url },
    async [Symbol.asyncDispose]() {
      proxy[Symbol.dispose]();
      await server[Symbol.asyncDispose]();
    },
  };
}

describe.if(CONFINES)("a trial's network", () => {
  test.concurrent("leads to the sandbox, and neither to the upstream nor to any other port", async () => {
    await using upstream = localServer(({ url }) =>
      Response.json(url.endsWith("/openapi.json") ? specWith("/v1") : ["an order"]),
    );
    await using other = site("OTHER");
    const agent = agentOf(`url=$(grep -o 'http://127[0-9.:]*' | head -1)
      ${GET} $url/v1/orders; echo
      ${GET} ${upstream.url}/openapi.json || echo upstream closed
      ${GET} http://localhost:${other.port}/ || echo other closed
      for port in $(awk '$4 == "0A" { print "0x" substr($2, length($2) - 3) }' /proc/net/tcp /proc/net/tcp6); do
        ${GET} http://127.0.0.1:$(($port))/openapi.json
      done`);
    const folder = scenario({ api: { upstream: upstream.url } });
    const { attempts, fileOf, stderr } = await run([folder, "--agent", agent, "--arms", "none"]);
    const said = fileOf(attempts[0], "stdout.txt");
    expect(said, stderr).toStartWith('["an order"]\nupstream closed\nother closed\n');
    expect(said).not.toMatch(/listOrders|OTHER/);
    expect(other.paths).toEqual([]);
  });

  test.concurrent("reaches the registries and what --allow names, and records the hosts that it refused", async () => {
    await using web = await madeUpWeb();
    await using local = site("LOCAL");
    const targets = {
      "http://docs.acme.test/": "closed",
      "http://cdn.acme.test/": "WEB",
      "http://cdn.acme.test:8080/": "closed",
      "http://eu.api.test:8080/": "WEB",
      "http://api.test:8080/": "closed",
      "http://mirror.test:4873/kit": "WEB",
      "http://192.0.2.7:81/": "WEB",
      [`http://localhost:${local.port}/`]: "LOCAL",
      [`--proxy ${web.url} http://docs.acme.test/`]: "closed",
    };
    const agent = agentOf(
      `${Object.keys(targets)
        .map((target) => `${GET} ${target} || echo closed`)
        .join("\n")}\nenv | grep -ci '^https*_proxy'; touch made`,
    );
    const allowed = ["cdn.acme.test", "*.api.test:8080,192.0.2.7:81", `${local.url}/any/path`];
    const { attempts, fileOf, out } = await runTasks(agent, [task("a")], {
      args: allowed.flatMap((address) => ["--allow", address]),
      home: folder({ ".npmrc": "registry=http://mirror.test:4873/\n" }),
      env: web.env,
    });
    expect(fileOf(attempts[0], "stdout.txt").trim().split("\n")).toEqual([...Object.values(targets), "0"]);
    expect(web.asked).toEqual(["cdn.acme.test:80", "eu.api.test:8080", "mirror.test:4873", "192.0.2.7:81"]);
    expect(attempts[0].refusedHosts).toEqual(["docs.acme.test", "api.test"]);
    expect(JSON.parse(readFileSync(join(out, "experiment.json"), "utf8")).inputs.allow).toEqual([
      "*.api.test:8080",
      `127.0.0.1:${local.port}`,
      "192.0.2.7:81",
      "cdn.acme.test",
    ]);
  });

  test.concurrent("does not let an open host be asked for another site on its CDN", async () => {
    await using web = await madeUpWeb();
    const agent = agentOf(`${GET} --connect-to ::first.test: https://docs.acme.test/
      ${GET} --max-time 1 https://Second.test/`);
    await runTasks(agent, [task("a")], { args: ["--allow", "first.test,second.test"], env: web.env });
    expect(web.asked).toEqual(["second.test:443"]);
  });

  test.concurrent("is closed to a corpus's command check too", async () => {
    await using other = site("OTHER");
    const checks = [{ type: "command", command: "sh made" }];
    const { attempts } = await runTasks(`cmd:echo '${GET} ${other.url}' > made`, [task("a", { checks })]);
    expect([attempts[0].status, other.paths]).toEqual(["fail", []]);
  });

  test.concurrent("does not fail an app built by hand for a server of the user's that it cannot reach", async () => {
    await using upstream = localServer(() => Response.json([]));
    await using database = site("DATABASE");
    const acme = scenario({
      api: { upstream: upstream.url, baseUrlVariable: "ACME_URL" },
      config: { outcomes: [{ title: "Starts", pages: ["index.md"], evidence: [{ text: "Orders" }] }] },
    });
    const checks = [database.port, 1].map(async (port) => {
      const source = `fetch(process.env.ACME_URL + "/v1/orders").then(() => require("net").connect(${port}, "127.0.0.1"));`;
      return (
        await pdesk([
          "check",
          acme,
          folder({ "server.js": source, "run.sh": "node server.js" }),
          "--port",
          "0",
          "--json",
        ])
      ).json().checks[0];
    });
    expect(await Promise.all(checks)).toMatchObject([
      {
        status: "undetermined",
        observed: expect.stringContaining(`localhost:${database.port}, which only --allow`),
      },
      { status: "fail" },
    ]);
  });
});

test.each(["http://me:hunter2@", "localhost:0", "*"])("--allow %s is refused", async (address) => {
  const { code, stderr } = await pdesk(["check", "parts-desk", folder(), "--allow", address]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("is not HOST or HOST:PORT")]);
  expect(stderr).not.toContain("hunter2");
});
