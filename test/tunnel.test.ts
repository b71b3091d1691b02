import { expect, test } from "bun:test";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { isRunning, standIn } from "./support/cloudflared.ts";
import { BINARY, folder, pdesk, start, until } from "./support/pdesk.ts";
import { envelope, localServer, SECRET, signed } from "./support/webhooks.ts";

const LISTEN = ["listen", "--port", "0", "--secret", SECRET, "--tunnel", "--json"];
const echo = () => localServer((request) => Response.json({ url: request.url, ...request.headers.toJSON() }));
const tunnelTo = (app) => ["tunnel", String(app.port), "--json"];

/** Starts a tunnel that is not expected to print its URL yet. */
async function opening(cloudflared, app) {
  const child = Bun.spawn([BINARY, ...tunnelTo(app)], { env: cloudflared.env, stderr: "pipe" });
  const run = await until(() => cloudflared.runs()[0]);
  return { child, run, [Symbol.dispose]: () => child.kill() };
}

test("carries requests to the port, whatever the user's own cloudflared settings", async () => {
  using cloudflared = await standIn();
  await using app = echo();
  const cwd = folder({ ".cloudflared/config.yml": "ingress:\n  - service: http_status:404\n" });
  const settings = { TUNNEL_NAME: "prod", TUNNEL_LOGLEVEL: "fatal", TUNNEL_TRANSPORT_PROTOCOL: "http2" };
  const found = { PDESK_CLOUDFLARED: "", PATH: cloudflared.home };
  await using tunnel = await start(tunnelTo(app), {
    cwd,
    env: { ...cloudflared.env, ...found, ...settings },
  });

  const [{ hostname, env }] = cloudflared.runs();
  const url = `https://${hostname}`;
  expect(tunnel.lines()).toEqual([{ format: 1, url, confirmed: true }]);
  expect(Object.keys(env).filter((name) => name.startsWith("TUNNEL_"))).toEqual([
    "TUNNEL_TRANSPORT_PROTOCOL",
  ]);
  expect(await (await cloudflared.fetch(`${url}/a?b=1`)).json()).toMatchObject({
    url: `http://${hostname}/a?b=1`,
    host: hostname,
    "cf-connecting-ip": "203.0.113.7",
  });
  expect(tunnel.output.stderr).not.toContain("warning");
});

test("listen --tunnel proves the URL without showing that as a delivery", async () => {
  using cloudflared = await standIn();
  await using receiver = await start(LISTEN, { env: { ...cloudflared.env, PDESK_WEBHOOK_SECRET: SECRET } });
  const [{ url, confirmed }] = receiver.lines();
  expect(confirmed).toBe(true);
  expect((await cloudflared.fetch(`${url}/hooks`, signed(envelope()))).status).toBe(200);
  expect(await receiver.stop()).toBe(0);
  expect(receiver.lines().slice(1)).toMatchObject([{ status: "verified", path: "/hooks" }]);
  expect(JSON.stringify(cloudflared.runs())).not.toContain(SECRET);
  expect(isRunning(cloudflared.runs()[0].pid)).toBe(false);
});

test.concurrent.each([
  [{ script: ["misroutes"] }, "something other than this server answered 200"],
  [{ proxy: "refuses" }, "403"],
  [{ proxy: "hangs" }, "no answer in time"],
])("gives a URL that it cannot confirm, with a warning: %j", async (trouble, words) => {
  using cloudflared = await standIn(trouble);
  await using receiver = await start(LISTEN, { env: cloudflared.env });
  await receiver.stop();
  expect(receiver.lines()).toMatchObject([
    { url: `https://${cloudflared.runs()[0].hostname}`, confirmed: false },
  ]);
  expect(receiver.output.stderr).toMatch(new RegExp(`^warning: .*could not be confirmed.*${words}`, "m"));
});

test.concurrent("warns when nothing listens on the port", async () => {
  using cloudflared = await standIn();
  const app = echo();
  await app[Symbol.asyncDispose]();
  await using tunnel = await start(["tunnel", String(app.port)], { env: cloudflared.env });
  await tunnel.stop();
  expect(tunnel.output.stdout).toBe(`https://${cloudflared.runs()[0].hostname}\n`);
  expect(tunnel.output.stderr).toContain(`nothing may be listening at ${app.url}`);
});

test.concurrent("names a 429 and tries again", async () => {
  using cloudflared = await standIn({ script: ["rate-limited", "works"] });
  await using app = echo();
  await using tunnel = await start(tunnelTo(app), { env: cloudflared.env });
  expect(tunnel.lines()[0].url).toBe(`https://${cloudflared.runs()[1].hostname}`);
  expect(tunnel.output.stderr).toContain("rate limiting quick tunnels (429)");
});

test("an interrupt before registration gives no URL and leaves nothing running", async () => {
  using cloudflared = await standIn({ script: ["unregistered"] });
  await using app = echo();
  using tunnel = await opening(cloudflared, app);
  tunnel.child.kill("SIGINT");
  expect(await tunnel.child.exited).toBe(3);
  expect(await tunnel.child.stdout.text()).toBe("");
  expect(isRunning(tunnel.run.pid)).toBe(false);
});

test("does not look the name up during the pause, and reports a death in it at once", async () => {
  using cloudflared = await standIn({ script: ["dies-at-once"] });
  await using app = echo();
  const env = { ...cloudflared.env, PDESK_TUNNEL_PAUSE_MS: "60000" };
  const { code, stdout, stderr } = await pdesk(tunnelTo(app), { env });
  expect({ code, stdout, lookups: cloudflared.lookups }).toEqual({ code: 3, stdout: "", lookups: [] });
  expect(stderr).toContain("cloudflared exited with code 1");
});

test("does not take api.trycloudflare.com in an error for the URL", async () => {
  using cloudflared = await standIn({ script: ["offline"] });
  const { code, stdout, stderr } = await pdesk(LISTEN, { env: cloudflared.env });
  expect({ code, stdout, starts: cloudflared.runs().length }).toEqual({ code: 3, stdout: "", starts: 1 });
  expect(stderr).toMatch(/before the tunnel opened.*no such host/);
});

test("exits 3 when cloudflared dies later", async () => {
  using cloudflared = await standIn();
  await using receiver = await start(LISTEN, { env: cloudflared.env });
  process.kill(cloudflared.runs()[0].pid, "SIGKILL");
  expect(await receiver.exited).toBe(3);
  expect(receiver.output.stderr).toContain("The tunnel closed");
});

test.each(["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])("stops cloudflared on %s", async (signal) => {
  using cloudflared = await standIn();
  await using app = echo();
  await using tunnel = await start(tunnelTo(app), { env: cloudflared.env });
  const [{ pid }] = cloudflared.runs();
  expect(isRunning(pid)).toBe(true);
  expect(await tunnel.stop(signal)).toBe(signal === "SIGKILL" ? 137 : 0);
  await until(() => !isRunning(pid));
});

test("says how to install cloudflared when it is missing or cannot run", async () => {
  const cwd = folder({ plain: "", foreign: "\u007fELF for another machine" });
  chmodSync(join(cwd, "foreign"), 0o755);
  for (const [PDESK_CLOUDFLARED, words] of [
    ["", /not on PATH.*(brew install|cloudflared-linux-)/],
    ["./plain", /not a program.*To install/],
    ["./foreign", /Cannot run.*build for this system/],
  ]) {
    const { code, stderr } = await pdesk(["tunnel", "3000"], { cwd, env: { PATH: cwd, PDESK_CLOUDFLARED } });
    expect(code).toBe(3);
    expect(stderr).toMatch(words);
    expect(stderr).not.toContain("Unexpected");
  }
});

test.each([[["0"]], [["70000"]], [["http"]], [[]], [["3000", "--host", "a/b"]]])(
  "refuses %j",
  async (args) => {
    const { code, stderr } = await pdesk(["tunnel", ...args], { env: { PATH: "" } });
    expect(code).toBe(2);
    expect(stderr.trimEnd().split("\n")).toHaveLength(1);
  },
);
