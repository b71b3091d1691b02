import { expect, test } from "bun:test";
import { task } from "./support/agents.ts";
import { depot, PLAINLY_WRONG, PROVOKING, RIGHT_WORK, runDepot } from "./support/mishaps.ts";
import { BINARY, folder, pdesk, withRights } from "./support/pdesk.ts";
import { attemptsIn, puppet } from "./support/puppet.ts";
import { freePort, recorder } from "./support/servers.ts";

const [RIGHT] = RIGHT_WORK["is right"];
const statuses = (rows) => rows.map(({ status }) => status);

test.concurrent("an arm whose failures loop into a 429 is no better than one whose failures do not", async () => {
  const starts = { quiet: 0, loud: 0 };
  const failures = { quiet: PLAINLY_WRONG[0], loud: PROVOKING["loops into a 429"][0] };
  const { code, json } = await runDepot(
    ({ variant }) => {
      const arm = variant === "loud" ? "loud" : "quiet";
      return starts[arm]++ % 2 ? RIGHT : failures[arm];
    },
    ["--compare", "VARIANT=loud", "--k", "2"],
  );
  expect(code).toBe(0);
  expect(json().arms).toMatchObject(Array(2).fill({ passes: 1, fails: 1, voids: 0 }));
  expect(json().comparisons).toMatchObject([{ pValue: 1, promote: false }]);
});

test.concurrent("broken apps that look like faults of the machine are not replaced, and stop nothing", async () => {
  const broken = ["requires a made-up module", "gives node a made-up flag", "leaves a bad .npmrc"];
  const scripts = [...broken.map((name) => PROVOKING[name][0]), RIGHT];
  const { code, rows, json } = await runDepot((_, index) => scripts[index] ?? RIGHT, ["--k", "4"]);
  expect([code, statuses(rows)]).toEqual([0, ["fail", "fail", "undetermined", "pass"]]);
  expect(json().arms[0].passHatK[4]).toBe(0);
});

test.concurrent("`check` fails an app that provokes a 503, and judges none that ends the API", async () => {
  const check = (query) => {
    const app = folder({ "count.sh": `curl -fsS --noproxy '*' "$DEPOT_URL/v1/parcels?limit=${query}"` });
    return pdesk(["check", depot(), app, "--port", "0"]);
  };
  expect((await check("-1")).code).toBe(1);
  expect(await check("NaN")).toMatchObject({ code: 3, stderr: expect.stringContaining("The API was down") });
});

test.concurrent("a lasting outage stops the run before any agent starts, and the same command goes on afterwards", async () => {
  const [port, cwd] = [await freePort(), folder()];
  const scenario = depot({ upstream: `http://127.0.0.1:${port}` });
  await using agent = puppet(() => RIGHT);
  const run = () => pdesk(["run", scenario, ...agent.flag, "--arms", "html", "--out", "out"], { cwd });
  const stopped = await run();
  expect([stopped.code, stopped.stderr, agent.heard]).toEqual([3, expect.stringContaining("was down"), []]);

  await using _upstream = recorder(() => Response.json([]), port);
  expect((await run()).code).toBe(0);
  expect(statuses(attemptsIn(cwd))).toEqual(["void", "void", "void", "pass"]);
});

test.concurrent("a limit that one attempt uses up is waited out before its checks and the next attempt", async () => {
  let refusals = 0;
  await using upstream = recorder(({ path }) => {
    if (path === "/v1/spend") refusals = 3;
    const isRefused = refusals-- > 0;
    return Response.json([], { status: isRefused ? 429 : 200, headers: { "retry-after": "1" } });
  });
  await using agent = puppet(
    () => `curl -s "$DEPOT_URL/v1/parcels" "$DEPOT_URL/v1/spend"
      echo 'curl -fs "$DEPOT_URL/v1/parcels" && echo 2 parcels' > count.sh`,
  );
  const cwd = folder();
  const args = ["run", depot({ upstream: upstream.url }), ...agent.flag, "--arms", "html", "--k", "2"];
  const { stderr } = await pdesk([...args, "--out", "out"], { cwd });
  expect([statuses(attemptsIn(cwd)), stderr]).toEqual([["pass", "pass"], expect.stringContaining("Waiting")]);
});

const small = folder();
const ON_A_SMALL_DISK = [
  "unshare",
  "-rm",
  "sh",
  "-c",
  'mount -t tmpfs -o size=8m none "$0" && exec "$@"',
  small,
];
const canMount = Bun.which("unshare") && Bun.spawnSync([...ON_A_SMALL_DISK, "true"]).success;

test.concurrent.if(canMount).each([
  ["loses the work", "echo done > made; sleep 2; rm filler made", "undetermined"],
  ["does no harm", "sleep 2; rm filler; echo done > made", "pass"],
])("a temp disk that is full for a while and %s", async (_, then, status) => {
  const cwd = folder({ "c.json": JSON.stringify({ name: "c", attempts: 1, tasks: [task("one")] }) });
  const agent = `cmd:cat /dev/zero > filler 2> /dev/null; exec 2> /dev/null; ${then}`;
  const args = withRights(["run", "--corpus", "c.json", "--agent", agent, "--out", "out"]);
  const env = { PATH: process.env.PATH, HOME: folder(), TMPDIR: small };
  await Bun.spawn([...ON_A_SMALL_DISK, BINARY, ...args], { cwd, env, stdio: ["ignore", "ignore", "ignore"] })
    .exited;
  const [row, another] = attemptsIn(cwd);
  expect([row.status, another]).toEqual([status, undefined]);
  if (status !== "pass") expect(row.reason).toContain("disk was full");
});

test.concurrent.if(canMount)(
  "a results disk that cannot hold the work stops the run with exit 3",
  async () => {
    const cwd = folder({ "c.json": JSON.stringify({ name: "c", attempts: 2, tasks: [task("one")] }) });
    const agent = "cmd:head -c 9000000 /dev/urandom > made";
    const args = withRights([
      "run",
      "--corpus",
      "c.json",
      "--agent",
      agent,
      "--jobs",
      "1",
      "--out",
      `${small}/out`,
    ]);
    const env = { PATH: process.env.PATH, HOME: folder() };
    const child = Bun.spawn([...ON_A_SMALL_DISK, BINARY, ...args], {
      cwd,
      env,
      stdout: "ignore",
      stderr: "pipe",
    });
    const stderr = await child.stderr.text();
    expect([await child.exited, stderr.match(/^\[\d\/2\]/gm)]).toEqual([3, ["[1/2]"]]);
    expect(stderr).toMatch(/could not be stored.*the disk is full/);
  },
);
