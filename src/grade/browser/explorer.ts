import { answerField, gaps, plausibleValue } from "./forms.ts";
import type { Driver, Effort, Goal, Marks, Step } from "./goal.ts";
import { isUnsafe, LIKELY, type Move, movesIn } from "./moves.ts";
import { choose, perform } from "./perform.ts";
import type { Tab } from "./tab.ts";
import { likeness, mentions, type View } from "./view.ts";

/** A goal gets what is left of the time for them all, within these bounds. */
const TIME_MS = { all: 40_000, most: 20_000, least: 5000 };
const MOST_STEPS = 20;
/** How long a page gets to show the effect of an action, after its requests have been answered. */
const AFTER_ACTION_MS = 400;
/** Timers up to this long may be what the page is waiting for before it shows the next step. */
const LONGEST_TIMER_MS = 6000;

export interface ExplorerOptions {
  tab: Tab;
  home: string;
  isOwn(url: URL): boolean;
  marks(): Marks;
  /** For each goal, where they do not share their time. */
  limitMs?: number;
}

/** Finds its way as a person would: does the thing where it can, else follows the likeliest lead, else goes back. */
export function explorer(options: ExplorerOptions): Driver {
  const end = Date.now() + TIME_MS.all;
  const limitMs = (): number => Math.min(TIME_MS.most, Math.max(TIME_MS.least, end - Date.now()));
  let bookmark: string | undefined;
  return {
    reach(goal) {
      const url = options.tab.page().url();
      if (namesOurs(url, options.marks())) bookmark = url;
      return pursue(options, goal, options.limitMs ?? limitMs(), bookmark);
    },
    handsOff: () => undefined,
  };
}

function namesOurs(url: string, { ours }: Marks): boolean {
  return ours.some((mark) => mentions(url, mark));
}

/** `bookmark` is the record's own address, which an earlier goal may have strayed from in vain. */
async function pursue(
  { tab, home, isOwn, marks }: ExplorerOptions,
  goal: Goal,
  limitMs: number,
  bookmark: string | undefined,
): Promise<Effort> {
  const began = Date.now();
  const steps: Step[] = [];
  const tries = new Map<string, number>();
  const pressed = new Set<string>();
  const lastSeen = new Map<string, View>();
  let view = await tab.look();
  const returns = [...new Set([view.url, bookmark ?? home, home])];
  const start = view.url;
  let [waited, escaped, reloaded] = [false, false, false];
  tab.onDialog((message, preset) =>
    isUnsafe(message) && !goal.dares?.test(message)
      ? undefined
      : (goal.answer?.(message) ?? (preset || plausibleValue(message))),
  );

  // The same button is worth another press once it has a field to send, or stands in a dialog or on another page.
  const idOf = ({ key, kind, control }: Move): string =>
    kind === "way"
      ? key
      : [key, control.disabled, view.modal, view.url, answerField(view, goal, control) !== undefined].join();
  const untried = (): Move[] =>
    movesIn(view, goal, marks(), isOwn).filter((move) => {
      const count = tries.get(idOf(move)) ?? 0;
      // A wizard has one Next button for all of its steps.
      const before = lastSeen.get(idOf(move));
      const isNewStep = /next|continue/i.test(move.control.name) && before && likeness(before, view) < 0.8;
      return count === 0 || (count < 4 && isNewStep);
    });
  const actionInSight = (): boolean => untried().some(({ kind }) => kind === "action");
  const wait = async (ms: number): Promise<boolean> => {
    for (const end = Date.now() + ms; Date.now() < end; ) {
      await Bun.sleep(60);
      view = await tab.look();
      if (goal.isReached(view) || actionInSight()) return true;
    }
    return false;
  };
  const take = async (move: Move, thorough: boolean): Promise<void> => {
    const id = idOf(move);
    const result = await perform(tab, view, goal, move, thorough);
    // A miss means that the page was redrawn, and is worth one more try.
    const counted = result || tries.has(`missed ${id}`) ? id : `missed ${id}`;
    tries.set(counted, (tries.get(counted) ?? 0) + 1);
    const before = view;
    lastSeen.set(id, before);
    view = await tab.settle();
    if (move.kind === "action" && !goal.isReached(view) && !actionInSight()) await wait(AFTER_ACTION_MS);
    if (result) steps.push({ kind: move.kind, name: move.control.name, ...result, before, after: view });
  };

  const load = async (kind: "reload" | "return", url: string): Promise<void> => {
    const before = view;
    await (kind === "reload" ? tab.reload() : tab.open(url));
    view = await tab.settle();
    steps.push({ kind, name: `(${kind})`, answered: false, before, after: view });
  };
  // An address that names the record brings it back, so nothing is lost.
  const mayReload = (): boolean =>
    !reloaded && view.url === start && (goal.mayReload === true || namesOurs(view.url, marks()));

  while (!goal.isReached(view)) {
    if (Date.now() - began > limitMs || steps.length >= MOST_STEPS) return { end: "cut_short", steps };
    if (goal.choices) view = await choose(tab, view, goal.choices, pressed);
    if (goal.isReached(view)) break;
    const moves = untried();
    const action = moves.find(({ kind }) => kind === "action");
    // A form may want more than it marks as required, or may have been wiped by a redraw.
    const again = movesIn(view, goal, marks(), isOwn).find(
      (move) =>
        move.kind === "action" &&
        tries.get(idOf(move)) === 1 &&
        (gaps(view, move.control, true).length > 0 || answerField(view, goal, move.control)),
    );
    const floor = goal.isAllButSettled?.(view) ? LIKELY : 0;
    const way = moves.find(({ kind, rank }) => kind === "way" && rank >= floor);
    if (action && action.rank >= 1) await take(action, false);
    else if (await goal.nudge?.()) view = await tab.settle();
    else if (again && floor === 0) await take(again, true);
    else if (action) await take(action, false);
    else if (way && way.rank >= LIKELY) await take(way, false);
    else if (!waited && floor === 0) {
      waited = true;
      const timers = (await tab.pulse()).timers.filter((ms) => ms <= LONGEST_TIMER_MS);
      await wait(Math.max(goal.patienceMs ?? 0, ...timers.map((ms) => ms + 300), 500));
    } else if (way) await take(way, false);
    else if (view.modal && !escaped) {
      escaped = true;
      await tab.press("Escape");
      view = await tab.settle();
    } else if (floor === 0 && mayReload()) {
      reloaded = true;
      await load("reload", view.url);
      if (!goal.isReached(view)) await wait(AFTER_ACTION_MS);
    } else {
      const url = returns.shift();
      if (url === undefined || (url === home && floor > 0)) return { end: "exhausted", steps };
      if (url !== view.url) await load("return", url);
    }
  }
  return { end: "reached", steps };
}
