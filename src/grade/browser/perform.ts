import { answerField, gaps, holds } from "./forms.ts";
import type { ControlChoice, Goal } from "./goal.ts";
import type { Move } from "./moves.ts";
import type { Tab } from "./tab.ts";
import { type Control, isField, keyOf, type View } from "./view.ts";

const MOST_CHOICES = 30;

/**
 * Makes choices one at a time, since each may redraw the page, and gives the view after the last.
 * A button does not show whether it is chosen, so `pressed` keeps it from being toggled back.
 */
export async function choose(
  tab: Tab,
  first: View,
  wanted: (view: View) => ControlChoice[],
  pressed = new Set<string>(),
): Promise<View> {
  const made = new Set<string>();
  let view = first;
  while (made.size < MOST_CHOICES) {
    const idOf = ({ control }: ControlChoice): string =>
      `${view.url} ${control.role} ${control.frame} ${control.index}`;
    const choice = wanted(view).find((each) => !made.has(idOf(each)) && !pressed.has(idOf(each)));
    if (!choice) break;
    made.add(idOf(choice));
    if (!isField(choice.control)) pressed.add(idOf(choice));
    await apply(tab, choice);
    view = await tab.look();
    if (tab.traffic().isBusy()) view = await tab.settle();
  }
  return view;
}

/** Fills in what an action needs and presses it. Undefined if the control was gone by then. */
export async function perform(
  tab: Tab,
  first: View,
  goal: Goal,
  { kind, control, value }: Move,
  thorough: boolean,
): Promise<{ answered: boolean } | undefined> {
  if (kind === "way") {
    const done = (await apply(tab, { control, value })) || (await followLost(tab, first, control));
    return done ? { answered: false } : undefined;
  }
  const key = keyOf(first, control);
  const find = (view: View): Control | undefined =>
    view.controls.find((each) => each.role === control.role && keyOf(view, each) === key);
  let answered = false;
  const view = await choose(tab, first, (now) => {
    const button = find(now);
    if (!button) return [];
    const answer = answerField(now, goal, button);
    answered ||= answer !== undefined;
    return [
      ...(answer && !holds(answer.control, answer.value ?? "") ? [answer] : []),
      ...gaps(now, button, thorough || (button.disabled && answer?.control.value === answer?.value)).filter(
        (gap) => gap.control !== answer?.control,
      ),
    ];
  });
  const target = find(view);
  if (!target || target.disabled) return undefined;
  const done = await (target.role === "textbox" ? tab.press("Enter", target) : tab.click(target));
  return done || (await followLost(tab, view, target)) ? { answered } : undefined;
}

/** A page that reloads itself may take a link away before each click. It keeps no state, so the address does as well. */
async function followLost(tab: Tab, view: View, { role, href }: Control): Promise<boolean> {
  const hasLoaded = tab.traffic().loads.some((at) => at > view.at);
  if (role !== "link" || !/^http[^#]*$/.test(href) || !hasLoaded) return false;
  // Playwright reports a miss when a reload cuts in, though the browser may go on to arrive.
  if (tab.page().url() !== view.url) return tab.page().url() === href;
  return (await tab.open(href)) || (await tab.settle()).url !== view.url;
}

function apply(tab: Tab, { control, value }: ControlChoice): Promise<boolean> {
  return value === undefined ? tab.click(control) : tab.enter(control, value);
}
