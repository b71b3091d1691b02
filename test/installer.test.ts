import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { installerFor } from "../bin/release-archive.ts";
import { barePath, programs } from "./support/agents.ts";
import { folder, PROJECT } from "./support/pdesk.ts";
import { archiveOf, OWN_BUILD } from "./support/release.ts";
import { recorder } from "./support/servers.ts";

const SCRIPT = readFileSync(join(PROJECT, "bin/install.sh"), "utf8");
const ARCHIVE = `${OWN_BUILD}.tar.gz`;
const OLD = "#!/bin/sh\necho 0.0.1\n";
const saying = (version) => `#!/bin/sh\ntouch "$HOME/ran"\necho ${version}\n`;
const [FIRST, SECOND, BROKEN] = await Promise.all(
  [saying("1.0.0"), saying("2.0.0"), "#!/bin/sh\nexit 1\n"].map((program) => archiveOf(program)),
);
const filesOf = (archive) => ({
  [ARCHIVE]: archive,
  SHA256SUMS: `${"0".repeat(64)}  install.sh\n${Bun.SHA256.hash(archive, "hex")}  ${ARCHIVE}\n`,
});

/** Version 1.0.0, and a latest release with these files. A file may be a whole response. */
function releases(latest = filesOf(SECOND)) {
  const places = { "/releases/download/v1.0.0": filesOf(FIRST), "/releases/latest/download": latest };
  return recorder(({ path }) => {
    const [, place, name] = /(.*)\/(.*)/.exec(path);
    const file = places[place]?.[name];
    return file instanceof Response ? file : new Response(file, { status: file === undefined ? 404 : 200 });
  });
}

/** Pipes the installer into sh, as the one line of the manual does. */
async function install(
  server,
  { home = folder(), args = [], env, script = installerFor(SCRIPT, server.url) } = {},
) {
  const child = Bun.spawn(["/bin/sh", "-s", "--", ...args], {
    cwd: home,
    env: { HOME: home, PATH: barePath(), ...env },
    stdio: [Buffer.from(script), "pipe", "pipe"],
  });
  const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  return { stdout, stderr, code, home };
}

test("installs a given version, and then the latest over it", async () => {
  await using server = releases();
  const { home, code, stdout } = await install(server, { args: ["1.0.0"] });
  const bin = join(home, ".local/bin");
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/Installed pdesk 1\.0\.0 .*\n.* is not on your PATH/),
  ]);
  const upgraded = await install(server, { home, env: { PATH: barePath(bin) } });
  expect(upgraded.stdout).toMatch(/Installed pdesk 2\.0\.0 .*\nTo see it work/);
  expect([readdirSync(bin), readFileSync(join(bin, "pdesk"), "utf8")]).toEqual([["pdesk"], saying("2.0.0")]);
  const hidden = await install(server, { home, env: { PATH: barePath(programs({ pdesk: OLD }), bin) } });
  expect(hidden.stdout).toContain("comes before it on your PATH");
});

test("the line that it suggests for the profile works, whatever the folder is called", async () => {
  await using server = releases();
  const { stdout, home } = await install(server, {
    args: ["v1.0.0"],
    env: { PDESK_INSTALL_DIR: "Jo's $tools" },
  });
  const line = stdout.trim().split("\n").at(-1);
  expect(await Bun.$`/bin/sh -c ${`${line}; pdesk`}`.env({ HOME: home, PATH: barePath() }).text()).toBe(
    "1.0.0\n",
  );
});

async function expectRefusal(server, options, code, words) {
  const home = folder({ ".local/bin/pdesk": OLD });
  expect(await install(server, { home, ...options })).toMatchObject({
    code,
    stderr: expect.stringContaining(words),
  });
  expect(readdirSync(home, { recursive: true }).sort()).toEqual([".local", ".local/bin", ".local/bin/pdesk"]);
  expect(readFileSync(join(home, ".local/bin/pdesk"), "utf8")).toBe(OLD);
}

test.each([
  ["does not match its checksum", { [ARCHIVE]: FIRST }],
  ["does not match its checksum", { [ARCHIVE]: SECOND.subarray(0, 100) }],
  ["has no line for", { SHA256SUMS: `${Bun.SHA256.hash(SECOND, "hex")}  ${ARCHIVE}.old\n` }],
  ["The release has no", { [ARCHIVE]: undefined }],
  ["status: 403", { SHA256SUMS: new Response("", { status: 403 }) }],
  ["could not be unpacked", filesOf("no archive")],
  ["does not start", filesOf(BROKEN)],
])("a bad release is not run, and the old pdesk stays: %s", async (words, changes) => {
  await using server = releases({ ...filesOf(SECOND), ...changes });
  await expectRefusal(server, {}, 3, words);
});

test("a connection that closes halfway leaves the old pdesk", async () => {
  const half = createServer((client) =>
    client.once("data", () => client.end("HTTP/1.1 200 OK\r\ncontent-length: 1000\r\n\r\nhalf")),
  );
  await new Promise((resolve) => half.listen(0, "127.0.0.1", resolve));
  using _ = { [Symbol.dispose]: () => half.close() };
  const moved = Response.redirect(`http://127.0.0.1:${half.address().port}/`);
  await using server = releases({ ...filesOf(SECOND), [ARCHIVE]: moved });
  await expectRefusal(server, {}, 3, "could not be downloaded");
});

const machine = (os, processor, libc = "GNU libc") => ({
  env: {
    PATH: barePath(
      programs({
        uname: `#!/bin/sh\n[ "$1" = -s ] && echo ${os} || echo ${processor}`,
        ldd: `#!/bin/sh\necho ${libc} >&2`,
        sysctl: "#!/bin/sh\necho 1",
      }),
    ),
  },
});

test.each([
  ["glibc, such as Debian", 2, machine("Linux", "x86_64", "musl libc")],
  ["no build for FreeBSD", 2, machine("FreeBSD", "amd64")],
  ["processor riscv64", 2, machine("Linux", "riscv64")],
  ["pdesk-windows-x64.zip", 2, machine("MINGW64_NT-10.0", "x86_64")],
  ["not a version", 2, { args: ["1/../2"] }],
  ["The only argument", 2, { args: ["--help"] }],
  ["Set PDESK_REPOSITORY", 2, { script: SCRIPT }],
  ["no such release", 4, { args: ["9.9.9"] }],
])("refuses with a remedy: %s", async (words, code, options) => {
  await using server = releases();
  await expectRefusal(server, options, code, words);
});

test.each([
  ["Linux", "aarch64", "pdesk-linux-arm64"],
  ["Darwin", "x86_64", "pdesk-darwin-arm64"],
])("%s on %s, where the processor is Arm, gets %s", async (os, processor, name) => {
  await using server = releases();
  expect((await install(server, machine(os, processor))).stdout).toContain(`/${name}.tar.gz`);
});

test("an installer that is cut off does nothing", async () => {
  await using server = releases();
  const [whole, home] = [installerFor(SCRIPT, server.url), folder()];
  const ends = [...whole.slice(0, -2).matchAll(/\n/g)].map(({ index }) => index);
  for (const end of ends) await install(server, { home, script: whole.slice(0, end) });
  expect([ends.length > 50, server.requests, readdirSync(home)]).toEqual([true, [], []]);
});
