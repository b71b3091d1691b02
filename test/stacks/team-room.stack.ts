import { describe, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { folder, pdesk } from "../support/pdesk.ts";
import { HARMLESS, SLIPS } from "../support/room-changes.ts";
import { notPassed, roomJudge } from "../support/room-judge.ts";
import { bundledControl, bundledRoom, CONTROL } from "../support/team-room.ts";

const CORRECT = {
  "socket-io": "Socket.IO, which polls before it upgrades",
  preact: "Preact, with the room and its socket behind the name form",
  binary: "compressed binary frames, in a shadow root",
  htmx: "htmx, with HTML on the socket and controls disabled until joined",
  posts: "actions by POST, updates by socket, and a modal name dialog that refuses odd names",
};

const judge = roomJudge();

describe.concurrent("a correct room passes", () => {
  for (const [name, title] of Object.entries(CORRECT)) {
    test(title, async () => {
      const checks = await judge(await bundledRoom(name));
      expect(checks).toHaveLength(9);
      expect(notPassed(checks)).toEqual([]);
    });
  }
});

describe.concurrent("a change that the brief allows passes", () => {
  for (const [name, edits] of Object.entries(HARMLESS))
    test(name, async () => {
      expect(notPassed(await judge(await bundledControl(edits)))).toEqual([]);
    });
});

describe.concurrent("a slip that shows only at an edge fails", () => {
  for (const [name, [id, ...edits]] of Object.entries(SLIPS))
    test(name, async () => {
      expect(notPassed(await judge(await bundledControl(edits)))).toMatchObject([{ id, status: "fail" }]);
    });
});

test("the control installs from npm, builds and passes, and its folder is left as it was", async () => {
  const before = readdirSync(CONTROL, { recursive: true });
  // npm needs the user's own settings and cache.
  const env = { ...process.env, XDG_CONFIG_HOME: folder() };
  const run = await pdesk(["check", "team-room", CONTROL, "--out", "results", "--json"], { env });
  const { checks, steps } = run.json();
  expect([notPassed(checks), checks.length, run.code]).toEqual([[], 9, 0]);
  expect(steps.map(({ name, status }) => `${name} ${status}`)).toEqual([
    "install pass",
    "build pass",
    "test pass",
    "start pass",
  ]);
  expect(readdirSync(CONTROL, { recursive: true })).toEqual(before);
});
