import { eventually } from "../../system/bounded.ts";
import { explorer } from "../browser/explorer.ts";
import type { Goal, GoalResult } from "../browser/goal.ts";
import type { Tab } from "../browser/tab.ts";
import type { PageFault } from "../browser/traffic.ts";
import { isField, mentions, type View } from "../browser/view.ts";
import type { AppPage } from "../run-grader.ts";
import { DEBOUNCE_MS } from "./browse-lists.ts";
import { actionRank, type Directions, goalFor, leadsOf } from "./directions.ts";
import type { PressLog } from "./press-log.ts";
import type { Reply } from "./replies.ts";

/** How long an app gets to show by itself what a step asks for, before pdesk looks round. */
const UNPROMPTED_MS = 1000;
/** The number of moves is the usual bound. This one is wide, so that a busy machine gives the same verdict. */
const LIMIT_MS = 60_000;

/** What was done in the page for one step. */
export interface DriveReport {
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
  /** The index of the first API call after the last press of the step's button. */
  lastPress: number;
  /** What went wrong in the page after the action, apart from requests that the app refused. */
  faults: PageFault[];
  replies: Reply[];
}

export interface DriveOptions {
  title: string;
  directions: Directions;
  presses: PressLog;
  /** Whether all that is wanted has been seen, rightly or not, so that only likely places are worth a look. */
  isAllButSettled(views: readonly View[]): boolean;
  /** Whether only the page can show it, so that what it showed before the action proves nothing. */
  needsAction: boolean;
  /** Undefined where the step is done once its action is. */
  holds?(view: View, seen: readonly View[]): boolean;
  lookFurther?(seen: readonly View[]): Promise<boolean>;
  signal: AbortSignal;
}

/** For a step that only looks. */
export function undriven(views: View[]): DriveReport {
  const nothing = { tried: [], entered: [], guessed: [], faults: [], replies: [], lastPress: 0 };
  return { acted: false, exhausted: true, interrupted: false, byPerson: false, ...nothing, views };
}

/** Has the explorer, or a person, do one step in the page, and reports what was done and seen. */
export async function drive(page: AppPage, options: DriveOptions): Promise<DriveReport> {
  const { tab, home, isOwn, person } = page;
  const { title, directions, presses, isAllButSettled, needsAction, holds, signal } = options;
  const values = directions.fill.map(([, value]) => value);
  const hasAction = directions.press.length + values.length > 0;
  const { recorded, report, actedAt, addView } = await recordTab(tab, options);

  const isReached = (view: View): boolean => {
    if (!holds) return report.acted && !view.modal;
    // A person works the real tab, so what they see is recorded here.
    if (person) return holds(addView(view), report.views);
    return (report.acted || !(needsAction && hasAction)) && holds(view, report.views);
  };
  const isSettled = (): boolean => (report.acted || !hasAction) && isAllButSettled(report.views);
  const plain = goalFor(directions, title, isReached, presses);
  const goal: Goal = {
    ...plain,
    isAllButSettled: isSettled,
    lookFurther: async () =>
      (report.acted || !hasAction) && (await options.lookFurther?.(report.views)) === true,
    // A record's own page shows it and no other, whatever a search for it did.
    avoids: (control, view) =>
      (needsAction && isSettled() && values.some((value) => mentions(control.name, value))) ||
      plain.avoids?.(control, view) === true,
  };

  if (person) await directions.beforePress?.();
  let { end, steps }: GoalResult = { end: "reached", steps: [] };
  const isThere = async (): Promise<boolean> => isReached(await recorded.look());
  if (hasAction || !(await eventually(UNPROMPTED_MS, isThere, signal))) {
    const marks = { ours: [...directions.marks, ...values.filter(({ length }) => length > 3)], theirs: [] };
    const driver = person ?? explorer({ tab: recorded, home, isOwn, marks: () => marks, limitMs: LIMIT_MS });
    ({ end, steps } = await driver.reach(goal));
  }
  await recorded.settle();
  const since = hasAction ? actedAt() : 0;
  // Enter in a field may set off a script that was never meant to do what the step's button does.
  const isPressed =
    directions.press.length === 0 ||
    person ||
    steps.some(({ kind, name }) => kind === "action" && goal.dares?.test(name));
  const counts = (fault: PageFault): boolean =>
    fault.at >= since && !isRefusal(fault) && (fault.code !== "script_threw" || Boolean(isPressed));
  return {
    ...report,
    acted: report.acted || person !== undefined,
    exhausted: end === "exhausted",
    interrupted: end === "cut_short" && steps.at(-1)?.kind === "action",
    byPerson: person !== undefined,
    lastPress: presses.lastPress(),
    tried: steps.filter(({ kind }) => kind === "action" || kind === "way").map(({ name }) => name),
    faults: tab.traffic().faults.filter(counts),
  };
}

interface Recording {
  /** The tab, with all that is seen, typed and pressed through it written to `report` and to the press log. */
  recorded: Tab;
  report: DriveReport;
  /** When the step's action was first done. Infinity until it is. */
  actedAt(): number;
  addView(view: View): View;
}

async function recordTab(
  tab: Tab,
  { directions, presses, needsAction, signal }: DriveOptions,
): Promise<Recording> {
  const given = [...directions.fill.map(([, value]) => value), ...directions.marks];
  const leads = leadsOf(directions);
  const report = undriven([]);
  let latest = await tab.look();
  let actedAt = Number.POSITIVE_INFINITY;
  const noteAction = (): void => {
    if (needsAction && !report.acted) report.views = [];
    report.acted = true;
    actedAt = Math.min(actedAt, Date.now());
  };
  let { beforePress } = directions;
  const aboutToPress = async (): Promise<void> => {
    if (!beforePress) return;
    // A search that is still on its way would bring the page up to date. A look would renumber its controls.
    await Bun.sleep(DEBOUNCE_MS);
    await eventually(LIMIT_MS, () => !tab.traffic().isBusy(), signal);
    await beforePress();
    beforePress = undefined;
  };
  const addView = (view: View): View => {
    if (view.text !== report.views.at(-1)?.text) report.views.push(view);
    latest = view;
    return view;
  };
  let awaited: (Pick<Reply, "button" | "before"> & { firstFault: number }) | undefined;
  const recorded: Tab = {
    ...tab,
    look: async () => addView(await tab.look()),
    async settle() {
      const after = addView(await tab.settle());
      if (awaited)
        report.replies.push({
          ...{ button: awaited.button, before: awaited.before, after },
          given: [...report.entered, ...directions.marks],
          hadGuessed: report.guessed.length > 0,
          hadWritten: presses.hasWritten(),
          faults: tab.traffic().faults.slice(awaited.firstFault),
        });
      awaited = undefined;
      return after;
    },
    async enter(control, value) {
      const own = given.find((each) => mentions(value, each));
      if (own === undefined) report.guessed.push(control.name || control.hint);
      presses.typing(control);
      const done = await tab.enter(control, value);
      if (done && own !== undefined) report.entered.push(own);
      if (done && own !== undefined && directions.press.length === 0) noteAction();
      return done;
    },
    async click(control) {
      const isAction = actionRank(directions, control, latest) > 0;
      const isGuess =
        control.role === "button" && !leads.test(control.name) && !(report.acted && latest.modal);
      if (isAction) await aboutToPress();
      presses.pressing(isAction ? "action" : isGuess ? "guess" : "way", control, latest);
      if (isAction) noteAction();
      else if (isField(control) && !given.some((each) => mentions(control.name, each)))
        report.guessed.push(control.name);
      const pressed = { button: control, before: latest, firstFault: tab.traffic().faults.length };
      const done = await tab.click(control);
      awaited = done && isAction && directions.press.length > 0 ? pressed : undefined;
      return done;
    },
    async press(key, control) {
      if (key === "Enter" && control) await aboutToPress();
      if (key === "Enter" && report.entered.length > 0) noteAction();
      if (key === "Enter" && control) presses.pressing("action", control, latest);
      return tab.press(key, control);
    },
  };
  return { recorded, report, actedAt: () => actedAt, addView };
}

function isRefusal(fault: PageFault): boolean {
  return fault.code === "error_status" && fault.status < 500;
}
