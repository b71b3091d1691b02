import { blocked, failure, quoted } from "./finding.ts";
import { given, type Room, randomMessage, say, timesIn } from "./room.ts";

export async function messagesAreSigned(room: Room): Promise<string> {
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

export async function newTabCatchesUp(room: Room): Promise<string> {
  const count = await room.first.read("count");
  const tab = await room.arrive("a new tab");
  // Only a page that keeps the whole room behind its name form is joined. One that shows the room must show it right.
  const behindForm = (await tab.read("messages")) === null && (await tab.typed("name")) !== null;
  const hasHistory = (text: string): boolean => room.history.every((message) => text.includes(message));
  const joined = behindForm && !(await tab.comesTo("messages", () => true, 1000));
  if (joined) await room.join(tab);
  else room.onlooker = tab;

  if (count) await tab.mustShow("count", `${quoted(count)}, as the first tab does`, (text) => text === count);
  if (room.history.length === 0) throw blocked("no message has reached the room");
  await tab.mustShow(
    "messages",
    `the earlier ${room.history.map((text) => `"${text}"`).join(" and ")}`,
    hasHistory,
  );
  if (!count || count === "0") throw blocked("the counter has never moved");
  const now = await tab.read("count");
  if (now !== count)
    throw failure(`The counter in a new tab went from ${count} to ${quoted(now)} by itself.`, tab.page);
  return `A new tab showed the counter at ${count} and the earlier messages${joined ? ", once joined" : ""}.`;
}
