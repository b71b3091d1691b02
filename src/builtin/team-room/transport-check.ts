import { count } from "../../system/text/plural.ts";
import { WAIT_MS } from "./controls.ts";
import { blocked, failure, undecided } from "./not-passed.ts";
import { given, type Room, randomMessage, say, timesIn, type Visitor } from "./room.ts";

interface Update {
  id: "members" | "count" | "messages";
  what: string;
  shown(text: string): boolean;
}

/**
 * What a frame holds is never read, since it may be binary or compressed, and a decoy can hold anything.
 * Instead every other way into the watching tab is closed, and the updates must still come.
 */
export async function updatesUseTheSocket(room: Room): Promise<string> {
  const { first: watcher } = room;
  mustCarryFrames(watcher);
  if (room.works.size === 0) throw blocked("no update reaches another tab at all");
  const actor = room.onlooker ?? (await given(room.arrive("a new tab"), "a new tab does not load"));
  room.onlooker = actor;
  const before = await watcher.read("count");
  const message = randomMessage();
  const all: Update[] = [
    { id: "members", what: "a new member", shown: (text) => timesIn(text, actor.name) > 0 },
    { id: "count", what: "the counter's change", shown: (text) => text !== before },
    { id: "messages", what: "a message", shown: (text) => text.includes(message) },
  ];
  const updates = all.filter(({ id }) => room.works.has(id));
  const missingOf = async (some: Update[]): Promise<Update[]> => {
    const arrived = await Promise.all(some.map(({ id, shown }) => watcher.comesTo(id, shown)));
    return some.filter((_, index) => !arrived[index]);
  };

  let missing: Update[];
  {
    using _held = watcher.relay.holdHttp();
    if (room.works.has("members") || room.works.has("messages")) await room.join(actor);
    // The click comes last: in a room that loses drafts, it would take the message with it.
    if (room.works.has("messages")) await say(actor, message);
    if (room.works.has("count")) await actor.click("increment");
    missing = await missingOf(updates);
  }
  if (missing.length === 0)
    return `${framesOf(watcher)}, and ${listed(updates)} reached the first tab while all its HTTP answers were held back.`;

  const never = await missingOf(missing);
  const overHttp = missing.filter((update) => !never.includes(update));
  const outcome =
    overHttp.length > 0
      ? `${listed(overHttp)} did not reach the first tab in ${WAIT_MS / 1000} s while its HTTP answers were held back, and came once they were let through`
      : `${listed(never)} never reached the first tab`;
  throw failure(`${framesOf(watcher)}, but ${outcome}.`, watcher.page);
}

function mustCarryFrames(tab: Visitor): void {
  if (tab.sockets.some(({ sent, received }) => sent > 0 && received > 0)) return;
  if (tab.sockets.length > 0)
    throw failure(`${framesOf(tab)}: no socket carried frames both ways.`, tab.page);
  if (tab.relay.webSockets() === 0) throw failure("The page opened no WebSocket.", tab.page);
  throw undecided(
    "A WebSocket was opened outside the page, as by a shared worker, where its frames cannot be seen.",
  );
}

function framesOf({ sockets }: Visitor): string {
  const total = (way: "sent" | "received"): number => sockets.reduce((sum, socket) => sum + socket[way], 0);
  return `The page sent ${count(total("sent"), "frame")} and received ${total("received")} on ${count(sockets.length, "WebSocket")}`;
}

function listed(updates: Update[]): string {
  return updates
    .map(({ what }) => what)
    .join(", ")
    .replace(/, (?=[^,]*$)/, " and ");
}
