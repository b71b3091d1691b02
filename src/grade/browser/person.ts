import { createInterface } from "node:readline";
import { tell } from "../../system/log.ts";
import type { Driver } from "./goal.ts";
import type { Tab } from "./tab.ts";

const GOAL_MS = 10 * 60_000;
const LOOK_MS = 150;
/** The app may be waiting for something that only `nudge` brings. */
const NUDGE_MS = 4000;

/** Asks a person for each goal in the terminal, and watches the page meanwhile. */
export function person(tab: Tab): Driver & Disposable {
  const terminal = createInterface({ input: process.stdin, terminal: false });
  let gaveUp = false;
  terminal.on("line", () => {
    gaveUp = true;
  });
  return {
    [Symbol.dispose]: () => terminal.close(),
    handsOff: () => tell("Leave the page alone for a few seconds."),
    async reach(goal) {
      const began = Date.now();
      if (goal.isReached(await tab.look())) return { end: "reached", steps: [] };
      gaveUp = false;
      tell(`${goal.instruction} If the app has no way to, press Enter here.`);
      while (!goal.isReached(await tab.look())) {
        if (gaveUp) return { end: "exhausted", steps: [] };
        if (tab.page().isClosed() || Date.now() - began > GOAL_MS) return { end: "cut_short", steps: [] };
        if (Date.now() - began > NUDGE_MS) await goal.nudge?.();
        await Bun.sleep(LOOK_MS);
      }
      await tab.settle();
      return { end: "reached", steps: [] };
    },
  };
}
