import { describe, expect, test } from "bun:test";
import { createHmac } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { listen } from "../support/listen.ts";
import { folder, PROJECT, pdesk } from "../support/pdesk.ts";
import { shopApi, shopScenario } from "../support/shop.ts";
import { localServer, OTHER_SECRET, SECRET } from "../support/webhooks.ts";

const load = createRequire(join(PROJECT, ".tools/senders/"));
const twilio = load("twilio");
const { isValidSlackRequest } = load("@slack/bolt");
const { Paddle } = load("@paddle/paddle-node-sdk");
load("@shopify/shopify-api/adapters/web-api");
const { shopifyApi, LogSeverity } = load("@shopify/shopify-api");

const FORM = "application/x-www-form-urlencoded";
const mac = (secret, text, encoding) => createHmac("sha256", secret).update(text).digest(encoding);
const shop = shopifyApi({
  apiKey: "key",
  apiSecretKey: SECRET,
  hostName: "app.example",
  apiVersion: "2026-01",
  isEmbeddedApp: false,
  logger: { level: LogSeverity.Error },
});
const paddle = new Paddle("made-up");

const shopify = (prefix) => ({
  accepts: async (rawBody, rawRequest) => (await shop.webhooks.validate({ rawBody, rawRequest })).valid,
  sign: (secret, body, { id }) => ({
    [`${prefix}-hmac-sha256`]: mac(secret, body, "base64"),
    [`${prefix}-topic`]: "made",
    [`${prefix}-shop-domain`]: "a.myshopify.com",
    [`${prefix}-api-version`]: "2026-01",
    [`${prefix}-webhook-id`]: id,
    [`${prefix}-event-id`]: "shared",
  }),
});

/** Only Twilio's library signs. The others' deliveries are signed here, and their library must agree with pdesk on each. */
const SENDERS = {
  shopify: shopify("x-shopify"),
  "shopify-events": shopify("shopify"),
  slack: {
    timed: true,
    accepts: (body, { headers }) =>
      isValidSlackRequest({ signingSecret: SECRET, body, headers: headers.toJSON() }),
    sign: (secret, body, { seconds }) => ({
      "x-slack-request-timestamp": String(seconds),
      "x-slack-signature": `v0=${mac(secret, `v0:${seconds}:${body}`, "hex")}`,
    }),
  },
  paddle: {
    timed: true,
    accepts: (body, { headers }) =>
      paddle.webhooks
        .unmarshal(body, SECRET, headers.get("paddle-signature") ?? "")
        .then(Boolean, () => false),
    sign: (secret, body, { seconds }) => ({
      "paddle-signature": `ts=${seconds};h1=${mac(secret, `${seconds}:${body}`, "hex")}`,
    }),
  },
  twilio: { accepts: (body, request) => twilioAccepts(body, request) },
};

function twilioAccepts(body, { url, headers }, origin = new URL(url).origin) {
  const signed = url.replace(new URL(url).origin, origin);
  const algorithm = /HMAC_SHA\d+/.exec(headers.get("x-twilio-webhooks-signature-settings") ?? "")?.[0];
  const signature = headers.get("x-twilio-signature");
  return headers.get("content-type") === FORM
    ? twilio.validateRequest(SECRET, signature, signed, load("node:querystring").parse(body), algorithm)
    : twilio.validateRequestWithBody(SECRET, signature, signed, body, algorithm);
}

const receiver = (accepts) =>
  localServer(async (request) => {
    const isGood = await accepts(await request.text(), request);
    return new Response(null, { status: isGood ? 200 : 401 });
  });

async function probe(scheme, accepts, flags = [], cwd = undefined) {
  await using server = receiver(accepts);
  const args = [
    "probe",
    `${server.url}/in?a=b%20c`,
    "--scheme",
    scheme,
    "--secret",
    SECRET,
    "--json",
    ...flags,
  ];
  const { code, json } = await pdesk(args, { cwd });
  const others = json().probes.filter(({ status }) => status !== "pass");
  return { code, ...Object.fromEntries(others.map(({ name, status }) => [name, status])) };
}

const UNTIMED = { code: 0, stale: "not_applicable", future: "not_applicable" };

describe.each(Object.entries(SENDERS))("%s", (scheme, { accepts, sign, timed }) => {
  test("a receiver built on the makers' library passes probe", async () => {
    expect(await probe(scheme, accepts)).toEqual(timed ? { code: 0, future: "warn" } : UNTIMED);
  });

  if (!sign) return;
  test("listen takes what the library takes, and nothing else", async () => {
    await using listener = await listen(["--scheme", scheme]);
    for (const [id, isGood, { secret = SECRET, tail = "", age = 0 }] of [
      ["a", true, {}],
      ["b", false, { secret: OTHER_SECRET }],
      ["c", false, { tail: "\n" }],
      ["d", !timed, { age: 400 }],
    ]) {
      const body = `{ "event_id" : "${id}", "type":"made", "event_type":"made", "data":{"a":"Māori 部品"} }`;
      const headers = sign(secret, body, { id, seconds: Math.floor(Date.now() / 1000) - age });
      const init = { method: "POST", headers, body: body + tail };
      expect(await accepts(init.body, new Request(listener.url, init))).toBe(isGood);
      expect(await listener.send(init)).toMatchObject(
        isGood ? { status: "verified", id, type: "made" } : { status: "rejected" },
      );
    }
  });
});

test("a slow receiver gets no probe that Paddle's five seconds have made stale", async () => {
  const slowly = async (body, request) =>
    (await SENDERS.paddle.accepts(body, request)) && Bun.sleep(2100).then(() => true);
  expect(await probe("paddle", slowly)).toEqual({ code: 0, future: "warn" });
});

test("Slack's commands are probed as forms", async () => {
  const cwd = folder({ "command.json": '{"command":"/go","text":"a b","trigger_id":"1"}' });
  const accepts = (body, request) => body.includes("command=%2") && SENDERS.slack.accepts(body, request);
  const flags = ["--payload", "command.json", "--header", `content-type: ${FORM}`];
  expect(await probe("slack", accepts, flags, cwd)).toEqual({ code: 0, future: "warn" });
});

describe("Twilio", () => {
  const SHA256 = { "x-twilio-webhooks-signature-settings": "key=k,algorithm=HMAC_SHA256" };
  const FIELDS = { To: "+1 5", Body: "Māori & 部品", a: "", Media: ["z", "b", "z"], MessageStatus: "sent" };
  const form = (url, headers = {}, algorithm = undefined) => ({
    method: "POST",
    headers: {
      "content-type": FORM,
      "x-twilio-signature": twilio.getExpectedTwilioSignature(SECRET, url, FIELDS, algorithm),
      "i-twilio-idempotency-token": crypto.randomUUID(),
      ...headers,
    },
    body: load("node:querystring").stringify(FIELDS),
  });
  const json = (origin, body) => {
    const path = `/in?bodySHA256=${twilio.getExpectedBodyHash(body)}`;
    const signature = twilio.getExpectedTwilioSignature(SECRET, origin + path, {});
    const headers = { "content-type": "application/json", "x-twilio-signature": signature };
    return [{ method: "POST", headers, body }, path];
  };

  test.each([
    ["JSON", ["--header", "content-type: application/json"]],
    ["a nested event", ["--payload", "nested.json"]],
    ["a form with a list", ["--payload", "list.json"]],
    ["SHA-256", ["--header", Object.entries(SHA256)[0].join(": ")]],
    ["a public URL", ["--public-url", "https://app.example"], "https://app.example"],
  ])("is probed with %s", async (_name, flags, origin = undefined) => {
    const cwd = folder({ "nested.json": '{"data":{"a":1}}', "list.json": JSON.stringify(FIELDS) });
    const accepts = (body, request) => twilioAccepts(body, request, origin);
    expect(await probe("twilio", accepts, flags, cwd)).toEqual(UNTIMED);
  });

  test("a receiver that does not check the body's hash fails", async () => {
    const accepts = (_body, { url, headers }) =>
      twilio.validateRequest(SECRET, headers.get("x-twilio-signature"), url, {});
    const flags = ["--header", "content-type: application/json"];
    expect(await probe("twilio", accepts, flags)).toEqual({ ...UNTIMED, code: 1, altered: "fail" });
  });

  test("listen verifies the URL, the fields and the body's hash", async () => {
    await using listener = await listen(["--scheme", "twilio"]);
    const { url } = listener;
    const proxied = { "x-forwarded-proto": "https", "x-forwarded-host": "app.example" };
    const [whole, hashed] = json(url, '{ "a": "é" }');
    for (const [status, init, path] of [
      ["verified", form(`${url}/in?q=it's`), "/in?q=it's"],
      ["verified", form(url), "/"],
      ["verified", form("http://127.0.0.1/in"), "/in"],
      ["verified", form("https://app.example/in", proxied), "/in"],
      ["verified", form("https://app.example:443/in", { host: "app.example" }), "/in"],
      ["verified", form(`${url}/in`, SHA256, "HMAC_SHA256"), "/in"],
      ["verified", whole, hashed],
      ["rejected", { ...whole, body: "{}" }, hashed],
      ["rejected", form(`${url}/in`), "/other"],
      ["rejected", form(`${url}/in`), "/in?more=1"],
      ["rejected", form("https://app.example/in"), "/in"],
      ["rejected", { ...form(`${url}/in`), body: "To=1" }, "/in"],
    ])
      expect([path, (await listener.send(init, path)).status]).toEqual([path, status]);
  });

  test("listen takes the URL from --public-url, and signs a forward for its target", async () => {
    await using app = receiver(twilioAccepts);
    const flags = [
      "--scheme",
      "twilio",
      "--public-url",
      "https://app.example",
      "--forward-to",
      `${app.url}/app`,
    ];
    await using listener = await listen(flags);
    for (const [init, path] of [
      [form("https://app.example/in?a=1"), "/in?a=1"],
      json("https://app.example", "{}"),
    ])
      expect(await listener.send(init, path)).toMatchObject({ status: "verified", forwarded: true });
    expect((await listener.send(form(`${listener.url}/in`), "/in")).status).toBe("rejected");
  });
});

test("a scenario's webhook step passes an app that verifies the URL by which it is reached", async () => {
  await using api = shopApi();
  const step = { webhook: { path: "/sms", secret: "SHOP_SECRET", scheme: "twilio" } };
  const server = `${readFileSync(load.resolve("twilio/lib/webhooks/webhooks.js"), "utf8")}
    require("http").createServer(async (request, response) => {
      const fields = require("querystring").parse(await require("stream/consumers").text(request));
      const [signature, url] = [request.headers["x-twilio-signature"], "http://" + request.headers.host + request.url];
      const isGood = request.method === "GET" || exports.validateRequest(process.env.SHOP_SECRET, signature, url, fields);
      response.writeHead(isGood ? 200 : 403).end("Ready");
    }).listen(process.env.PORT);`;
  const app = folder({ "server.cjs": server, "package.json": '{"scripts":{"start":"node server.cjs"}}' });
  const args = ["check", shopScenario(api, { texts: [step] }), app, "--port", "0", "--json"];
  const { json } = await pdesk(args, { env: { ADMIN_TOKEN: "own-admin-7731" } });
  expect(json().checks).toContainEqual(expect.objectContaining({ name: "texts", status: "pass" }));
});
