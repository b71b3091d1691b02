import { counterIsShared, draftSurvives } from "./counter-checks.ts";
import { htmlStaysText } from "./injection-check.ts";
import { messagesAreSigned, newTabCatchesUp } from "./message-checks.ts";
import { bothAreListed, closedTabLeaves } from "./presence-checks.ts";
import type { Room } from "./room.ts";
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
