import { eventually } from "../../system/bounded.ts";
import { explorer } from "../browser/explorer.ts";
import type { Driver, Effort, Goal } from "../browser/goal.ts";
import type { Tab } from "../browser/tab.ts";
import type { PageFault } from "../browser/traffic.ts";
import { isField, mentions, type View } from "../browser/view.ts";
import type { Effects } from "./effects.ts";
import { actionRank, type Errand, goalFor } from "./goal.ts";

/** How long an app gets to show by itself what a step asks for, before pdesk looks round. */
const UNPROMPTED_MS = 1000;
/** The number of moves is the usual bound. This one is wide, so that a busy machine gives the same verdict. */
const LIMIT_MS = 60_000;

export interface Window {
  tab: Tab;
  home: string;
  isOwn(url: URL): boolean;
  /** Drives in place of pdesk. */
  person?: Driver;
}

/** What was done in the page for one step. */
export interface Driving {
  /** Whether what the step asks for was pressed, or filled in where there is nothing to press. */
  acted: boolean;
  /** Whether a person, or pdesk, has tried all that there is to try. */
  exhausted: boolean;
  /** Whether time ran out in the middle of the action. */
  interrupted: boolean;
  byPerson: boolean;
  /** The names of the controls that pdesk used, in order. */
  tried: string[];
  /** The step's own values that went into a field. */
  entered: string[];
  /** The labels of the fields that pdesk had to make up a value for. */
  guessed: string[];
  views: View[];
  /** What went wrong in the page after the action, apart from requests that the app refused. */
  faults: PageFault[];
}

export interface Assignment {
  title: string;
  errand: Errand;
  effects: Effects;
  /** Whether all that is wanted has been seen, rightly or not, so that only likely places are worth a look. */
  isAllButSettled(views: readonly View[]): boolean;
  /** Whether only the page can show it, so that what it showed before the action proves nothing. */
  needsAction: boolean;
  /** Undefined where the step is done once its action is. */
  holds?(view: View): boolean;
  signal: AbortSignal;
}

/** For a step that only looks. */
export function undriven(views: View[]): Driving {
  const nothing = { tried: [], entered: [], guessed: [], faults: [] };
  return { acted: false, exhausted: true, interrupted: false, byPerson: false, ...nothing, views };
}

export async function drive(
  { tab, home, isOwn, person }: Window,
  { title, errand, effects, isAllButSettled, needsAction, holds, signal }: Assignment,
): Promise<Driving> {
  const values = errand.fill.map(([, value]) => value);
  const hasAction = errand.press.length + values.length > 0;
  const driving = undriven([]);
  let latest = await tab.look();
  let actedAt = hasAction ? Number.POSITIVE_INFINITY : 0;
  const act = (): void => {
    if (needsAction && !driving.acted) driving.views = [];
    driving.acted = true;
    actedAt = Math.min(actedAt, Date.now());
  };
  const seen = (view: View): View => {
    if (view.text !== driving.views.at(-1)?.text) driving.views.push(view);
    latest = view;
    return view;
  };
  const watched: Tab = {
    ...tab,
    look: async () => seen(await tab.look()),
    settle: async () => seen(await tab.settle()),
    async enter(control, value) {
      const own = [...values, ...errand.marks].find((each) => mentions(value, each));
      if (own === undefined) driving.guessed.push(control.name || control.hint);
      effects.typing(control);
      const done = await tab.enter(control, value);
      if (done && own !== undefined) driving.entered.push(own);
      if (done && own !== undefined && errand.press.length === 0) act();
      return done;
    },
    async click(control) {
      const isAction = actionRank(errand, control, latest) > 0;
      const isGuess =
        control.role === "button" && !goal.leads.test(control.name) && !(driving.acted && latest.modal);
      effects.pressing(isAction ? "action" : isGuess ? "guess" : "way", control, latest);
      if (isAction) act();
      else if (isField(control) && ![...values, ...errand.marks].some((each) => mentions(control.name, each)))
        driving.guessed.push(control.name);
      return tab.click(control);
    },
    press(key, control) {
      if (key === "Enter" && driving.entered.length > 0) act();
      if (key === "Enter" && control) effects.pressing("action", control, latest);
      return tab.press(key, control);
    },
  };
  const isReached = (view: View): boolean =>
    holds
      ? holds(person ? seen(view) : view) &&
        (driving.acted || !(needsAction && hasAction) || person !== undefined)
      : driving.acted && !view.modal;
  const plain = goalFor(errand, title, isReached, effects);
  const isSettled = (): boolean => (driving.acted || !hasAction) && isAllButSettled(driving.views);
  const goal: Goal = {
    ...plain,
    isAllButSettled: isSettled,
    // A record's own page shows it and no other, whatever a search for it did.
    avoids: (control, view) =>
      (needsAction && isSettled() && values.some((value) => mentions(control.name, value))) ||
      plain.avoids?.(control, view) === true,
  };

  let { end, steps }: Effort = { end: "reached", steps: [] };
  if (hasAction || !(await eventually(UNPROMPTED_MS, async () => isReached(await watched.look()), signal))) {
    const marks = { ours: [...errand.marks, ...values.filter(({ length }) => length > 3)], theirs: [] };
    ({ end, steps } = await (
      person ?? explorer({ tab: watched, home, isOwn, marks: () => marks, limitMs: LIMIT_MS })
    ).reach(goal));
  }
  await watched.settle();
  return {
    ...driving,
    acted: driving.acted || person !== undefined,
    exhausted: end === "exhausted",
    interrupted: end === "cut_short" && steps.at(-1)?.kind === "action",
    byPerson: person !== undefined,
    tried: steps.filter(({ kind }) => kind === "action" || kind === "way").map(({ name }) => name),
    faults: tab.traffic().faults.filter((fault) => fault.at >= actedAt && !isRefusal(fault)),
  };
}

function isRefusal(fault: PageFault): boolean {
  return fault.code === "error_status" && fault.status < 500;
}
