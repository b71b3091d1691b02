import { beforeAll, expect, test } from "bun:test";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { freePort } from "../../src/system/http/listen.ts";
import { postOffice } from "../support/harbor-scenario.ts";
import { folder, PROJECT, pdesk } from "../support/pdesk.ts";

const TOOLS = join(PROJECT, ".tools/harbor/bin");
const OF_THE_MACHINE =
  /^(PATH|PDESK_BROWSER|PLAYWRIGHT_\w+|SSL_CERT_\w+|NODE_EXTRA_CA_CERTS|npm_config_\w+|\w+_proxy)$/i;

async function tool(name, args, { cwd, env }) {
  const child = Bun.spawn([join(TOOLS, name), ...args], {
    cwd,
    env: {
      ...Object.fromEntries(Object.entries(process.env).filter(([each]) => OF_THE_MACHINE.test(each))),
      ...{
        HOME: folder(),
        TMPDIR: folder(),
        PYTHONPATH: import.meta.dir,
        PYTHONPYCACHEPREFIX: join(TOOLS, "../cache"),
      },
      ...{ HARBOR_TELEMETRY: "0", LITELLM_LOCAL_MODEL_COST_MAP: "True", ...env },
    },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

async function exported(place, ...args) {
  const port = await freePort();
  const { json, stderr, code } = await pdesk(
    ["export", "harbor", ...args, "--out", "tasks", "--port", `${port}`, "--json"],
    place,
  );
  expect(code, stderr).toBe(0);
  const folders = json().tasks.map((task) => join(place.cwd, task.folder));
  return { ...place, folders, url: `http://127.0.0.1:${port}` };
}

const places = {};
beforeAll(async () => {
  const own = ["post", "--env", "POST_ADMIN_KEY"];
  places["parts-desk"] = await exported({ cwd: folder() }, "parts-desk", "--arms", "full");
  places["team-room"] = await exported({ cwd: folder() }, "team-room");
  places["lending-library"] = await exported({ cwd: folder() }, "lending-library", "--arms", "html");
  places.own = await exported(postOffice(), ...own);
  places.hurried = await exported(postOffice(), ...own, "--timeout", "3");
});

test.concurrent("Harbor's models and lint rules, and the Compose schema, accept every task", async () => {
  const folders = Object.values(places).flatMap((place) => place.folders);
  expect(folders).toHaveLength(9);
  expect(await tool("python", [join(import.meta.dir, "harbor_validate.py"), ...folders], places.own)).toBe(
    "",
  );
  const composeFiles = folders.map((task) => join(task, "environment/docker-compose.yaml"));
  await tool("check-jsonschema", ["--builtin-schema", "vendor.compose-spec", ...composeFiles], places.own);
});

/** Has the real Harbor run the tasks, and gives pdesk's report on the job. */
async function job(place, name, ...args) {
  const flags = [
    "-p",
    "tasks",
    "-e",
    "harbor_parts:LocalProcesses",
    "-n",
    "1",
    "--job-name",
    name,
    "--yes",
    "--quiet",
  ];
  await tool("harbor", ["run", ...flags, ...args], place);
  return (await pdesk(["report", `jobs/${name}`, "--json"], place)).json();
}

function scripted({ cwd }, script) {
  const file = join(cwd, `${crypto.randomUUID()}.sh`);
  writeFileSync(file, script);
  return ["-a", "harbor_parts:Scripted", "--ak", `script=${file}`];
}

test.concurrent.each([
  ["parts-desk", "full"],
  ["team-room", "unassigned"],
  ["lending-library", "html"],
])("the oracle of %s passes", async (scenario, arm) => {
  const { arms } = await job(places[scenario], "oracle", "-a", "oracle");
  expect(arms, JSON.stringify(arms[0])).toMatchObject([{ name: `${arm} (oracle)`, passes: 1, scored: 1 }]);
});

test.concurrent("a job of a team's own scenario is reported as a run is", async () => {
  const place = places.own;
  const { url } = place;
  const hello = JSON.stringify({
    ...{ jsonrpc: "2.0", id: 1, method: "initialize" },
    params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "sh", version: "1" } },
  });
  const report = await job(
    place,
    "agent",
    ...scripted(
      place,
      `set -e
      test -z "$POST_ADMIN_KEY" && test -z "$(grep -rl 'bearer token' "$PDESK_ROOT")"
      curl -fsL ${url}/; curl -s ${url}/llms.txt
      curl -fs -H "authorization: Bearer $POST_KEY" $POST_URL/v1/parcels
      if [ "$TONE" = dry ]; then echo 'console.log("Nothing")' >list.js; exit; fi
      if [ -n "$MCP_URL" ]; then curl -fs $MCP_URL -H content-type:application/json -d '${hello}'; fi
      curl -fs ${url}/docs/parcels
      ln -s /bin/sh leaves-the-folder
      echo "$POST_KEY" >key.txt
      echo '${place.app}' >list.js`,
    ),
  );
  expect(report.arms).toMatchObject([
    {
      name: "html",
      passes: 1,
      columns: { tokens: { mean: 1234 }, fetches: { mean: 3 }, deadEnds: { mean: 1 } },
    },
    { name: "html+mcp", passes: 1 },
    { name: "hinted", fails: 1, outcomes: [{ title: "Lists parcels", fail: 1 }] },
  ]);
  expect(report).toMatchObject({ unfinished: false, comparisons: { length: 2 } });
  expect(report.pagesToFix[0].path).toBe("/docs/parcels");

  const [trial] = readdirSync(join(place.cwd, "jobs/agent")).filter((name) => name.startsWith("post-html__"));
  const log = `jobs/agent/${trial}/verifier/pdesk/trial.log`;
  const manifest = await Bun.file(join(place.cwd, "jobs/agent", trial, "artifacts/manifest.json")).text();
  expect(manifest).toContain('"ok"');
  expect(manifest).not.toContain('"failed"');
  const app = join(place.cwd, "jobs/agent", trial, "artifacts/var/tmp/pdesk-app/app.tgz");
  expect(`${Bun.spawnSync(["tar", "-xzOf", app, "./key.txt"]).stdout}`).toBe("MASKED_POST_KEY_x_\n");
  expect((await pdesk(["score", log, "--json"], place)).json().rows).toMatchObject([
    { tokens: { total: 1234 }, completion: { passed: 1 } },
  ]);
});

test.concurrent("a rate limit and an MCP that was never reached are void, and a time-out fails though the app works", async () => {
  const place = places.hurried;
  const script = `echo '${place.app}' >list.js
    if [ "$TONE" = dry ]; then exit 29; fi
    if [ -z "$MCP_URL" ]; then exec tail -f list.js; fi`;
  expect((await job(place, "troubled", ...scripted(place, script))).arms).toMatchObject([
    { name: "html", fails: 1, timedOut: 1, outcomes: [{ pass: 1 }] },
    { name: "html+mcp", scored: 0, voidReasons: [{ text: "The agent never connected to the Docs MCP." }] },
    { name: "hinted", scored: 0, voidReasons: [{ text: expect.stringContaining("ApiRateLimitError") }] },
  ]);
});
