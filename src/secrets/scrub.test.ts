import { expect, test } from "bun:test";
import { linkSync, readdirSync, readFileSync, readlinkSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { folder } from "../../test/support/pdesk.ts";
import { secretsInEnvironment, secretsInSettings } from "./find.ts";
import { maskerFor, maskText } from "./masker.ts";
import { scrubFolder } from "./scrub.ts";

const SECRET = 'made-up/key+7f3a"91c0?5e2d';
const masker = maskerFor([SECRET]);
const wrapped = (text, width) => text.replace(new RegExp(`.{${width}}`, "g"), "$&\n");

test.each([
  ["JSON", JSON.stringify, JSON.parse],
  [
    "JSON within JSON",
    (text) => JSON.stringify(JSON.stringify(text)),
    (text) => JSON.parse(JSON.parse(text)),
  ],
  ["a URL", encodeURIComponent, decodeURIComponent],
  [
    "base64 in lines, within JSON",
    (text) => JSON.stringify(wrapped(btoa(text), 76)),
    (text) => Buffer.from(JSON.parse(text), "base64").toString(),
  ],
  [
    "base64url",
    (text) => Buffer.from(text).toString("base64url"),
    (text) => Buffer.from(text, "base64url").toString(),
  ],
  [
    "hex in lines",
    (text) => wrapped(Buffer.from(text).toString("hex"), 60),
    (text) => Buffer.from(text.replaceAll("\n", ""), "hex").toString(),
  ],
])("masks a secret at any place in %s, and keeps the length", async (_, encode, decode) => {
  await fc.assert(
    fc.property(fc.nat(120), fc.nat(5), (before, after) => {
      const encoded = encode(`${"a".repeat(before)}${SECRET}${"b".repeat(after)}`);
      const masked = maskText(masker, encoded);
      expect(masked).toHaveLength(encoded.length);
      expect(decode(masked)).not.toMatch(/made-up|7f3a|91c0/);
    }),
  );
});

test("masks contents, names, links, archives and git's objects, and leaves other names of a file alone", () => {
  const secret = "made-up-key-7f3a91c05e2d";
  const outside = join(folder({ login: secret }), "login");
  const root = folder({
    "a/.env": `é KEY=${secret}\n`,
    [secret]: "",
    "log.gz": Bun.gzipSync(secret),
    big: "x".repeat(4 * 2 ** 20 - 9) + secret,
  });
  const git = (...args) =>
    Bun.spawnSync(["git", ...args], {
      cwd: root,
      env: { PATH: process.env.PATH, HOME: root },
    }).stdout.toString();
  git("init");
  git("add", "a");
  linkSync(outside, join(root, "hard"));
  symlinkSync(outside, join(root, "soft"));
  symlinkSync(`/${secret}`, join(root, "named"));

  scrubFolder(root, maskerFor([secret]));
  const mask = "MASKED".padEnd(secret.length, "x");
  expect(readFileSync(join(root, "a/.env"), "utf8")).toBe(`é KEY=${mask}\n`);
  expect(git("cat-file", "blob", ":a/.env")).toBe(`é KEY=${mask}\n`);
  expect(Buffer.from(Bun.gunzipSync(readFileSync(join(root, "log.gz")))).toString()).toBe(mask);
  expect(readFileSync(join(root, "big"), "utf8").slice(-secret.length)).toBe(mask);
  expect(readdirSync(root)).toContain(mask);
  expect(readlinkSync(join(root, "named"))).toBe(`/${mask}`);
  expect([readFileSync(join(root, "hard"), "utf8"), readFileSync(outside, "utf8")]).toEqual([mask, secret]);
});

test("tells secrets from settings and stand-ins", () => {
  const env = {
    ...{
      ACME_API_KEY: "acme-1234-5678",
      ODD: "sk-made-up-1234567890",
      HTTPS_PROXY: "http://ann:pw-123456@proxy.test",
    },
    ...{
      ANTHROPIC_CUSTOM_HEADERS: "X-Api-Key: header-123456",
      ANTHROPIC_AUTH_TOKEN: "anything",
      AUTH_MODE: "device-flow",
    },
    ...{ TOKENIZER: "cl100k_base", MAX_THINKING_TOKENS: "10000000", TOKEN_URL: "https://acme.test/token" },
  };
  expect(secretsInEnvironment(env)).toEqual([
    ...["acme-1234-5678", "sk-made-up-1234567890", "pw-123456", "ann:pw-123456"],
    ...["X-Api-Key: header-123456", "header-123456"],
  ]);
  expect(
    secretsInSettings("registry=https://packages.test/\n//packages.test/:_authToken=token-123456\n"),
  ).toEqual(["token-123456"]);
});
