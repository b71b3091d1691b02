// Only macOS can apply a profile. These tests put a program that applies nothing in the place of its sandbox-exec.
import { expect, test } from "bun:test";
import { realpathSync } from "node:fs";
import { dirname } from "node:path";
import { programs } from "../../../test/support/agents.ts";
import { withEnvironment } from "../../../test/support/corpus.ts";
import { folder } from "../../../test/support/pdesk.ts";
import { localServer } from "../../../test/support/webhooks.ts";
import { divertToSandbox } from "../../serve/sandbox/production-hosts.ts";
import { openSeatbelt, seatbelt } from "./seatbelt.ts";

const standIn = (script) =>
  withEnvironment({ PATH: `${programs({ "sandbox-exec": `#!/bin/sh\n${script}\n` })}:${process.env.PATH}` });
const APPLIES_NOTHING = 'while [ "$1" = -D ] || [ "$1" = -p ]; do shift 2; done; exec "$@"';

test.each([
  [APPLIES_NOTHING, "a file outside it could be reached"],
  ["echo sandbox_apply: Operation not permitted >&2; exit 71", "Operation not permitted"],
])("a sandbox that does `%s` is not relied on", async (script, words) => {
  using _ = standIn(script);
  await expect(seatbelt([], [])).rejects.toMatchObject({
    exitCode: 3,
    message: expect.stringContaining(words),
  });
});

test("the profile closes the ports that were taken, and names paths only as parameters", async () => {
  await using sandbox = localServer(() => new Response());
  await using upstream = localServer(() => new Response());
  const workspace = `${folder({ '") (allow default) ("/x': "" })}/") (allow default) ("`;
  await using enclosure = await openSeatbelt([], []);
  await enclosure.admit([sandbox.url]);
  const { argv } = enclosure.confine({ argv: ["true"], cwd: "/", env: {} }, { writable: [workspace] });
  const profile = argv[argv.indexOf("-p") + 1];
  expect(profile).toContain(`(deny network-outbound (remote ip "localhost:${upstream.port}"))`);
  expect(profile).not.toContain(`localhost:${sandbox.port}"`);
  expect(profile).not.toContain(workspace);
  const [parameter] = argv.find((word) => word.endsWith(workspace)).split("=");
  expect(profile).toContain(`(allow file-write* (subpath (param "${parameter}")))`);
});

test("a program may list the folders above its own, and is told of its temp folder", async () => {
  const top = realpathSync(folder({ "home/tmp/a": "" }));
  await using enclosure = await openSeatbelt([], []);
  const command = { argv: ["true"], cwd: "/", env: { TMPDIR: `${top}/home/tmp` } };
  const { argv, env } = enclosure.confine(command, { writable: [`${top}/home`] });
  const profile = argv[argv.indexOf("-p") + 1];
  for (const above of [top, dirname(top)]) {
    const [parameter] = argv.findLast((word) => word.endsWith(`=${above}`)).split("=");
    const rule = `(allow file-read-data (literal (param "${parameter}")))`;
    expect(profile.indexOf(rule)).toBeGreaterThan(profile.lastIndexOf("(deny file-read-data"));
  }
  expect(env.TMPPREFIX).toStartWith(`${top}/home/tmp/`);
  expect(env.JAVA_TOOL_OPTIONS).toContain(`-Djava.io.tmpdir="${top}/home/tmp"`);
});

test("its proxy passes on what is admitted, plainly or in a tunnel, and refuses the rest", async () => {
  await using open = localServer(async (request) => new Response(`${await request.text()}\n`));
  await using closed = localServer(() => new Response("CLOSED"));
  using _ = standIn(APPLIES_NOTHING);
  await using enclosure = await openSeatbelt([], [open.url]);
  const requests = [
    `-d plain ${open.url}`,
    `-p -d tunnel ${open.url}`,
    closed.url,
    "https://docs.acme.test/",
  ];
  const script = requests.map((words) => `curl -fs --noproxy '' ${words} || echo refused`).join("\n");
  const { argv, env } = enclosure.confine(
    { argv: ["/bin/sh", "-c", script], cwd: "/", env: { PATH: "/usr/bin:/bin" } },
    { writable: [] },
  );
  expect(await Bun.spawn(argv, { env }).stdout.text()).toBe("plain\ntunnel\nrefused\nrefused\n");
  expect(enclosure.refusedHosts()).toEqual(["docs.acme.test"]);
});

test("its proxy takes a production host to the sandbox, with a certificate that the program trusts", async () => {
  await using sandbox = localServer(({ url }) => new Response(new URL(url).pathname));
  using _ = standIn(APPLIES_NOTHING);
  await using enclosure = await openSeatbelt([], []);
  const rule = { url: "https://api.acme.example", to: "/api" };
  await using _hosts = await divertToSandbox(enclosure, [rule], sandbox.port);
  const { argv, env } = enclosure.confine(
    {
      argv: ["curl", "-sS", `${rule.url}/a`, "http://api.acme.example/b"],
      cwd: "/",
      env: { PATH: "/usr/bin:/bin" },
    },
    { writable: [] },
  );
  expect(await Bun.spawn(argv, { env }).stdout.text()).toBe("/api/a/api/b");
});
