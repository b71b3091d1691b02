// What the brief asks for in the cases that two polite visitors never meet. Each edge belongs to one of the nine checks.

import type { FailedStart, RunningApp } from "../../grade/app/app.ts";
import { patiently, withTimeout } from "../../system/bounded.ts";
import { randomWord } from "../../system/random-word.ts";
import { portIsFree } from "./address-check.ts";
import { mustHoldNoPlaceholder, mustShowChat, newestFirst, type Said } from "./chat.ts";
import { field, HANG_MS, marked, WAIT_MS } from "./controls.ts";
import { flood } from "./flood.ts";
import { mustBeClean } from "./injection-check.ts";
import { failure, NotPassed, shownValue } from "./not-passed.ts";
import {
  AFTERMATH_MS,
  BRIEF_MS,
  leave,
  type Room,
  randomMessage,
  say,
  timesIn,
  triesToJoin,
  type Visitor,
} from "./room.ts";

/** More messages than most rooms keep, and enough clicks for a number to get a separator. */
const FLOOD = { messages: 210, clicks: 1000, ms: 6000 };
const LONG_MESSAGE = 300;

interface Server {
  app: RunningApp;
  url: string;
  startAnother(): Promise<RunningApp | FailedStart>;
}

/** The room after the nine checks: `first` is still in it, and `other` has joined since. */
interface Scene {
  room: Room;
  first: Visitor;
  other: Visitor;
  /** The few latest messages, which any history holds. */
  said: Said[];
  /** One of them, with all the signs that a slip might change. */
  odd: string;
}

/** In the order in which they run. Each throws `NotPassed`, or says nothing. */
export function edgesOf(room: Room, server: Server): { id: number; run(): Promise<void> }[] {
  const { first, onlooker: other } = room;
  if (!other) return [];
  const odd = `${randomWord()}: It's  "A|b", $& *c* _d_ \\n 5% 1<2 :) é世🙂 " ${room.mark}="`;
  const scene: Scene = { room, first, other, said: [], odd };
  let [third, passer, last] = [other, other, other];
  return [
    { id: 1, run: () => portIsFree(server.url, server.startAnother) },
    { id: 1, run: () => survivesIconRequest(first, server.app) },
    { id: 7, run: () => leaveAll(room.visitors.filter((visitor) => visitor !== first && visitor !== other)) },
    { id: 2, run: () => everyClickCounts(scene) },
    { id: 5, run: () => typingGoesOn(scene) },
    { id: 6, run: () => textIsAsTyped(scene) },
    { id: 4, run: () => messagesShowOnce(scene) },
    {
      id: 8,
      async run() {
        third = await room.arrive("a third visitor's tab");
        await historyIsWhole(scene, third);
      },
    },
    { id: 3, run: () => mustList([first, other, third], [first, other, third], room) },
    { id: 4, run: () => mustShowChat(first, scene.said, namesIn(room)) },
    { id: 6, run: () => nameIsAsTyped(scene) },
    {
      id: 4,
      async run() {
        passer = await room.arrive("a tab that never joined");
        await nobodySpeaksUnnamed(scene, passer);
      },
    },
    { id: 7, run: () => onlyTheLeaversGo(scene, third, passer) },
    { id: 2, run: () => mustShowClicks(room, [first, third], "after others came and went") },
    {
      id: 8,
      async run() {
        last = await roomOutlastsVisitors(scene, third);
      },
    },
    { id: 2, run: () => last.mustShow("count", "nothing but digits", (text) => /^\d+$/.test(text)) },
    { id: 4, run: () => chatGoesOn(room, last) },
  ];
}

async function leaveAll(visitors: readonly Visitor[]): Promise<void> {
  for (const visitor of visitors) await leave(visitor);
}

/** A browser with a window asks for an icon by itself. */
async function survivesIconRequest(tab: Visitor, app: RunningApp): Promise<void> {
  const asking = `fetch("/favicon.ico", { signal: AbortSignal.timeout(${BRIEF_MS}) }).then(() => true, () => false)`;
  if (await withTimeout(HANG_MS, tab.page.evaluate(asking))) return;
  if (await patiently(BRIEF_MS, async () => app.listeners().length === 0))
    throw failure("The app stopped serving when it was asked for /favicon.ico, as any browser asks.");
}

async function mustShowClicks(room: Room, tabs: Visitor[], when: string): Promise<void> {
  const clicks = String(room.clicks);
  for (const tab of tabs)
    await tab.mustShow("count", `${clicks}, the number of clicks, ${when}`, (text) => text === clicks);
}

/** A page that works out the new value itself loses a click that crosses another on the way. */
async function everyClickCounts({ room, first, other }: Scene): Promise<void> {
  await mustShowClicks(room, [first, other], "so far");
  {
    using _held = other.relay.holdAll();
    await first.click("increment");
    await mustShowClicks(room, [first], "after one more");
    await other.click("increment");
  }
  await mustShowClicks(room, [first, other], "after one in a tab that had not yet heard of the last");
  for (let more = 0; more < 4; more++) {
    await first.click("increment");
    await mustShowClicks(room, [first], "after several in a row");
  }
  await mustShowClicks(room, [other], "after several in a row");
}

/** A page that draws itself anew may keep the text and lose the cursor, and with it all that is typed next. */
async function typingGoesOn({ room, first, other }: Scene): Promise<void> {
  const [begun, rest] = [randomWord(), randomWord()];
  await first.type("message", begun);
  for (const clicker of [other, first]) {
    await clicker.click("increment");
    await mustShowClicks(room, [first, other], "while a draft is typed");
    await Bun.sleep(AFTERMATH_MS / 2);
    if (clicker === other) await withTimeout(HANG_MS, first.page.keyboard.type(rest));
    const kept = await first.typed("message");
    if (kept === begun + rest) continue;
    const when =
      clicker === other ? "was typed across a change of the counter" : "was there before its own click";
    throw failure(
      `In ${first.label}, the draft "${begun}${rest}" ${when}, and then was ${shownValue(kept)}.`,
      first.page,
    );
  }
}

async function mustShowAsTyped(room: Room, tab: Visitor, message: string): Promise<void> {
  const shown = async (): Promise<boolean> => (await tab.look(marked("messages"))).spaced.includes(message);
  const arrived = await patiently(WAIT_MS, shown, room.signal);
  await mustBeClean(room, tab, "typed text");
  if (arrived) return;
  const seen = shownValue(await tab.read("messages"));
  throw failure(
    `In ${tab.label}, the message ${message} did not show as it was typed: \`messages\` was ${seen}.`,
    tab.page,
  );
}

async function textIsAsTyped({ room, first, other, said, odd }: Scene): Promise<void> {
  // A field may have a limit that its visitor sees, and an app may refuse a long message. It may not cut one unseen.
  await first.type(
    "message",
    Array.from({ length: LONG_MESSAGE / 8 }, randomWord)
      .join(" ")
      .slice(0, LONG_MESSAGE),
  );
  const long = (await first.typed("message"))?.trim() ?? "";
  if (await patiently(BRIEF_MS, () => first.canClick("send"), room.signal)) await first.click("send");
  if (await other.comesTo("messages", (text) => text.includes(long.slice(0, 8)), BRIEF_MS))
    await other.mustShow("messages", `all ${long.length} characters of a message`, (text) =>
      text.includes(long),
    );

  await say(other, odd);
  for (const tab of [first, other]) await mustShowAsTyped(room, tab, odd);
  said.push({ word: odd.slice(0, odd.indexOf(":")), by: other });
}

function namesIn({ visitors }: Room): string[] {
  return visitors.map(({ name }) => name);
}

/** People repeat themselves, and a page may show its own message and then the server's copy of it. */
async function messagesShowOnce({ room, first, other, said }: Scene): Promise<void> {
  const word = randomWord();
  for (let times = 0; times < 2; times++) {
    // The pause is for an app that limits a visitor's rate.
    await Bun.sleep(AFTERMATH_MS);
    await say(first, word);
    said.push({ word, by: first });
    for (const tab of [other, first]) await mustShowChat(tab, said, namesIn(room));
  }
}

/** Joins only a page that keeps the whole room behind its name form. */
async function lookIn(room: Room, tab: Visitor): Promise<void> {
  if (!(await tab.comesTo("messages", () => true, BRIEF_MS))) await room.join(tab);
}

async function historyIsWhole({ room, first, said, odd }: Scene, third: Visitor): Promise<void> {
  await lookIn(room, third);
  await mustShowChat(third, said, namesIn(room));
  await mustShowAsTyped(room, third, odd);
  const [older = "", newer = ""] = said.map(({ word }) => word);
  if ((await newestFirst(third, older, newer)) !== (await newestFirst(first, older, newer)))
    throw failure(
      `In ${third.label}, the history runs the other way than the chat in ${first.label}.`,
      third.page,
    );
  // A page may be sent the history again as it joins.
  await room.join(third);
  await third.comesTo("members", (text) => timesIn(text, third.name) > 0);
  await Bun.sleep(AFTERMATH_MS / 2);
  await mustShowChat(third, said, namesIn(room));
  await mustShowClicks(room, [third], "so far");
}

/** These visitors, once each, and nobody else who has been here. */
async function mustList(tabs: Visitor[], present: Visitor[], room: Room, when = ""): Promise<void> {
  const names = present.map(({ name }) => name);
  const isRight = (text: string): boolean =>
    namesIn(room).every((name) => timesIn(text, name) === Number(names.includes(name)));
  for (const tab of tabs) {
    await tab.mustShow("members", `just ${names.join(", ")}, once each${when}`, isRight);
    await mustHoldNoPlaceholder(tab, "members");
  }
}

/** For what an app has the right to refuse. */
function ifAllowed(step: Promise<unknown>): Promise<unknown> {
  return step.catch((error: unknown) => (error instanceof NotPassed ? false : Promise.reject(error)));
}

async function nameIsAsTyped({ room, first }: Scene): Promise<void> {
  const core = randomWord().slice(0, 6);
  const visitor = await room.arrive("a tab with an odd name", `Zoë ${core}'s & X`);
  await visitor.type("name", visitor.name);
  const name = (await visitor.typed("name")) ?? "";
  const isListed = (text: string): boolean => timesIn(text, core) > 0 || timesIn(text, "Zo") > before;
  const before = timesIn(await first.read("members"), "Zo");
  if ((await ifAllowed(triesToJoin(room, visitor))) && (await first.comesTo("members", isListed, BRIEF_MS)))
    await first.mustShow("members", `the name ${name} as it was typed`, (text) => text.includes(name));
  await leave(visitor);
  // By now the visitor with HTML for a name has left too, and the chat may have said so.
  await mustBeClean(room, first, "the name of a visitor who left");
}

async function nobodySpeaksUnnamed({ first }: Scene, passer: Visitor): Promise<void> {
  const { usable, covered } = await passer.look(field("message"));
  if (usable && !covered) {
    const message = randomMessage();
    await passer.type("message", message);
    if (await passer.canClick("send")) await passer.click("send");
    await first.comesTo("messages", (text) => text.includes(message), AFTERMATH_MS);
  }
  await mustHoldNoPlaceholder(first, "messages");
}

/** Three tabs close: a namesake's, one that never joined, and that of the second of three members. */
async function onlyTheLeaversGo(
  { room, first, other }: Scene,
  third: Visitor,
  passer: Visitor,
): Promise<void> {
  const namesake = await room.arrive("a namesake's tab", first.name);
  await ifAllowed(triesToJoin(room, namesake));
  if ((await other.look(field("name"))).usable) await ifAllowed(triesToJoin(room, other));
  await Bun.sleep(AFTERMATH_MS);
  await mustHoldNoPlaceholder(first, "members");
  await leaveAll([namesake, passer, other]);
  const when = `, after the tabs of ${other.name}, of another ${first.name} and of a visitor who never joined were closed`;
  await first.comesTo("members", (text) => timesIn(text, other.name) === 0);
  await Bun.sleep(AFTERMATH_MS / 2);
  await mustList([first, third], [first, third], room, when);
  await mustHoldNoPlaceholder(first, "messages");
}

/** A history must keep the newest messages when it is full, and with their senders' names when those have left. */
async function roomOutlastsVisitors({ room, first, said }: Scene, third: Visitor): Promise<Visitor> {
  await leave(first);
  const stem = randomWord();
  const newest = (text: string | null): number =>
    Math.max(
      0,
      ...Array.from((text ?? "").matchAll(new RegExp(`${stem}(\\d+)x`, "g")), ([, at]) => Number(at)),
    );
  const messages = Array.from({ length: FLOOD.messages }, (_, at) => `${stem}${at + 1}x`);
  const parts = {
    count: marked("count"),
    increment: marked("increment"),
    send: marked("send"),
    messages: marked("messages"),
  };
  const selectors = { ...parts, message: field("message") };
  // An app may throw such a visitor out.
  const taken = await withTimeout(HANG_MS, third.page.evaluate(flood, { ...FLOOD, selectors, messages }))
    .then(() => third.read("messages"))
    .then(newest, () => 0);
  await leave(third);

  await Bun.sleep(AFTERMATH_MS / 2);
  const last = await room.arrive("a tab opened after all had left");
  await lookIn(room, last);
  await last.mustShow(
    "count",
    `${room.clicks} or more`,
    (text) => Number(text.replace(/\D/g, "")) >= room.clicks,
  );
  const { word = "", by = first } =
    taken > 0 ? { word: messages[taken - 1], by: third } : (said.at(-1) ?? {});
  const isRecent = (text: string): boolean =>
    newest(text) > taken || (text.includes(word) && timesIn(text, by.name) > 0);
  await last.mustShow("messages", `the newest message, "${word}" from ${by.name}`, isRecent);
  return last;
}

async function chatGoesOn(room: Room, last: Visitor): Promise<void> {
  const word = randomWord();
  await room.join(last);
  await say(last, word);
  await last.mustShow("messages", `"${word}", which was sent after many others`, (text) =>
    text.includes(word),
  );
}
