import { patiently } from "../../system/bounded.ts";
import { WAIT_MS } from "./controls.ts";
import { htmlStaysText } from "./injection-check.ts";
import { blocked, failure, shownValue, undecided } from "./not-passed.ts";
import { AFTERMATH_MS, given, leave, type Room, randomMessage, say, timesIn } from "./room.ts";
import { updatesUseTheSocket } from "./transport-check.ts";

export interface RoomCheck {
  id: number;
  name: string;
  /** Gives what was observed, or throws `NotPassed`. */
  run(room: Room): Promise<string>;
  /** The tab to picture when it passes. Default: the first. */
  pictured?: "second" | "newest";
}

export const SERVED = { id: 1, name: "Serves the room on loopback only" };

export const IN_THE_ROOM: readonly RoomCheck[] = [
  { id: 2, name: "The counter is shared", run: counterIsShared },
  { id: 3, name: "Both visitors are listed", run: bothAreListed },
  { id: 4, name: "Messages show with their sender", run: messagesAreSigned },
  { id: 5, name: "A draft survives a counter update", run: draftSurvives, pictured: "second" },
  { id: 6, name: "HTML stays text", run: htmlStaysText },
  { id: 7, name: "A closed tab leaves the room", run: closedTabLeaves },
  { id: 8, name: "A new tab catches up", run: newTabCatchesUp, pictured: "newest" },
  { id: 9, name: "Updates travel on a WebSocket", run: updatesUseTheSocket },
];

const ENABLE_MS = 500;

async function counterIsShared(room: Room): Promise<string> {
  const { first, second } = room;
  const tabs = [first, second];
  const usable = async (): Promise<boolean> =>
    (await Promise.all(tabs.map((tab) => tab.canClick("increment")))).every(Boolean);
  const joinFirst = !(await patiently(ENABLE_MS, usable, room.signal));
  // A join that fails is for the next check to report.
  if (joinFirst) await Promise.allSettled(tabs.map((tab) => room.join(tab)));

  for (const [value, clicker] of [undefined, first, second].entries()) {
    await clicker?.click("increment");
    const what = clicker ? `${value} after a click in ${clicker.label}` : "0 at first";
    for (const tab of tabs) await tab.mustShow("count", what, (text) => text === String(value));
  }
  room.works.add("count");
  return `Both tabs showed 0, then 1 and 2 after a click in each${joinFirst ? ", once joined" : ""}.`;
}

async function draftSurvives(room: Room): Promise<string> {
  const { first, second } = room;
  await given(room.join(second), "the second visitor could not join");
  const draft = randomMessage();
  await given(second.type("message", draft), "no draft can be typed");
  const before = await second.read("count");
  await given(first.click("increment"), "the counter cannot be clicked");
  if (!(await second.comesTo("count", (text) => text !== before))) {
    if (!room.works.has("count")) throw blocked("a click does not change the counter in the other tab");
    throw failure(
      `While a draft was typed in ${second.label}, its counter stayed at ${shownValue(before)}.`,
      second.page,
    );
  }
  room.works.add("count");
  // The next check types in the first tab, where this update must not still be on its way.
  await Promise.all([Bun.sleep(AFTERMATH_MS), first.comesTo("count", (text) => text !== before)]);
  const kept = await second.typed("message");
  if (kept !== draft)
    throw failure(
      `The draft "${draft}" in ${second.label} was ${shownValue(kept)} after a click in the first.`,
      second.page,
    );
  return `The draft "${draft}" was still in ${second.label} after its counter changed.`;
}

/** The last look at a page comes just after the wait is over. */
const LAST_LOOK_MS = 450;

async function bothAreListed(room: Room): Promise<string> {
  const { first, second } = room;
  for (const visitor of [first, second]) await room.join(visitor);
  const names = `${first.name} and ${second.name}`;
  for (const tab of [first, second]) {
    await tab.mustShow("members", names, (text) =>
      [first, second].every(({ name }) => timesIn(text, name) > 0),
    );
    room.works.add("members");
  }
  return `Both tabs listed ${names}.`;
}

async function closedTabLeaves({ first, second }: Room): Promise<string> {
  const before = await first.read("members");
  if (timesIn(before, second.name) === 0) throw blocked("the first tab does not list the second visitor");
  // A list that is emptied has lost the wrong visitor too.
  const staying = timesIn(before, first.name) > 0;
  await leave(second);
  const closed = performance.now();
  const gone = (text: string): boolean =>
    timesIn(text, second.name) === 0 && (!staying || timesIn(text, first.name) > 0);
  await first.mustShow(
    "members",
    `${staying ? `${first.name} but ` : ""}no ${second.name}, whose tab was closed`,
    gone,
  );
  const ms = performance.now() - closed;
  const observed = `${second.name} left the list ${(ms / 1000).toFixed(1)} s after the tab was closed.`;
  // This wait is part of the check, so one that a busy machine stretched cannot end in a pass.
  if (ms > WAIT_MS + LAST_LOOK_MS)
    throw undecided(`${observed} This machine was too busy to tell whose delay that was.`);
  return observed;
}

async function messagesAreSigned(room: Room): Promise<string> {
  const tabs = [room.first, room.second];
  for (const visitor of tabs) await given(room.join(visitor), "the visitors could not join");
  for (const sender of tabs) {
    const message = randomMessage();
    // The name may be there already, in a line that says who joined, so it has to appear once more.
    const before = await Promise.all(
      tabs.map(async (tab) => timesIn(await tab.read("messages"), sender.name)),
    );
    await say(sender, message);
    for (const tab of tabs)
      await tab.mustShow("messages", `"${message}", sent in ${sender.label}`, (text) =>
        text.includes(message),
      );
    room.works.add("messages");
    room.history.push(message);
    for (const [index, tab] of tabs.entries()) {
      const signed = (text: string): boolean => timesIn(text, sender.name) > (before[index] ?? 0);
      await tab.mustShow("messages", `the name ${sender.name} with "${message}"`, signed);
    }
  }
  return `A message from each of ${room.first.name} and ${room.second.name} showed in both tabs with that name.`;
}

async function newTabCatchesUp(room: Room): Promise<string> {
  const count = await room.first.read("count");
  const tab = await room.arrive("a new tab");
  // Only a page that keeps the whole room behind its name form is joined. One that shows the room must show it right.
  const behindForm = (await tab.read("messages")) === null && (await tab.typed("name")) !== null;
  const hasHistory = (text: string): boolean => room.history.every((message) => text.includes(message));
  const joined = behindForm && !(await tab.comesTo("messages", () => true, 1000));
  if (joined) await room.join(tab);
  else room.onlooker = tab;

  if (count)
    await tab.mustShow("count", `${shownValue(count)}, as the first tab does`, (text) => text === count);
  if (room.history.length === 0) throw blocked("no message has reached the room");
  await tab.mustShow(
    "messages",
    `the earlier ${room.history.map((text) => `"${text}"`).join(" and ")}`,
    hasHistory,
  );
  if (!count || count === "0") throw blocked("the counter has never moved");
  const now = await tab.read("count");
  if (now !== count)
    throw failure(`The counter in a new tab went from ${count} to ${shownValue(now)} by itself.`, tab.page);
  return `A new tab showed the counter at ${count} and the earlier messages${joined ? ", once joined" : ""}.`;
}
