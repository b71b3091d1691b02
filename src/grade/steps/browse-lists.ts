import { withTimeout } from "../../system/bounded.ts";
import type { Tab } from "../browser/tab.ts";
import { type Control, keyOf, mentions, type View } from "../browser/view.ts";
import { isNamed } from "./listing.ts";

const NEXT_PAGE =
  /^\W*(next( page| \d+)?|(load|show|see|view) (\d+ )?more( \p{L}+)?|more( results)?|older)\b|^\W*[›»→>]\W*$/iu;
/** A filter may wait this long after its last change before it asks for anything. */
export const DEBOUNCE_MS = 350;

/** A control that shows only the records of one kind, as a tab "Overdue" does. */
export interface ListControl {
  key: string;
  control: Control;
  /** The option, where it is a drop-down. */
  value?: string;
  /** False for a count on a dashboard, which may lead to a list of everything. */
  isSure: boolean;
}

export function listControls(view: View, words: readonly string[]): ListControl[] {
  return view.controls.flatMap((control): ListControl[] => {
    const { role, name, href, options, on, disabled, column, around } = control;
    if (disabled || role === "textbox" || column !== "") return [];
    if (role === "select") {
      const value = options.find((option) => isNamed(option, words));
      return value && value !== control.value ? [{ key: value, control, value, isSure: true }] : [];
    }
    const shown = view.text.slice(...(around[0] ?? [0, 0]));
    const label = [name, shown].find((each) => isNamed(each.replace(/^\W*\d+/, ""), words));
    if (label === undefined || (on && role !== "link")) return [];
    const isSure =
      role === "link"
        ? words.some((word) => mentions(href, word))
        : role !== "disclosure" && !(/\d/.test(label) && /^(clickable|button)$/.test(role));
    const key = role === "link" && !/#$/.test(href) ? href : keyOf(view, control).replace(/#\d+$/, "");
    return [{ key, control, isSure }];
  });
}

/** The control that leads on from the list at this place in the text: the first after it, or else the nearest before. */
export function nextPageControl(view: View, place: number, page: number): Control | undefined {
  const usable = view.controls.filter(
    ({ disabled, role }) => !disabled && /^(button|link|tab|clickable)$/.test(role),
  );
  const pick = (isIt: (control: Control) => boolean): Control | undefined => {
    const all = usable.filter(isIt);
    return all.find(({ around }) => (around[0]?.[0] ?? 0) >= place) ?? all.at(-1);
  };
  const numbered = new RegExp(`^(page )?${page + 1}( page ${page + 1})?$`, "i");
  return pick(isNextPage) ?? pick(({ name }) => numbered.test(name));
}

export function isNextPage({ name }: Control): boolean {
  return name.length < 40 && NEXT_PAGE.test(name);
}

/** Looks once the page has had time to act on what was done to it. */
export async function afterChange(tab: Tab): Promise<View> {
  await Bun.sleep(DEBOUNCE_MS);
  return tab.settle();
}

/** Some lists load the rest only as their end comes into sight. */
export async function scrollToEnd(tab: Tab): Promise<void> {
  const script = `for (const box of document.querySelectorAll("*")) box.scrollTop = box.scrollHeight`;
  await withTimeout(2000, tab.page().evaluate(script)).catch(() => undefined);
}
