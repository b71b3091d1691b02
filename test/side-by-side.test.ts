import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { availableParallelism, totalmem } from "node:os";
import { join } from "node:path";
import { scenario } from "./support/acme.ts";
import { CHECK_MS } from "./support/parts-desk-apps.ts";
import { BINARY, CONFINES, folder, pdesk } from "./support/pdesk.ts";
import { attemptsIn, puppet } from "./support/puppet.ts";
import { writing } from "./support/shop.ts";
import { localServer } from "./support/webhooks.ts";

/** A server on port 3000 that says its name, has the API call it back, and shows what it was told. */
const appNamed = (name) => `let told = "nothing";
require("http").createServer(async (request, answer) => {
  if (request.url === "/name") return answer.end("${name}");
  if (request.url.startsWith("/hook/")) return answer.end((told = request.url.slice(6)));
  await fetch(process.env.ACME_URL + "/v1/orders?tell=http://localhost:3000/hook/${name}");
  answer.setHeader("content-type", "text/html");
  answer.end("<p>" + (told === "${name}" ? "Called back" : "Told " + told));
}).listen(3000);`;

const CALLS_BACK = `Bun.serve({ hostname: "127.0.0.1", port: process.env.PORT, async fetch({ url }) {
  const tell = new URL(url).searchParams.get("tell");
  return Response.json(tell ? await fetch(tell).then(({ ok }) => ok, () => false) : []);
} });`;

/** Settles for each caller once there have been this many. */
function meeting(size) {
  const { promise, resolve } = Promise.withResolvers();
  let present = 0;
  return () => (++present === size ? resolve() : promise);
}

describe.if(CONFINES)("with a network each", () => {
  test(
    "eight apps on port 3000 pass together, and each is called back by its own API alone",
    async () => {
      const [cwd, allListen, answers] = [folder(), meeting(8), []];
      await using hall = localServer(async (request) => {
        if (request.method === "POST") answers.push(await request.text());
        else await allListen();
        return new Response();
      });
      await using agent = puppet(
        ({ prompt }, index) => `${writing({ "server.js": appNamed(`app${index}`) })}
          ACME_URL=${/http:\S+/.exec(prompt)[0]} node server.js >/dev/null 2>&1 &
          until curl -s localhost:3000/name >/dev/null; do sleep 0.1; done
          until curl -s ${hall.url}; do :; done
          curl -s -d "app${index} $(curl -s localhost:3000/name) $(curl -s localhost:3000)" ${hall.url}`,
      );
      const acme = scenario({
        api: { command: `"${process.execPath}" api.js`, files: "api", baseUrlVariable: "ACME_URL" },
        files: { "api/api.js": CALLS_BACK },
        config: {
          outcomes: [
            {
              title: "Is called back",
              pages: ["index.md"],
              evidence: [{ calls: "listOrders", text: "Called back" }],
            },
          ],
        },
      });
      const flags = ["--arms", "html", "--k", "8", "--jobs", "8", "--allow", hall.url, "--out", "out"];
      const { code, stderr } = await pdesk(["run", acme, ...agent.flag, ...flags], { cwd });
      expect(code, stderr).toBe(0);
      expect(answers.sort()).toEqual([0, 1, 2, 3, 4, 5, 6, 7].map((n) => `app${n} app${n} <p>Called back`));
      expect(
        attemptsIn(cwd).map(({ status }) => status),
        stderr,
      ).toEqual(Array(8).fill("pass"));
    },
    3 * CHECK_MS,
  );

  test.concurrent("a scenario's commands and scripts reach the app that is being checked, and not its namesake", async () => {
    await using upstream = localServer(() => Response.json([]));
    await using namesake = localServer(() => new Response("namesake"));
    const script = `import { fail, pass } from "pdesk";
      export default async ({ appUrl }) => {
        const name = await (await fetch(new URL("/name", appUrl))).text();
        return name === "mine" ? pass(name) : fail(name);
      };`;
    const evidence = [
      { command: `curl -s "\${PDESK_APP_URL%/}/name" | grep -x mine` },
      { script: "name.ts" },
    ];
    const acme = scenario({
      api: { upstream: upstream.url, baseUrlVariable: "ACME_URL" },
      files: { "name.ts": script },
      config: { outcomes: [{ title: "Says its name", pages: ["index.md"], evidence }] },
    });
    const app = folder({ "server.js": appNamed("mine").replace("listen(3000)", `listen(${namesake.port})`) });
    const { code, stdout, stderr } = await pdesk(["check", acme, app, "--port", "0"]);
    expect(code, stdout + stderr).toBe(0);
  });

  const checkCallback = async (source) => {
    const acme = scenario({
      api: { command: `"${process.execPath}" api.js`, files: "api", baseUrlVariable: "ACME_URL" },
      files: { "api/api.js": CALLS_BACK },
      config: {
        outcomes: [
          {
            title: "Is called back",
            pages: ["index.md"],
            evidence: [{ calls: "listOrders", text: "Called back" }],
          },
        ],
      },
    });
    return (await pdesk(["check", acme, folder({ "server.js": source }), "--port", "0", "--json"])).json()
      .checks[0];
  };

  test("an app is called back at the IPv6 loopback address", async () => {
    const source = appNamed("six").replace("localhost", "[::1]").replace("listen(3000", 'listen(3000, "::1"');
    expect(await checkCallback(source.replaceAll("3000", "3106"))).toMatchObject({ status: "pass" });
  });

  test.concurrent("a webhook that went to another program on the app's port fails nobody", async () => {
    await using namesake = localServer(() => new Response());
    const source = appNamed("mine").replaceAll("3000", namesake.port);
    expect(await checkCallback(source)).toMatchObject({
      status: "undetermined",
      observed: expect.stringContaining(`has port ${namesake.port}`),
    });
    expect(await checkCallback(source.replace(/\?tell=[^"]+/, ""))).toMatchObject({ status: "fail" });
  });

  test.if(availableParallelism() > 1 && totalmem() > 5 * 2 ** 30)(
    "two run at once with no flag",
    async () => {
      const bothBegan = meeting(2);
      await using agent = puppet(async () => (await bothBegan()) ?? "true");
      const cwd = folder();
      const argv = [BINARY, "run", "parts-desk", ...agent.flag, "--timeout", "30s", "--out", "out"];
      await Bun.spawn(argv, {
        cwd,
        env: { PATH: process.env.PATH, HOME: cwd },
        stdio: ["ignore", "ignore", "ignore"],
      }).exited;
      expect(attemptsIn(cwd).map(({ timedOut }) => timedOut)).toEqual([false, false]);
    },
  );

  test.concurrent("trials that share an upstream's state run one at a time, and that is recorded", async () => {
    const [cwd, order] = [folder(), []];
    await using upstream = localServer(({ url }) => {
      if (url.includes("?")) order.push(url.split("?")[1]);
      return Response.json([]);
    });
    await using agent = puppet(({ prompt }) => {
      const call = `curl -s ${/http:\S+/.exec(prompt)[0]}/v1/orders`;
      return `${call}?began; sleep 0.5; ${call}?ended`;
    });
    const flags = ["--arms", "html", "--k", "3", "--jobs", "3", "--out", "out"];
    const { stdout, stderr } = await pdesk(
      ["run", scenario({ api: { upstream: upstream.url } }), ...agent.flag, ...flags],
      { cwd },
    );
    expect(order).toEqual(Array(3).fill(["began", "ended"]).flat());
    expect(stderr).toMatch(/one at a time, since they share the state of your API/);
    expect(stdout).toMatch(/shared/);
    expect(JSON.parse(readFileSync(join(cwd, "out/experiment.json"), "utf8")).inputs.sharedUpstream).toBe(
      true,
    );
  });
});
