import { listOf } from "../../../record/formats/scenario-fields.ts";
import type { EvidenceStep } from "../../../record/formats/scenario-step.ts";
import type { Tab } from "../../browser/tab.ts";
import type { View } from "../../browser/view.ts";
import { failUnseen, undetermined } from "../../verdict.ts";
import { afterChange, listControls, nextPageControl, scrollToEnd } from "../browse-lists.ts";
import { quotedList } from "../expectations.ts";
import { type Reading, readRows, type Visit, type WantedRows } from "../judge-rows.ts";
import { rowsOfOutput } from "../listing.ts";
import type { Assessment, Expectation, StepContext, StepKind } from "../step-kind.ts";
import { showsValue, textEntries } from "../values.ts";

const MOST_PAGES = 12;
const MOST_TABS = 3;

/** Rows that a list must have, each with its own values, and rows that it must not have. */
export const rows: StepKind<"rows" | "notRows" | "onlyRows" | "listedAs" | "unless"> = {
  keys: {
    rows: { isEvidence: true, reads: true },
    notRows: { needs: "rows" },
    onlyRows: { needs: "rows" },
    listedAs: { needs: "rows" },
    unless: { needs: "listedAs" },
  },
  expect: (context) => (context.step.rows === undefined ? undefined : expectRows(context)),
};

export function wantedRows(step: EvidenceStep): WantedRows {
  return {
    rows: listOf(step.rows).map((given) => {
      const row = typeof given === "object" ? given : { with: given };
      const [name = "", ...values] = listOf(row.with).map(String);
      return {
        name,
        values,
        cells: textEntries(row.cells),
        ifShown: textEntries(row.ifShown),
        without: listOf(row.without),
      };
    }),
    notRows: listOf(step.notRows).map(String),
    only: step.onlyRows === true,
    listedAs: listOf(step.listedAs),
    unless: listOf(step.unless),
  };
}

/** What all the views together show. Rows add up over them, as they do over the pages of a list. */
interface Tally {
  wrong?: string;
  missing: string[];
  /** The readings that the verdict rests on. */
  counted: Reading[];
  hasTheView: boolean;
}

function tally(wanted: WantedRows, readings: readonly Reading[]): Tally {
  const hasTheView = readings.some(({ isTheView, isPart }) => isTheView && !isPart);
  const counted = readings.filter(({ isTheView }) => isTheView || !hasTheView);
  const found = new Set(counted.flatMap(({ right }) => right.map(({ name }) => name)));
  return {
    wrong: readings.find(({ wrong }) => wrong)?.wrong,
    missing: wanted.rows.map(({ name }) => name).filter((name) => !found.has(name)),
    counted,
    hasTheView,
  };
}

function expectRows({ step, page, output }: StepContext): Expectation {
  const wanted = wantedRows(step);
  const tab = output || page?.person ? undefined : page?.tab;
  const known = new WeakMap<View, Reading>();
  const read = (visit: Visit): Reading =>
    known.getOrInsertComputed(visit.view, (view) =>
      readRows(
        wanted,
        output ? { view: { ...view, text: output.text, rows: rowsOfOutput(output.text) } } : visit,
      ),
    );
  const browsed: Reading[] = [];
  const usedTabs = new Set<string>();
  const pagedFrom = new Set<string>();
  let isBrowsed = false;
  const tallyOf = (views: readonly View[]): Tally =>
    tally(wanted, [...browsed, ...views.map((view) => read({ view }))]);
  const unusedTab = (view: View): ReturnType<typeof listControls>[number] | undefined =>
    tab && usedTabs.size < MOST_TABS
      ? listControls(view, wanted.listedAs).find(({ key }) => !usedTabs.has(key))
      : undefined;

  /** Reads a list from the page that is showing to its last. */
  async function readOn(tab: Tab, first: Visit, views: readonly View[]): Promise<void> {
    let { view } = first;
    for (let number = 1; number <= MOST_PAGES; number++) {
      const reading = read({ ...first, view });
      browsed.push(reading);
      const { wrong, missing } = tallyOf(views);
      if (wrong || (missing.length === 0 && !(wanted.only || wanted.listedAs.length > 0))) return;
      if (reading.listed.length === 0 && !first.isSure && number === 1) return;
      const place = reading.listed[0]?.row.span[1] ?? 0;
      const next = nextPageControl(view, place, number);
      // One of notRows may still be on a later page, but a control above the list may well be another list's.
      if (missing.length === 0 && (next?.around[0]?.[0] ?? -1) < place) return;
      await (next ? tab.click(next) : scrollToEnd(tab));
      const before = view.text;
      view = await afterChange(tab);
      if (view.text === before) return;
      browsed.push({ ...reading, isPart: false });
    }
  }

  return {
    source: "page",
    isPositive: true,
    isMet(view, views = [view]) {
      const { wrong, missing } = tallyOf(views);
      return !wrong && missing.length === 0 && !unusedTab(view);
    },
    isViolated(views = []) {
      const { wrong, missing, hasTheView } = tallyOf(views);
      const last = views.at(-1);
      // Without listedAs, the list that was read may be a picker's few suggestions, and the whole one elsewhere.
      const isFinal = isBrowsed && hasTheView && wanted.listedAs.length > 0 && !(last && unusedTab(last));
      return wrong !== undefined || (isFinal && missing.length > 0);
    },
    hasTurnedUp: (views) => tallyOf(views).counted.some(({ listed, lack }) => listed.length > 0 || lack),
    async lookFurther(views) {
      if (!tab) return false;
      const before = await tab.look();
      const list = unusedTab(before);
      if (list) {
        usedTabs.add(list.key);
        await (list.value === undefined ? tab.click(list.control) : tab.enter(list.control, list.value));
        const view = await afterChange(tab);
        const isOpened = view.text !== before.text;
        const shows = (name: string): boolean => showsValue(before.text, name);
        const wasOn = wanted.rows.some(({ name }) => shows(name)) && !wanted.notRows.some(shows);
        // A button may be a switch that was on already.
        const isSure = isOpened && list.isSure && !(wasOn && list.control.role === "button");
        await readOn(tab, { view, isOpened, isSure }, views);
        isBrowsed ||= isSure;
        return true;
      }
      const { listed, isTheView } = read({ view: before });
      const key = `${isTheView} ${listed.map(({ name }) => name)}`;
      if ((listed.length === 0 && !isTheView) || pagedFrom.has(key)) return false;
      pagedFrom.add(key);
      await readOn(tab, { view: await afterChange(tab) }, views);
      isBrowsed ||= isTheView;
      return true;
    },
    assess: ({ views }) => assess(wanted, tallyOf(views), isBrowsed),
  };
}

function assess(
  { rows, notRows, listedAs: [word] }: WantedRows,
  { wrong, missing, counted, hasTheView }: Tally,
  isBrowsed: boolean,
): Assessment {
  if (wrong) return { code: "wrong", verdict: failUnseen(wrong) };
  const as = word === undefined ? "" : ` as ${word}`;
  const some = (names: readonly string[]): string =>
    quotedList(names.slice(0, 3)) + (names.length > 3 ? ` and ${names.length - 3} more` : "");
  if (missing.length === 0) {
    const rest = notRows.length > 0 ? `, and not ${some(notRows)}` : "";
    return { code: "met", observed: `It listed ${some(rows.map(({ name }) => name))}${as}${rest}.` };
  }
  const observed = counted.findLast(({ lack }) => lack)?.lack ?? `It did not list ${some(missing)}${as}.`;
  if (hasTheView && isBrowsed) return { code: "wrong", verdict: failUnseen(observed) };
  const doubt = hasTheView
    ? undefined
    : counted.some(({ isPart }) => isPart)
      ? "The page says that there are more, and pdesk found no way to them."
      : word !== undefined &&
          counted.some(({ differsInLook, listed }) => differsInLook && listed.length === 0)
        ? "The rows differ in their style, which pdesk cannot read."
        : undefined;
  return doubt
    ? { code: "wrong", verdict: undetermined(`${observed} ${doubt}`) }
    : { code: "missing", observed };
}
