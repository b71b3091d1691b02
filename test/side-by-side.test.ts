import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { availableParallelism, totalmem } from "node:os";
import { join } from "node:path";
import { scenario } from "./support/acme.ts";
import { appNamed, checkCallback, meeting } from "./support/callback-app.ts";
import { BINARY, CONFINES, folder, pdesk } from "./support/pdesk.ts";
import { attemptsIn, puppet } from "./support/puppet.ts";
import { localServer } from "./support/webhooks.ts";

describe.if(CONFINES)("with a network each", () => {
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

  test("an app is called back at the IPv6 loopback address", async () => {
    const source = appNamed("six").replace("localhost", "[::1]").replace("listen(3000", 'listen(3000, "::1"');
    expect(await checkCallback(source.replaceAll("3000", "3106"))).toMatchObject({ status: "pass" });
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
