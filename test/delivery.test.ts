import { describe, expect, test } from "bun:test";
import { standIn } from "./support/cloudflared.ts";
import { isSigned, NONE } from "./support/delivery.ts";
import { CLIENT, headersOf, install, post, SUPPLIER } from "./support/parts-desk.ts";
import { folder, pdesk, serve, start, until } from "./support/pdesk.ts";
import { recorder } from "./support/servers.ts";

const bodies = ({ requests }) => requests.map(({ text }) => JSON.parse(text));

test("each party gets its own events, signed, in an envelope of eight fields", async () => {
  await using sandbox = await serve(NONE);
  await using buyer = recorder();
  await using seller = recorder();
  const app = await install(sandbox.url);
  const url = `http://localhost:${buyer.port}/hook`;
  const { ok, secret } = await app.call("/__webhooks/subscribe", { url });
  const reinstalled = await install(sandbox.url);
  expect(await reinstalled.call("/__webhooks/subscribe", { url })).toEqual({ ok: true, secret });
  const supplier = await app.call("/__webhooks/subscribe", { url: seller.url }, SUPPLIER);
  expect([ok, supplier.secret === secret]).toEqual([true, false]);

  const { id } = await app.order(await app.openJob({ external_id: "Café ✓" }));
  for (const _time of [1, 2])
    await app.call("supplier.procurements.confirm", { procurement_id: id }, SUPPLIER);
  await app.openJob();
  await until(() => buyer.requests.length === 4 && seller.requests.length === 1);

  expect(bodies(buyer).map(({ event_type }) => event_type)).toEqual([
    "repairer.job.inserted",
    "repairer.procurement.requested",
    "repairer.procurement.confirmed",
    "repairer.job.inserted",
  ]);
  expect(bodies(seller)).toMatchObject([
    {
      event_type: "supplier.procurement.confirmed",
      integration_id: SUPPLIER.integration_id,
      payload: { id, status: "order_confirmed" },
    },
  ]);
  expect(Object.keys(bodies(buyer)[0])).toEqual([
    "message_id",
    "event_type",
    "timestamp",
    "event_timestamp",
    "api_version",
    "integration_id",
    "organization_id",
    "payload",
  ]);
  expect(buyer.requests.every((request) => isSigned(request, secret))).toBe(true);
  expect(buyer.requests[0].headers.get("host")).toBe(`localhost:${buyer.port}`);
});

test("a redirect is not followed, and the retry keeps its id and is signed anew", async () => {
  await using sandbox = await serve(NONE);
  await using elsewhere = recorder();
  await using receiver = recorder(() =>
    receiver.requests.length === 1 ? Response.redirect(elsewhere.url, 307) : new Response(),
  );
  const app = await install(sandbox.url);
  const { secret } = await app.call("/__webhooks/subscribe", { url: receiver.url });
  await app.openJob();
  await until(() => sandbox.events("webhook_delivery").length === 2);

  const [first, second] = bodies(receiver);
  expect({ ...second, timestamp: first.timestamp }).toEqual(first);
  expect(second.timestamp > first.timestamp).toBe(true);
  expect(isSigned(receiver.requests[1], secret)).toBe(true);
  expect(elsewhere.requests).toEqual([]);
  expect(sandbox.events("webhook_delivery")).toMatchObject([
    { status: 307, result: "retry", attempt: 1 },
    { status: 200, result: "delivered", attempt: 2 },
  ]);
});

test("a receiver that hangs holds up neither the API nor another receiver", async () => {
  await using sandbox = await serve(NONE);
  const release = Promise.withResolvers();
  await using hanging = recorder(() => release.promise.then(() => new Response()));
  await using healthy = recorder();
  const app = await install(sandbox.url);
  for (const { url } of [hanging, healthy]) await app.call("/__webhooks/subscribe", { url });
  for (let job = 0; job < 30; job++) await app.openJob();
  await until(() => healthy.requests.length === 30);
  expect(sandbox.events("webhook_delivery").filter(({ target }) => target === hanging.url)).toEqual([]);
  release.resolve();
  await until(() => hanging.requests.length === 30);
});

describe("the boundary", () => {
  const subscribe = (app, url) => app.attempt("/__webhooks/subscribe", { url });

  test("through a tunnel, the docs are public and loopback is refused unless allowed by name", async () => {
    using cloudflared = await standIn();
    await using receiver = recorder();
    const local = await serve(["--docs-mode", "full"]);
    const early = await install(local.url);
    await early.call("/__webhooks/subscribe", { url: `${receiver.url}/early` });
    await local.stop();

    const port = new URL(local.url).port;
    await using sandbox = await serve(
      ["--docs-mode", "full", "--tunnel", "--allow-host", "localhost", "--port", port],
      { cwd: local.cwd, env: cloudflared.env },
    );
    expect(sandbox.url).toMatch(/^https:\/\/[\w-]+\.trycloudflare\.com$/);
    expect(sandbox.prompt).toContain(sandbox.url);
    expect((await cloudflared.fetch(`${sandbox.url}/docs/index`)).status).toBe(200);
    const ping = await cloudflared.fetch(sandbox.mcp, {
      method: "POST",
      body: '{"jsonrpc":"2.0","id":1,"method":"ping"}',
    });
    expect(ping.status).toBe(200);
    expect(sandbox.events("docs_request")).toHaveLength(1);
    expect(sandbox.events("start").at(-1).access).toBe("tunnel");

    for (const host of ["127.0.0.1", "0x7f.1", "[::ffff:127.0.0.1]", "app.localhost"]) {
      expect((await subscribe(early, `https://${host}:${receiver.port}/`)).body).toMatchObject({
        type: "bad_request",
        field: "url",
      });
    }
    await early.call("/__webhooks/subscribe", { url: `http://localhost:${receiver.port}/allowed` });
    await early.openJob();
    await until(() => sandbox.events("webhook_delivery").length === 2);
    expect(receiver.requests.map(({ path }) => path)).toEqual(["/allowed"]);
    expect(
      sandbox
        .events("webhook_delivery")
        .map(({ result }) => result)
        .sort(),
    ).toEqual(["delivered", "refused"]);

    process.kill(cloudflared.runs()[0].pid, "SIGKILL");
    expect(await sandbox.exited).toBe(3);
  });

  test("a sandbox that is bound publicly refuses loopback", async () => {
    await using sandbox = await serve([...NONE, "--host", "0.0.0.0"]);
    await using receiver = recorder();
    expect((await subscribe(await install(sandbox.url), receiver.url)).body.message).toContain("loopback");
    expect(sandbox.events("start")[0].access).toBe("network");
  });

  test("a local sandbox behind someone's own tunnel does not deliver to loopback for its visitors", async () => {
    await using sandbox = await serve(NONE);
    await using receiver = recorder();
    const app = await install(sandbox.url);
    const headers = { ...headersOf(app.key), "x-forwarded-for": "203.0.113.9" };
    const answer = await sandbox.get("/__webhooks/subscribe", {
      method: "POST",
      headers,
      body: JSON.stringify({ url: receiver.url }),
    });
    expect(answer.status).toBe(400);
    expect((await subscribe(app, receiver.url)).status).toBe(200);
  });
});

describe("listen, given a trial's log", () => {
  test("subscribes itself, uses up nothing of the agent's, and is never counted", async () => {
    await using sandbox = await serve(["--docs-mode", "html"]);
    const listener = await start(["listen", "html-only.log", "--port", "0", "--json"], { cwd: sandbox.cwd });
    expect((await pdesk(["score", sandbox.log, "--json"])).json().rows[0]).toMatchObject({
      api: { requests: 0 },
      docs: { fetches: 0 },
    });
    expect(
      (await post(sandbox.url, "integrations.insert", { ...CLIENT, access_code: "pdesk_demo_code" })).status,
    ).toBe(200);

    const app = await install(sandbox.url);
    await app.openJob();
    expect(await until(() => listener.lines()[1])).toMatchObject({
      status: "verified",
      type: "repairer.job.inserted",
    });
    await until(() => sandbox.events("probe_delivery").length === 1);
    expect(sandbox.events("webhook_delivery")).toEqual([]);
    expect(await listener.stop()).toBe(0);
    expect((await app.attempt("/__webhooks/unsubscribe", { url: listener.lines()[0].url })).status).toBe(404);
  });

  test("gives the secret that a forwarded app needs, and stops when the trial is replaced", async () => {
    const first = await serve(NONE);
    await using app = recorder();
    const listener = await start(["listen", first.log, "--port", "0", "--forward-to", app.url, "--json"]);
    await (await install(first.url)).openJob();
    expect(isSigned(await until(() => app.requests[0]), listener.lines()[0].secret)).toBe(true);
    await first.stop();
    await using _second = await serve([...NONE, "--fresh"], { cwd: first.cwd });
    expect(await listener.exited).toBe(3);
  });

  test("says so when the trial is not being served, even if another has its port", async () => {
    const stopped = await serve(NONE);
    await stopped.stop();
    await using other = await serve([...NONE, "--port", new URL(stopped.url).port]);
    expect(await pdesk(["listen", stopped.log])).toMatchObject({
      code: 3,
      stderr: expect.stringContaining("is not running"),
    });
    expect((await pdesk(["score", other.log, "--json"])).json().rows[0]).toMatchObject({
      api: { requests: 0 },
      docs: { fetches: 0 },
    });
    expect((await pdesk(["listen", "x.log"], { cwd: folder() })).code).toBe(2);
  });
});
