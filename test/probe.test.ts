import { describe, expect, test } from "bun:test";
import { createHmac, timingSafeEqual } from "node:crypto";
import { createServer } from "node:http";
import { folder, pdesk, start } from "./support/pdesk.ts";
import { localServer, MAKERS, OTHER_SECRET, SECRET } from "./support/webhooks.ts";

const WINDOW = 300_000;
const reply = (status, headers) => new Response(null, { status, headers });

/** A correct receiver for the sandbox's scheme. Each option replaces one step of it with a mistake. */
function receiver({
  secret = SECRET,
  signedText = (text) => text,
  matches = (given, expected) => given === expected,
  fresh = (age) => Math.abs(age) <= WINDOW,
  refusal = () => reply(401),
  repeatStatus = 200,
} = {}) {
  const seen = new Set();
  return async (request) => {
    const text = await request.text();
    const expected = createHmac("sha256", secret).update(signedText(text)).digest("base64");
    if (!matches(request.headers.get("partly-hmac-sha256"), expected)) return refusal();
    const event = JSON.parse(text);
    if (!fresh(Date.now() - Date.parse(event.timestamp))) return refusal();
    if (seen.has(event.message_id)) return reply(repeatStatus);
    seen.add(event.message_id);
    return reply(200);
  };
}

async function probeUrl(url, flags = [], options = {}) {
  const { code, json } = await pdesk(["probe", url, "--secret", SECRET, "--json", ...flags], options);
  const result = json();
  const named = (status) => result.probes.filter((each) => each.status === status).map(({ name }) => name);
  return { code, ...result, named, codes: result.mistakes.map((mistake) => mistake.code) };
}

async function probe(handler, flags, options) {
  await using server = localServer(handler);
  return await probeUrl(server.url, flags, options);
}

const BAD = ["wrong_key", "altered", "stale", "future", "unsigned", "truncated"];
const GOOD = ["genuine", "odd_spacing", "repeat"];
const asBytes = (given, expected) => timingSafeEqual(Buffer.from(given ?? ""), Buffer.from(expected));

test("a correct receiver passes all nine, and the repeat is not said to be dropped", async () => {
  const result = await probe(receiver());
  expect(result).toMatchObject({ code: 0, format: 1, passed: true, status: "pass", mistakes: [] });
  expect(result.named("pass")).toEqual([...GOOD, ...BAD]);
  expect(result.probes[2].observed).toContain("cannot show whether it was dropped");
});

test.each([
  ["no_verification", () => reply(200), BAD],
  [
    "reserialised_body",
    receiver({ signedText: (text) => JSON.stringify(JSON.parse(text)) }),
    ["odd_spacing"],
  ],
  ["reserialised_body", receiver({ signedText: (text) => Buffer.from(text, "latin1") }), ["odd_spacing"]],
  ["no_window", receiver({ fresh: () => true }), ["stale", "future"]],
  ["no_window", receiver({ fresh: (age) => Math.abs(age) <= 2 * WINDOW }), ["stale", "future"]],
  ["one_sided_window", receiver({ fresh: (age) => age <= WINDOW }), ["future"]],
  ["one_sided_window", receiver({ fresh: (age) => -age <= WINDOW }), ["stale"]],
  ["crash_on_length", receiver({ matches: asBytes }), ["unsigned", "truncated"]],
  ["crash_on_bad", receiver({ refusal: () => reply(500) }), BAD],
  ["crash_on_bad", receiver({ matches: (given, expected) => given.trim() === expected }), ["unsigned"]],
  [
    "optional_signature",
    receiver({ matches: (given, expected) => !given || given === expected }),
    ["unsigned"],
  ],
  [
    "partial_comparison",
    receiver({ matches: (given, expected) => expected.startsWith(given) }),
    ["truncated"],
  ],
  ["repeat_refused", receiver({ repeatStatus: 409 }), ["repeat"]],
])("names %s", async (mistake, handler, failing) => {
  const result = await probe(handler);
  expect(result).toMatchObject({ code: 1, passed: false, codes: [mistake] });
  expect(result.named("fail")).toEqual(failing);
});

test.each([
  ["wrong_secret", receiver({ secret: OTHER_SECRET })],
  ["wrong_url", () => reply(404)],
  ["redirect", () => reply(308, { location: "/elsewhere" })],
  ["crash_on_genuine", () => reply(500)],
])("a receiver that takes nothing passes nothing: %s", async (mistake, handler) => {
  const result = await probe(handler);
  expect(result).toMatchObject({ code: 1, codes: [mistake] });
  expect(result.named("pass")).toEqual([]);
});

test("a rate limit is not taken for verification", async () => {
  let count = 0;
  const result = await probe(() => reply(++count > 3 ? 429 : 200));
  expect(result).toMatchObject({ code: 3, passed: false, status: "undetermined" });
  expect(result.named("undetermined")).toEqual(BAD);
});

test("a receiver that dies fails the probe that killed it, and the rest are undetermined", async () => {
  let count = 0;
  const server = createServer((request, response) => {
    if (++count <= 3) return response.end();
    server.close();
    request.socket.destroy();
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const result = await probeUrl(`127.0.0.1:${server.address().port}`);
  expect(result).toMatchObject({ code: 1, codes: ["crash_on_bad"] });
  expect(result.probes[3]).toMatchObject({ status: "fail", observed: "crashed (connection dropped)" });
  expect(result.named("undetermined")).toEqual(BAD.slice(1));
});

test("an unreachable URL is exit 3 with nothing judged", async () => {
  const gone = localServer(() => reply(200));
  await gone[Symbol.asyncDispose]();
  const { code, stdout, stderr } = await pdesk(["probe", gone.url, "--secret", SECRET]);
  expect({ code, stdout }).toEqual({ code: 3, stdout: "" });
  expect(stderr).toContain("connection refused");
});

test("the table shows each answer and the mistake, and never the secret", async () => {
  await using server = localServer(receiver({ fresh: () => true }));
  const { stdout, stderr } = await pdesk(["probe", server.url], { env: { PDESK_WEBHOOK_SECRET: SECRET } });
  expect(stdout).toMatch(/^stale +refuse +FAIL +accepted \(200\)$/m);
  expect(stdout).toContain("The receiver failed: 7 pass, 2 fail.\n- No window");
  expect(stdout + stderr).not.toContain(SECRET);
});

const verifiedBy =
  (maker, change = (headers) => headers) =>
  async (request) =>
    maker.verify(await request.text(), change(request.headers.toJSON())).then(
      () => reply(200),
      () => reply(400),
    );

describe.each(Object.entries(MAKERS))("for %s", (name, maker) => {
  test("a receiver built on the makers' library passes", async () => {
    const result = await probe(verifiedBy(maker), maker.flags);
    expect(result).toMatchObject({ code: 0, mistakes: [] });
    expect(result.named("not_applicable")).toEqual(name === "github" ? ["stale", "future"] : []);
    expect(result.named("warn")).toEqual(name === "stripe" ? ["future"] : []);
    expect(result.named("pass").includes("two_signatures")).toBe(name !== "github");
  });

  test("pdesk listen passes, and drops only the repeat", async () => {
    await using listener = await start([
      "listen",
      "--port",
      "0",
      "--json",
      "--secret",
      SECRET,
      ...maker.flags,
    ]);
    const result = await probeUrl(listener.lines()[0].url, maker.flags);
    await listener.stop();
    expect(result.code).toBe(0);
    expect(result.named("warn")).toEqual([]);
    expect(listener.lines().filter(({ status }) => status === "duplicate")).toHaveLength(1);
  });
});

test("names a receiver that reads only the first signature", async () => {
  const first = (headers) => ({
    ...headers,
    "webhook-signature": headers["webhook-signature"]?.split(" ")[0],
  });
  const result = await probe(verifiedBy(MAKERS.standard, first), MAKERS.standard.flags);
  expect(result).toMatchObject({ code: 1, codes: ["single_signature"] });
});

describe("--payload", () => {
  const sample =
    '{\r\n"message_id":"old","timestamp":"2020-01-01T00:00:00Z","payload":{"n":9007199254740993}}';

  test.each([
    ["UTF-8", sample],
    ["UTF-16, as PowerShell saves it", Buffer.from(`\ufeff${sample}`, "utf16le")],
  ])("sends the sample with a new id and time, and any --header: %s", async (_name, content) => {
    const seen = [];
    const correct = receiver();
    const handler = async (request) => {
      seen.push(`${request.headers.get("x-tenant")} ${await request.clone().text()}`);
      return correct(request);
    };
    const flags = ["--payload", "event.json", "--header", "X-Tenant: a:b"];
    expect((await probe(handler, flags, { cwd: folder({ "event.json": content }) })).code).toBe(0);
    expect(seen.filter((text) => /^a:b .*9007199254740993/s.test(text))).toHaveLength(9);
    expect(new Set(seen.map((text) => JSON.parse(text.slice(4)).message_id)).size).toBe(8);
  });

  test.each([
    ["missing.json", "no such file"],
    [".", "folder"],
    ["list.json", "not a JSON object"],
    ["broken.json", "JSON Parse error"],
    ["latin1.json", "not UTF-8"],
    ["big.json", "over the limit of 1 MiB"],
  ])("refuses %s in one line", async (file, words) => {
    await using server = localServer(() => reply(200));
    const cwd = folder({
      "list.json": "[]",
      "broken.json": "{",
      "latin1.json": Buffer.from('{"a":"é"}', "latin1"),
      "big.json": JSON.stringify({ text: "x".repeat(1024 * 1024) }),
    });
    const { code, stderr } = await pdesk(["probe", server.url, "--secret", "s", "--payload", file], { cwd });
    expect(code).toBe(2);
    expect(stderr).toMatch(new RegExp(`^pdesk: .*${words}.*\n$`));
  });
});

test("refuses a --header that would smuggle in another", async () => {
  await using server = localServer(() => reply(200));
  const { code, stderr } = await pdesk(["probe", server.url, "--secret", "s", "--header", "a: b\r\nc: d"]);
  expect(code).toBe(2);
  expect(stderr).toContain("one line of ASCII");
});
