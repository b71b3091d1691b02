import { describe, expect, setDefaultTimeout, test } from "bun:test";
import { FAULTS } from "../eval-data/team-room/app/src/faults.ts";
import { notPassed, roomJudge } from "./support/room-judge.ts";
import { bundledControl, bundledRoom } from "./support/team-room.ts";

setDefaultTimeout(180_000);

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
