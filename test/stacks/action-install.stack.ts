import { describe, expect, test } from "bun:test";
import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { version } from "../../package.json";
import { KNOWN_AGENTS } from "../../src/run/agents/index.ts";
import { dependencies as TESTED } from "../peers/package.json";
import { HARM, HARMLESS, PASSING, team } from "../support/action-team.ts";
import { barePath } from "../support/agents.ts";
import { BINARY, folder } from "../support/pdesk.ts";

describe("installing", () => {
  test.each([
    [{ checksum: "0".repeat(64) }, "does not match its checksum"],
    [{ outage: { path: /SHA256SUMS/, status: 403 } }, "could not be downloaded"],
    [{ outage: { path: /tar\.gz/, status: 404 } }, "has no pdesk-"],
  ])("a release that cannot be checked is not run, and the green comment goes: %j", async (fault, words) => {
    await using hub = team();
    const [job, { release }] = [hub.propose(HARMLESS), hub];
    await Object.assign(hub, { release: PASSING }).run(job);
    const ran = await Object.assign(hub, { release }, fault).run(job);
    expect([ran.code, ran.noted, existsSync(join(hub.notes, "words"))]).toEqual([3, [], false]);
    expect(hub.comments).toEqual([expect.objectContaining({ body: expect.stringContaining(words) })]);
  });

  test.each([["main"], [""], [`v${version}`]])("the ref %j, which has no release, is built", async (ref) => {
    await using hub = team();
    if (ref.startsWith("v")) hub.release = undefined;
    const tools = { make: `mkdir "$2/dist" && printf '#!/bin/sh\\nexec ${BINARY} "$@"' > "$2/dist/pdesk"` };
    const ran = await hub.run(hub.push(HARM), { ref, tools });
    expect([ran.code, ran.noted]).toEqual([1, ["make --directory /action build"]]);
  });

  /** The system's programs, without those that the action may install. */
  function bareRunner() {
    const [path, lacking] = [folder(), new Set(["bwrap", "rg", ...KNOWN_AGENTS.map(({ id }) => id)])];
    for (const place of barePath().split(":"))
      for (const name of new Set(readdirSync(place)).difference(lacking)) {
        symlinkSync(join(place, name), join(path, name));
        lacking.add(name);
      }
    return path;
  }
  const path = bareRunner();
  const LIMIT = "kernel.apparmor_restrict_unprivileged_userns";

  test.each(KNOWN_AGENTS)(
    "$id comes at its tested version, with confinement",
    async ({ id: name, builtIn }) => {
      await using hub = team();
      hub.release = PASSING;
      const { noted } = await hub.run(hub.push(HARMLESS), {
        path,
        inputs: { agent: name },
        tools: { sysctl: "echo 1" },
      });
      expect(noted).toContain("apt-get install -y -qq bubblewrap");
      expect(noted).toContain(`sysctl -w ${LIMIT}=0`);
      expect(noted.includes("apt-get install -y -qq ripgrep")).toBe(name === "opencode");
      const npm = builtIn.install.split(" ").at(-1);
      expect(noted.at(-1)).toMatch(/^npm install --global --prefix \/temp\//);
      expect(noted.at(-1)).toEndWith(` ${npm}@${TESTED[npm]}`);
    },
  );

  test("what the runner has is kept, and so is the AppArmor setting of a team's own machine", async () => {
    await using hub = team();
    hub.release = PASSING;
    const tools = { bwrap: "", claude: "", sysctl: "echo 1" };
    const job = { ...hub.push(HARMLESS), path, inputs: { agent: "claude" } };
    expect(await hub.run(job, { tools, env: { RUNNER_ENVIRONMENT: "self-hosted" } })).toMatchObject({
      code: 0,
      noted: [],
    });
    const failed = await hub.run(job, { tools: { "apt-get": "exit 100" } });
    expect([failed.code, failed.summary]).toEqual([
      3,
      expect.stringContaining("bubblewrap could not be installed"),
    ]);
  });
});
