import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { findBrowser } from "../src/grade/browser/find-browser.ts";
import { fetchCloudflared } from "../src/serve/tunnel/fetch-program.ts";
import { keptAt, pinnedBuild } from "../src/serve/tunnel/pinned.ts";
import { standIn } from "./support/cloudflared.ts";
import { BINARY, folder, pdesk, until } from "./support/pdesk.ts";
import { recorder } from "./support/servers.ts";

const PROGRAM = "#!/bin/sh\necho cloudflared version 1.2.3\n";
const ARCHIVE = await new Bun.Archive({ cloudflared: PROGRAM }, { compress: "gzip" }).bytes();
const pinOf = (url, file) => ({
  version: "1.2.3",
  url,
  bytes: file.length,
  sha256: Bun.SHA256.hash(file, "hex"),
});

/** No cloudflared is found, and every https request ends at the stand-in's proxy, which refuses it. */
const without = (cloudflared) => ({
  ...cloudflared.env,
  PDESK_CLOUDFLARED: "",
  PATH: "",
  XDG_CACHE_HOME: folder(),
});

test.each([
  ["cloudflared-linux", PROGRAM],
  ["cloudflared-darwin.tgz", ARCHIVE],
])("%s is kept where doctor finds it, and is not fetched again", async (name, file) => {
  using cloudflared = await standIn();
  await using server = recorder(() => new Response(file));
  const env = without(cloudflared);
  const path = keptAt(pinnedBuild(process.platform, process.arch), env);
  await fetchCloudflared(pinOf(`${server.url}/${name}`, file), path);
  const { code, stdout } = await pdesk(["doctor", "cloudflared"], { env });
  expect([code, stdout]).toEqual([0, expect.stringContaining(`${path} 1.2.3 started`)]);
  const { stderr } = await pdesk(["tunnel", "9", "--fetch-cloudflared"], { env });
  expect([stderr, cloudflared.lookups]).toEqual([
    expect.stringContaining("cloudflared exited with code 0"),
    [],
  ]);
});

test.each([
  ["changed", () => new Response(PROGRAM.replace("1.2.3", "6.6.6")), "does not match"],
  ["cut off", () => new Response(PROGRAM.slice(0, 20)), "does not match"],
  ["longer", () => new Response(`${PROGRAM}\n`), "does not match"],
  ["gone", () => new Response(PROGRAM, { status: 404 }), "the answer was 404"],
])("a download that is %s is not kept", async (_, answer, words) => {
  await using server = recorder(answer);
  const cache = folder();
  await expect(fetchCloudflared(pinOf(server.url, PROGRAM), join(cache, "cloudflared"))).rejects.toThrow(
    words,
  );
  expect(readdirSync(cache)).toEqual([]);
});

test.each([
  [["tunnel", "9"]],
  [["listen", "--tunnel", "--port", "0", "--secret", "made-up"]],
  [["serve", "--tunnel", "--port", "0", "--docs-mode", "html"]],
  [["run", "parts-desk", "--tunnel", "--agent", "cmd:true", "--out", "out", "--unconfined"]],
])("with no terminal, %j downloads only with the flag", async (args) => {
  using cloudflared = await standIn();
  const env = { ...without(cloudflared), PDESK_BROWSER: findBrowser() };
  const unasked = await pdesk(args, { env, stdin: "y\n" });
  expect([unasked.code, unasked.stderr, cloudflared.lookups]).toEqual([
    3,
    expect.stringContaining("Pass --fetch-cloudflared"),
    [],
  ]);
  const asked = await pdesk([...args, "--fetch-cloudflared"], { env });
  expect([asked.code, asked.stderr, cloudflared.lookups]).toEqual([
    3,
    expect.stringContaining("Cannot download"),
    ["github.com"],
  ]);
});

test.each([
  ["y\n", ["github.com"]],
  ["\n", []],
  ["\x04", []],
])("on a terminal it asks, and after %j it requests %j", async (answer, lookups) => {
  using cloudflared = await standIn();
  let shown = "";
  const data = (_, bytes) => {
    shown += Buffer.from(bytes);
  };
  await using child = Bun.spawn([BINARY, "tunnel", "9"], { env: without(cloudflared), terminal: { data } });
  await until(() => shown.includes("[y/N]"));
  expect(cloudflared.lookups).toEqual([]);
  child.terminal.write(answer);
  expect([await child.exited, cloudflared.lookups]).toEqual([3, lookups]);
  child.terminal.close();
});

test("a system with no known checksum has no build to offer", () => {
  expect([pinnedBuild("linux", "riscv64"), pinnedBuild("win32", "arm64")]).toEqual([undefined, undefined]);
});
