import { describe, expect, setDefaultTimeout, test } from "bun:test";
import { readdirSync } from "node:fs";
import { FAULTS } from "../../eval-data/team-room/app/src/faults.ts";
import { folder, pdesk } from "../support/pdesk.ts";
import { HARMLESS, SLIPS } from "../support/room-changes.ts";
import { notPassed, roomJudge } from "../support/room-judge.ts";
import { bundledControl, bundledRoom, CONTROL } from "../support/team-room.ts";

// A test's time includes its wait for a turn, behind the other rooms of this file.
setDefaultTimeout(600_000);

const CORRECT = {
  "socket-io": "Socket.IO, which polls before it upgrades",
  preact: "Preact, with the room and its socket behind the name form",
  binary: "compressed binary frames, in a shadow root",
  htmx: "htmx, with HTML on the socket and controls disabled until joined",
  posts: "actions by POST, updates by socket, and a modal name dialog that refuses odd names",
};

const OBSERVED = {
  "every-address": /listens on 0\.0\.0\.0:\d+/,
  "late-listener": /listens on 0\.0\.0\.0:\d+/,
  "no-url-line": /printed no line/,
  "counts-by-two": /should show 1 after a click in the first tab.* it was "2"/,
  "newcomer-alone": /In the second tab, `members`/,
  "no-sender": /should show the name/,
  "draft-lost": /was empty after a click/,
  "html-messages": /In the first tab, the message <img.* (ran as a script|became an element)/,
  "html-history": /message in the history (ran as a script|became an element)/,
  "html-names": /the name <i \w+>i<\/i> became an element/,
  "strips-tags": /as it was typed/,
  "ghost-members": /whose tab was closed/,
  "no-history": /In a new tab, `messages`/,
  "stale-counter": /In a new tab, `count` should show "3".* it was "0"/,
  polling: /opened no WebSocket/,
  "silent-decoy": /no socket carried frames both ways/,
};
const OVER_HTTP =
  /a new member, the counter's change and a message did not reach.* came once they were let through/;

// A room takes seconds to judge, so faults for different checks share one, unless each is asked for alone.
const SHARED = [
  "every-address,counts-by-two,polling",
  "no-url-line,html-messages,silent-decoy",
  "no-sender,draft-lost,heartbeat-decoy",
  "html-names,stale-counter,echo-decoy",
  "strips-tags,no-history,stream-decoy",
  "html-history,nudge-and-fetch",
  "late-listener,newcomer-alone,ghost-members",
];
const BROKEN = process.env.PDESK_EACH_FAULT ? Object.keys(FAULTS) : SHARED;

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

test("every check has a fault, and every fault is tried", () => {
  expect([...new Set(Object.values(FAULTS).map(({ check }) => check))]).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9]);
  expect(BROKEN.join().split(",").sort()).toEqual(Object.keys(FAULTS).sort());
});

describe.concurrent("a broken room fails just where it should", () => {
  for (const list of BROKEN) {
    test(list, async () => {
      const checks = await judge(await bundledControl(), `FAULT=${list} `);
      expect(checks).toHaveLength(9);
      expect(notPassed(checks)).toMatchObject(
        list.split(",").map((name) => ({
          id: FAULTS[name].check,
          status: "fail",
          observed: expect.stringMatching(OBSERVED[name] ?? OVER_HTTP),
        })),
      );
    });
  }
});

test.concurrent("what cannot be tried for an earlier failure is undetermined, and never passes", async () => {
  const checks = await judge(await bundledRoom("dead"));
  expect(checks.map(({ status }) => status).join()).toBe(
    "pass,fail,fail,fail,undetermined,undetermined,undetermined,undetermined,fail",
  );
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
