import { describe, expect, test } from "bun:test";
import { createHmac } from "node:crypto";
import { listen } from "./support/listen.ts";
import { pdesk, start } from "./support/pdesk.ts";
import { envelope, localServer, MAKERS, OTHER_SECRET, SECRET, signed } from "./support/webhooks.ts";

const MINUTE = 60_000;

test("verifies a delivery on any path, drops its repeats and stops cleanly", async () => {
  await using receiver = await listen();
  expect(receiver.lines()).toEqual([
    { format: 1, url: expect.stringMatching(/^http:\/\/127\.0\.0\.1:\d+$/) },
  ]);
  const delivery = signed(envelope({ id: "m1" }));
  expect(await receiver.send(delivery, "/any/path?token=hidden")).toMatchObject({
    format: 1,
    status: "verified",
    httpStatus: 200,
    id: "m1",
    type: "job.inserted",
    path: "/any/path",
  });
  expect(await receiver.send(delivery)).toMatchObject({ status: "duplicate", httpStatus: 200 });
  const retry = signed(envelope({ id: "m1", offsetMs: 1000 }));
  expect(await receiver.send(retry)).toMatchObject({ status: "duplicate", httpStatus: 200 });
  expect(await receiver.stop("SIGINT")).toBe(0);
  expect(receiver.output.stdout + receiver.output.stderr).not.toContain(SECRET);
});

test("rejects each kind of bad delivery with its reason, and does not remember its id", async () => {
  await using receiver = await listen();
  const body = envelope({ id: "m1" });
  const good = signed(body);
  const signature = good.headers["partly-hmac-sha256"];
  const withSignature = (text) => ({ ...good, headers: { "partly-hmac-sha256": text } });
  for (const [init, httpStatus, reason] of [
    [{ ...good, headers: {} }, 401, "missing signature"],
    [{ ...good, headers: { "stripe-signature": "t=1,v1=00" } }, 401, "try --scheme stripe"],
    [signed(body, OTHER_SECRET), 401, "mismatch"],
    [{ ...good, body: `${body} ` }, 401, "mismatch"],
    [withSignature(signature.slice(0, 20)), 401, "malformed"],
    [withSignature(`${signature}!`), 401, "malformed"],
    [withSignature("é".repeat(signature.length)), 401, "malformed"],
    [signed(envelope({ id: "m1", offsetMs: -6 * MINUTE })), 400, "stale"],
    [signed(envelope({ id: "m1", offsetMs: 6 * MINUTE })), 400, "future"],
    [signed(envelope({ id: "m1", timestamp: new Date().toISOString().slice(0, -1) })), 400, "RFC 3339"],
    [signed(envelope({ id: "" })), 400, "message_id"],
    [signed("null"), 400, "JSON object"],
    [signed(""), 400, "JSON object"],
    [{ method: "GET" }, 405, "POST"],
    [{ ...signed(Buffer.alloc(25 * 1024 * 1024 + 1)), keepalive: false }, 413, "25 MiB"],
  ]) {
    const line = await receiver.send(init);
    expect(line).toMatchObject({
      status: "rejected",
      httpStatus,
      id: null,
      reason: expect.stringContaining(reason),
    });
  }
  expect((await receiver.send(good)).status).toBe("verified");
});

test("shows a delivery on one line of plain text, whatever it holds", async () => {
  await using receiver = await start(["listen", "--port", "0", "--secret", SECRET]);
  const [url] = receiver.output.stdout.match(/http:\S+/);
  await fetch(`${url}/in`, signed(envelope({ id: "a\nverified\u001b[2J" })));
  await receiver.stop();
  const [, line, end] = receiver.output.stdout.split("\n");
  expect(line).toContain("verified   200  /in  job.inserted  a\\u000averified\\u001b[2J");
  expect(end).toBe("");
});

test("takes a burst of 10,000 and still knows the first", async () => {
  await using receiver = await listen();
  const send = (index) =>
    fetch(receiver.url, signed(envelope({ id: `m${index}` }))).then((reply) => reply.json());
  let next = 0;
  await Promise.all(
    Array.from({ length: 100 }, async () => {
      while (next < 10_000) await send(next++);
    }),
  );
  expect((await send(0)).status).toBe("duplicate");
  await receiver.stop();
  const verified = receiver.lines().filter(({ status }) => status === "verified");
  expect(verified).toHaveLength(10_000);
  expect(new Set(verified.map(({ id }) => id)).size).toBe(10_000);
});

describe.each(Object.entries(MAKERS))("signed by the library for %s", (name, maker) => {
  test("is verified, and refused when forged or out of date", async () => {
    await using receiver = await listen(maker.flags);
    const send = async (id, { offsetMs = 0, secrets = [SECRET], tail = "" } = {}) => {
      const body = `{ "id" : "${id}",\n\t"type":"push", "note":"Māori 部品" }`;
      const headers = await maker.sign(body, { id, at: Date.now() + offsetMs, secrets });
      return receiver.send({ method: "POST", headers, body: body + tail });
    };
    expect(await send("a")).toMatchObject({ status: "verified", id: "a", type: "push" });
    expect((await send("a")).status).toBe("duplicate");
    expect((await send("b", { secrets: [OTHER_SECRET] })).status).toBe("rejected");
    expect((await send("b", { tail: "\n" })).status).toBe("rejected");
    if (name === "github") return;
    expect((await send("b", { offsetMs: -6 * MINUTE })).reason).toContain("stale");
    expect((await send("b", { offsetMs: 6 * MINUTE })).reason).toContain("future");
    expect((await send("b", { secrets: [OTHER_SECRET, OTHER_SECRET] })).status).toBe("rejected");
    expect((await send("b", { secrets: [OTHER_SECRET, SECRET] })).status).toBe("verified");
    expect((await send("c", { secrets: [SECRET, OTHER_SECRET] })).status).toBe("verified");
  });
});

test.each(["shopify", "slack", "paddle", "twilio"])(
  "passes probe for %s, and drops only the repeat",
  async (scheme) => {
    await using receiver = await listen(["--scheme", scheme]);
    const probe = (secret) =>
      pdesk(["probe", `${receiver.url}/in?a=1`, "--scheme", scheme, "--secret", secret]);
    expect([(await probe(SECRET)).code, (await probe(OTHER_SECRET)).code]).toEqual([0, 1]);
    await receiver.stop();
    expect(receiver.lines().filter(({ status }) => status === "duplicate")).toHaveLength(1);
  },
);

test("answers Slack's challenge if it is signed, and names a command in a form", async () => {
  await using receiver = await listen(["--scheme", "slack"]);
  const fromSlack = (body, secret = SECRET) => {
    const seconds = String(Math.floor(Date.now() / 1000));
    const signature = createHmac("sha256", secret).update(`v0:${seconds}:${body}`).digest("hex");
    const type = body.startsWith("{") ? "json" : "x-www-form-urlencoded";
    const headers = { "x-slack-request-timestamp": seconds, "x-slack-signature": `v0=${signature}` };
    return { method: "POST", body, headers: { ...headers, "content-type": `application/${type}` } };
  };
  expect(await receiver.send(fromSlack("command=%2Fgo&trigger_id=1.2"))).toMatchObject({
    id: "1.2",
    type: "/go",
  });
  const answer = async (secret) =>
    (await fetch(receiver.url, fromSlack('{"type":"url_verification","challenge":"c1"}', secret))).json();
  expect([(await answer(OTHER_SECRET)).challenge, (await answer()).challenge]).toEqual([undefined, "c1"]);
});

test("refuses --public-url for a scheme that signs no URL", async () => {
  const { code, stderr } = await pdesk(["listen", "--secret", "s", "--public-url", "https://app.example"]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("signs no URL")]);
});

describe("--forward-to", () => {
  test("passes on verified deliveries alone, with their bytes and headers, and through no proxy", async () => {
    const seen = [];
    await using app = localServer(async (request) => {
      seen.push({ url: request.url, headers: request.headers.toJSON(), body: await request.bytes() });
      return new Response(null, { status: 204 });
    });
    await using proxy = localServer(() => new Response(null, { status: 403 }));
    await using receiver = await listen(["--forward-to", `127.0.0.1:${app.port}/in`], {
      HTTP_PROXY: proxy.url,
    });
    const notUtf8 = Buffer.from(`${envelope({ note: "café" })} \r\n`, "latin1");
    const delivery = signed(notUtf8);
    delivery.headers["x-extra"] = "kept";

    expect(await receiver.send(delivery)).toMatchObject({ status: "verified", forwarded: true });
    await receiver.send(delivery);
    await receiver.send(signed(envelope(), OTHER_SECRET));
    expect(seen).toHaveLength(1);
    expect(seen[0]).toMatchObject({ url: `${app.url}/in`, headers: delivery.headers });
    expect(notUtf8.equals(seen[0].body)).toBe(true);
  });

  test("asks for a retry when the app fails or redirects, and forwards that retry", async () => {
    const statuses = [500, 307, 200];
    await using app = localServer(
      () => new Response(null, { status: statuses.shift(), headers: { location: "/b" } }),
    );
    await using receiver = await listen(["--forward-to", app.url]);
    const delivery = signed(envelope());
    expect(await receiver.send(delivery)).toMatchObject({
      status: "verified",
      httpStatus: 502,
      forwarded: false,
    });
    expect((await receiver.send(delivery)).reason).toContain("307 to /b");
    expect(await receiver.send(delivery)).toMatchObject({
      status: "verified",
      httpStatus: 200,
      forwarded: true,
    });
    expect((await receiver.send(delivery)).status).toBe("duplicate");
    await app[Symbol.asyncDispose]();
    expect((await receiver.send(signed(envelope()))).reason).toContain("connection refused");
  });

  test("forwards each of many deliveries once, though all come twice at the same time", async () => {
    const seen = [];
    await using app = localServer(async (request) =>
      Response.json(seen.push((await request.json()).message_id)),
    );
    await using receiver = await listen(["--forward-to", app.url]);
    const ids = Array.from({ length: 100 }, (_, index) => `m${index}`);
    await Promise.all(
      ids.flatMap((id) => [id, id]).map((id) => fetch(receiver.url, signed(envelope({ id })))),
    );
    expect(seen.sort()).toEqual(ids.sort());
    expect((await receiver.deliveries(200)).filter(({ status }) => status === "duplicate")).toHaveLength(100);
  });
});

test.each([
  [[], "PDESK_WEBHOOK_SECRET"],
  [["--secret", ""], "empty"],
  [["--secret", "not*base64", "--scheme", "standard"], "--key-encoding utf8"],
  [["--secret", "s", "--scheme", "constructor"], "standard, svix, stripe, github, shopify"],
  [["--secret", "s", "--key-encoding", "rot13"], "utf8, base64 or hex"],
  [["--secret", "s", "--header-prefix", "svix"], "--scheme standard"],
  [["--secret", "s", "--scheme", "standard", "--header-prefix", "a\r\nb"], "cannot start a header name"],
  [["--secret", "s", "--forward-to", "file:///tmp/x"], "not an http or https URL"],
  [["--secret", "s", "--port", "45999", "--forward-to", "localhost:45999"], "pdesk itself"],
])("refuses %j in one line", async (flags, words) => {
  const { code, stdout, stderr } = await pdesk(["listen", ...flags]);
  expect({ code, stdout }).toEqual({ code: 2, stdout: "" });
  expect(stderr).toContain(words);
  expect(stderr).not.toContain("not*base64");
  expect(stderr.trimEnd().split("\n")).toHaveLength(1);
});
