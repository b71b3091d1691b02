import { answerField, gaps, plausibleValue } from "./forms.ts";
import type { Driver, Goal, GoalResult, Marks, MoveMade } from "./goal.ts";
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
  /** A time limit for each goal. Without it, the goals share 40 seconds. */
  limitMs?: number;
}

/** The state of the search for one goal. */
interface Search extends ExplorerOptions {
  goal: Goal;
  /** The latest look at the page. */
  view: View;
  steps: MoveMade[];
  /** How often each move was made, by `idOf`. */
  tries: Map<string, number>;
  /** The page as it was before each move was last made, by `idOf`. */
  seenBefore: Map<string, View>;
  startUrl: string;
  /** The addresses to go back to when a page leads nowhere, in order. */
  returns: string[];
  /** Each of these is tried once. */
  used: Set<"wait" | "escape" | "reload">;
}

/** Finds its way as a person would: does the thing where it can, else follows the likeliest lead, else goes back. */
export function explorer(options: ExplorerOptions): Driver {
  const end = Date.now() + TIME_MS.all;
  const limitMs = (): number => Math.min(TIME_MS.most, Math.max(TIME_MS.least, end - Date.now()));
  let recordUrl: string | undefined;
  return {
    reach(goal) {
      const url = options.tab.page().url();
      if (namesOurRecord(url, options.marks())) recordUrl = url;
      return pursue(options, goal, options.limitMs ?? limitMs(), recordUrl);
    },
    handsOff: () => undefined,
  };
}

/** `recordUrl` is the page of the record being worked on, which the search for an earlier goal may have left. */
async function pursue(
  options: ExplorerOptions,
  goal: Goal,
  limitMs: number,
  recordUrl: string | undefined,
): Promise<GoalResult> {
  const { tab, home } = options;
  const began = Date.now();
  const view = await tab.look();
  const steps: MoveMade[] = [];
  const search: Search = {
    ...options,
    goal,
    view,
    steps,
    tries: new Map(),
    seenBefore: new Map(),
    startUrl: view.url,
    returns: [...new Set([view.url, recordUrl ?? home, home])],
    used: new Set(),
  };
  const chosen = new Set<string>();
  tab.onDialog((message, preset) => answerDialog(goal, message, preset));

  while (!goal.isReached(search.view)) {
    if (Date.now() - began > limitMs || steps.length >= MOST_STEPS) return { end: "cut_short", steps };
    if (goal.choices) search.view = await choose(tab, search.view, goal.choices, chosen);
    if (goal.isReached(search.view)) break;
    if (!(await tryNext(search))) return { end: "exhausted", steps };
  }
  return { end: "reached", steps };
}

/** Does the most promising thing that is left. False if nothing is. */
async function tryNext(search: Search): Promise<boolean> {
  const { tab, goal, view, used } = search;
  const moves = untriedMoves(search);
  const action = moves.find(({ kind }) => kind === "action");
  const resend = formToResend(search);
  const mayGuess = !goal.isAllButSettled?.(view);
  const way = moves.find(({ kind, rank }) => kind === "way" && rank >= (mayGuess ? 0 : LIKELY));

  if (action && action.rank >= 1) await take(search, action);
  else if (await goal.nudge?.()) search.view = await tab.settle();
  else if (resend && mayGuess) await take(search, resend, { thorough: true });
  else if (action) await take(search, action);
  else if (await goal.lookFurther?.()) search.view = await tab.settle();
  else if (way && way.rank >= LIKELY) await take(search, way);
  else if (mayGuess && !used.has("wait")) await waitForTimers(search);
  else if (way) await take(search, way);
  else if (view.modal && !used.has("escape")) await closeDialog(search);
  else if (mayGuess && mayReload(search)) await reload(search);
  else return goBack(search, mayGuess);
  return true;
}

/** What to type into a `prompt()`, or undefined to dismiss a dialog that asks to destroy something. */
function answerDialog(goal: Goal, message: string, preset: string): string | undefined {
  if (isUnsafe(message) && !goal.dares?.test(message)) return undefined;
  return goal.answer?.(message) ?? (preset || plausibleValue(message));
}

/** The same button is worth another press once it has a field to send, or stands in a dialog or on another page. */
function idOf({ view, goal }: Search, { key, kind, control }: Move): string {
  if (kind === "way") return key;
  return [key, control.disabled, view.modal, view.url, answerField(view, goal, control) !== undefined].join();
}

function allMoves({ view, goal, marks, isOwn }: Search): Move[] {
  return movesIn(view, goal, marks(), isOwn);
}

function untriedMoves(search: Search): Move[] {
  return allMoves(search).filter((move) => {
    const id = idOf(search, move);
    const count = search.tries.get(id) ?? 0;
    const before = search.seenBefore.get(id);
    // A wizard has one Next button for all of its steps.
    const isNewStep =
      /next|continue/i.test(move.control.name) && before && likeness(before, search.view) < 0.8;
    const isNewPage = search.goal.favours?.(move.control, search.view) && before?.text !== search.view.text;
    return count === 0 || (count < 4 && isNewStep) || isNewPage;
  });
}

/** A form that was sent once may want more than it marks as required, or may have been wiped by a redraw. */
function formToResend(search: Search): Move | undefined {
  const { view, goal, tries } = search;
  return allMoves(search).find(
    (move) =>
      move.kind === "action" &&
      tries.get(idOf(search, move)) === 1 &&
      (gaps(view, move.control, true).length > 0 || answerField(view, goal, move.control)),
  );
}

/** With `thorough`, it also fills in the fields that are not marked as required. */
async function take(search: Search, move: Move, { thorough = false } = {}): Promise<void> {
  const { tab, goal, tries, view: before } = search;
  const id = idOf(search, move);
  const result = await perform(tab, before, goal, move, thorough);
  // A miss means that the page was redrawn, and is worth one more try.
  const counted = result || tries.has(`missed ${id}`) ? id : `missed ${id}`;
  tries.set(counted, (tries.get(counted) ?? 0) + 1);
  search.seenBefore.set(id, before);
  search.view = await tab.settle();
  if (move.kind === "action" && !hasProgress(search)) await waitForProgress(search, AFTER_ACTION_MS);
  if (result)
    search.steps.push({ kind: move.kind, name: move.control.name, ...result, before, after: search.view });
}

/** Whether the goal is reached, or there is a new action to try. */
function hasProgress(search: Search): boolean {
  return search.goal.isReached(search.view) || untriedMoves(search).some(({ kind }) => kind === "action");
}

async function waitForProgress(search: Search, ms: number): Promise<void> {
  for (const end = Date.now() + ms; Date.now() < end; ) {
    await Bun.sleep(60);
    search.view = await search.tab.look();
    if (hasProgress(search)) return;
  }
}

async function waitForTimers(search: Search): Promise<void> {
  search.used.add("wait");
  const timers = (await search.tab.pulse()).timers.filter((ms) => ms <= LONGEST_TIMER_MS);
  await waitForProgress(search, Math.max(search.goal.patienceMs ?? 0, ...timers.map((ms) => ms + 300), 500));
}

async function closeDialog(search: Search): Promise<void> {
  search.used.add("escape");
  await search.tab.press("Escape");
  search.view = await search.tab.settle();
}

/** A reload loses what the app keeps only in the page, but an address that names the record brings that back. */
function mayReload({ used, view, startUrl, goal, marks }: Search): boolean {
  if (used.has("reload") || view.url !== startUrl) return false;
  return goal.mayReload === true || namesOurRecord(view.url, marks());
}

async function reload(search: Search): Promise<void> {
  search.used.add("reload");
  await search.tab.reload();
  await recordLoad(search, "reload");
  if (!search.goal.isReached(search.view)) await waitForProgress(search, AFTER_ACTION_MS);
}

/** False if there is nowhere left to go back to. Starting again from the home page counts as a guess. */
async function goBack(search: Search, mayGuess: boolean): Promise<boolean> {
  const url = search.returns.shift();
  if (url === undefined || (url === search.home && !mayGuess)) return false;
  if (url !== search.view.url) {
    await search.tab.open(url);
    await recordLoad(search, "return");
  }
  return true;
}

async function recordLoad(search: Search, kind: "reload" | "return"): Promise<void> {
  const before = search.view;
  search.view = await search.tab.settle();
  search.steps.push({ kind, name: `(${kind})`, answered: false, before, after: search.view });
}

function namesOurRecord(url: string, { ours }: Marks): boolean {
  return ours.some((mark) => mentions(url, mark));
}
