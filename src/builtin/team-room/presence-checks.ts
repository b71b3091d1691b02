import { within } from "../../system/bounded.ts";
import { HANG_MS, WAIT_MS } from "./controls.ts";
import { blocked, undecided } from "./finding.ts";
import { type Room, timesIn } from "./room.ts";

/** The last look at a page comes just after the wait is over. */
const LAST_LOOK_MS = 450;

export async function bothAreListed(room: Room): Promise<string> {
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

export async function closedTabLeaves({ first, second }: Room): Promise<string> {
  const before = await first.read("members");
  if (timesIn(before, second.name) === 0) throw blocked("the first tab does not list the second visitor");
  // A list that is emptied has lost the wrong visitor too.
  const staying = timesIn(before, first.name) > 0;
  await within(HANG_MS, second.page.close());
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
