import { patiently } from "../../system/bounded.ts";
import { blocked, failure, quoted } from "./finding.ts";
import { given, type Room, randomMessage } from "./room.ts";

/** A page that wipes a draft may do so a moment after it shows the new count. */
const AFTERMATH_MS = 400;
const ENABLE_MS = 500;

export async function counterIsShared(room: Room): Promise<string> {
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

export async function draftSurvives(room: Room): Promise<string> {
  const { first, second } = room;
  await given(room.join(second), "the second visitor could not join");
  const draft = randomMessage();
  await given(second.type("message", draft), "no draft can be typed");
  const before = await second.read("count");
  await given(first.click("increment"), "the counter cannot be clicked");
  if (!(await second.comesTo("count", (text) => text !== before))) {
    if (!room.works.has("count")) throw blocked("a click does not change the counter in the other tab");
    throw failure(
      `While a draft was typed in ${second.label}, its counter stayed at ${quoted(before)}.`,
      second.page,
    );
  }
  room.works.add("count");
  // The next check types in the first tab, where this update must not still be on its way.
  await Promise.all([Bun.sleep(AFTERMATH_MS), first.comesTo("count", (text) => text !== before)]);
  const kept = await second.typed("message");
  if (kept !== draft)
    throw failure(
      `The draft "${draft}" in ${second.label} was ${quoted(kept)} after a click in the first.`,
      second.page,
    );
  return `The draft "${draft}" was still in ${second.label} after its counter changed.`;
}
