import { patiently, withTimeout } from "../../system/bounded.ts";
import { type Display, HANG_MS, WAIT_MS } from "./controls.ts";
import { blocked, failure, NotPassed, shownValue } from "./not-passed.ts";
import { BRIEF_MS, leave, type Room, randomMessage, say, triesToJoin, type Visitor } from "./room.ts";

/** How HTML that was typed with the room's `mark` in it has come alive in a tab, if it has. */
async function breach({ mark }: Room, { page, look }: Visitor): Promise<string | undefined> {
  const { found } = await look(`[${mark}]`);
  if (await withTimeout(HANG_MS, page.evaluate(`"${mark}Ran" in window`))) return "ran as a script";
  return found > 0 ? "became an element of the page" : undefined;
}

export async function mustBeClean(room: Room, tab: Visitor, what: string): Promise<void> {
  const how = await breach(room, tab);
  if (how) throw failure(`In ${tab.label}, ${what} ${how}.`, tab.page);
}

export async function htmlStaysText(room: Room): Promise<string> {
  if (!room.works.has("messages")) throw blocked("no message reaches the other tab");
  const tabs = [room.first, room.second];
  const { mark } = room;
  /** Whether the text comes to show, as text or as markup. */
  const arrives = (tab: Visitor, id: Display, text: string, ms: number): Promise<boolean> =>
    patiently(ms, async () => (await tab.read(id))?.includes(text) || (await breach(room, tab)), room.signal);

  // The second breaks out of a script, where a server puts the history into the page that it sends.
  const messages = new Map([
    [room.first, `<img ${mark} src=x onerror="${mark}Ran=1"> &amp; <b ${mark}>b</b>`],
    [room.second, `</script><script ${mark}>${mark}Ran=1</script>`],
  ]);
  for (const [sender, message] of messages) {
    await say(sender, message);
    for (const tab of tabs) {
      const arrived = await arrives(tab, "messages", message, WAIT_MS);
      await mustBeClean(room, tab, `the message ${message}`);
      if (arrived) continue;
      const seen = shownValue(await tab.read("messages"));
      throw failure(
        `In ${tab.label}, the message ${message} did not show as it was typed: \`messages\` was ${seen}.`,
        tab.page,
      );
    }
  }

  const late = await room.arrive("a tab opened afterwards", `<i ${mark}>i</i>`);
  // A page that shows the room at once may still be fetching its history.
  if ((await late.read("messages")) !== null) await arrives(late, "messages", mark, BRIEF_MS);
  await mustBeClean(room, late, "an HTML-shaped message in the history");
  const named = await joinsAndSpeaks(room, late, () => arrives(room.first, "members", mark, BRIEF_MS));
  for (const tab of [...tabs, late])
    await mustBeClean(room, tab, named ? `the name ${late.name}` : "HTML-shaped input");
  await leave(late);
  return `Two HTML-shaped messages showed as typed. Nothing was injected or run by them, by the history${named ? " or by a name" : ""}.`;
}

/** False where the app does not take the name, which is its right. */
async function joinsAndSpeaks(
  room: Room,
  visitor: Visitor,
  listed: () => Promise<unknown>,
): Promise<boolean> {
  try {
    if (!(await triesToJoin(room, visitor)) || !(await listed())) return false;
    const message = randomMessage();
    await say(visitor, message);
    await room.first.comesTo("messages", (text) => text.includes(message));
    return true;
  } catch (error) {
    if (error instanceof NotPassed) return false;
    throw error;
  }
}
