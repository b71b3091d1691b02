import { fieldsOf, holds, labelOf } from "../browser/forms.ts";
import type { ControlChoice, Goal } from "../browser/goal.ts";
import { encloses } from "../browser/rows.ts";
import { type Control, isField, mentions, type View } from "../browser/view.ts";
import { isNextPage } from "./browse-lists.ts";
import { statementsOf } from "./listing.ts";
import { formOf, type PressLog } from "./press-log.ts";

/** A longer name is a row's own text, and says nothing of what a click does. */
export const LONGEST_NAME = 60;
const PICKS = /^\W*(select|choose|pick|use)\b/i;
const SENDS = /^\W*(ok(ay)?|yes|go|confirm|save|submit|send)\b/i;
const NOTHING = /(?!)/;

/** What a step asks of whoever drives the app. None of it decides an outcome. */
export interface Directions {
  fill: [label: string, value: string][];
  press: readonly string[];
  /** Words of buttons that are worth a try, where the step names none. */
  hints: readonly string[];
  /** Texts that tell the record to act on from the others. */
  marks: readonly string[];
  via: readonly string[];
  /** Words of the buttons that the scenario's other steps press. Each would change what this one is judged on. */
  elsewhere: readonly string[];
  /** Called once, just before the step's button is first pressed. */
  beforePress?(): Promise<void>;
}

/** Turns the words of a step into a goal for the explorer, or for a person. */
export function goalFor(
  directions: Directions,
  title: string,
  isReached: Goal["isReached"],
  { isSpent, isUnsent }: PressLog,
): Goal {
  const { fill, press, marks } = directions;
  const [leads, elsewhere] = [leadsOf(directions), anyOf(directions.elsewhere)];
  const values = fill.map(([, value]) => value);
  const told = [
    fill.length > 0 &&
      `enter ${fill.map(([label, value]) => `"${value}" as ${label.replaceAll("|", " or ")}`).join(", ")}`,
    press.length > 0 && `press ${press[0]} or the like`,
    marks.length > 0 && `for "${marks.join('", "')}"`,
  ].filter(Boolean);
  return {
    instruction: `${title}${told.length > 0 ? `: ${told.join("; ")}` : ""}.`,
    isReached,
    action: (control, view) => actionRank(directions, control, view),
    answer: (label) => (isSpent(label) ? undefined : valuesFor(directions, label, "")[0]),
    choices: (view) =>
      view.controls
        .filter((control) => !isSpent(labelOf(control)))
        .flatMap((control) => choiceAt(directions, [...values, ...marks], control, view) ?? []),
    leads,
    dares: anyOf(press),
    wasSent: (field) => field.value !== "" && !isUnsent(labelOf(field)),
    avoids(control, view) {
      if (control.role === "button" && elsewhere.test(control.name) && !leads.test(control.name)) return true;
      if (actionRank(directions, control, view) === 0) return isOtherRowsWay(directions, control, view);
      return isSpent(formOf(control, view)) || isForOtherRecord(directions, control, view);
    },
    // The list that has the step's button in every row is the right one, and the record is on a later page of it.
    favours: (control, view) =>
      isNextPage(control) &&
      marks.length > 0 &&
      !marks.some((mark) => mentions(statementsOf(view, marks), mark)) &&
      view.controls.some((other) => anyOf(press).test(other.name) && twinsOf(other, view).length > 1),
    mayReload: true,
  };
}

/** Matches the names of the controls that the step itself mentions. */
export function leadsOf({ via, press, hints }: Directions): RegExp {
  return anyOf([...via, ...press, ...hints]);
}

/** Above 0 for a control that would do what the step is about. */
export function actionRank(directions: Directions, control: Control, view: View): number {
  const { press, fill } = directions;
  if (isField(control) || (shownName(control, view) || control.name).length > LONGEST_NAME) return 0;
  const filled = fieldsOf(view, control).filter((field) =>
    fill.some(([, wanted]) => holds(field, wanted)),
  ).length;
  const place = [...press, ...directions.hints].findIndex((word) => anyOf([word]).test(control.name));
  // A link or a tab that says the word leads to where it is done, unless it stands in the record's own row.
  const isWay =
    control.role !== "button" && !(directions.marks.length > 0 && isInOwnRow(directions, control, view));
  if (place !== -1 && !isWay) return 2 + filled + 1 / (place + 2);
  if (control.role !== "button") return 0;
  const isAskedAbout =
    press.length > 0 &&
    !view.controls.some(isField) &&
    fill.some(([, value]) => value.length > 3 && mentions(view.text, value));
  return Number(SENDS.test(control.name) ? filled > 0 || isAskedAbout : filled > 0 && press.length === 0);
}

/** "take back" is also "Take-back", and "Take this book back". */
function anyOf(words: readonly string[]): RegExp {
  const gap = String.raw`(?:[ -]?|(?: \p{L}+){1,2} )`;
  const each = words.map((word) => word.trim().split(/[ -]/).map(RegExp.escape).join(gap));
  return words.length > 0 ? new RegExp(String.raw`(?<![\p{L}\d])(${each.join("|")})`, "iu") : NOTHING;
}

/** Best first: a word of the field's own name counts for more than one nearby, and a long word for more than a short one. */
function valuesFor({ fill }: Directions, name: string, rest: string): string[] {
  const scored = fill.map(([label, value]) => {
    const scores = label.split("|").map((word) => {
      const test = anyOf([word]);
      return test.test(name) ? 100 + word.length : test.test(rest) ? word.length : 0;
    });
    return { value, score: Math.max(...scores) };
  });
  return scored
    .filter(({ score }) => score > 0)
    .toSorted((a, b) => b.score - a.score)
    .map(({ value }) => value);
}

function choiceAt(
  directions: Directions,
  names: readonly string[],
  control: Control,
  view: View,
): ControlChoice | undefined {
  const wanted = valuesFor(directions, control.name, labelOf(control));
  if (control.role === "textbox") {
    const value = wanted.find((each) => control.type !== "number" || !Number.isNaN(Number(each)));
    return value === undefined || holds(control, value) ? undefined : { control, value };
  }
  const distinct = names.filter((name) => name.length > 3);
  if (control.role === "select") {
    const exact = wanted.map((each) =>
      control.options.find((option) => option.trim().toLowerCase() === each.toLowerCase()),
    );
    const loose = [...wanted.filter((each) => distinct.includes(each)), ...distinct].map((each) =>
      control.options.find((option) => mentions(option, each)),
    );
    // A list beside a search box may choose which field is searched.
    const scope =
      /\b(any|all|every)/i.test(control.value) || directions.press.length > 0
        ? undefined
        : control.options.find((option) =>
            directions.fill.some(([label]) => label.split("|").includes(option.trim().toLowerCase())),
          );
    const value = [...exact, ...loose, scope].find(Boolean);
    return value === undefined || value === control.value ? undefined : { control, value };
  }
  // A picker marks the suggestion that Enter would take as selected, before it is chosen.
  const isChosen = control.on && control.role !== "tab";
  if (isChosen || control.disabled || control.role === "link" || actionRank(directions, control, view) > 0)
    return undefined;
  if (control.role === "checkbox" && wanted[0] === "true") return { control };
  // A suggestion, or one of a list to choose from.
  const picksRow = PICKS.test(control.name) || control.name === "";
  const text = picksRow ? rowOf(control, view) : control.name;
  // A button with words before the name, as in "Take back Emma", does something to the record.
  const isNameFirst = (name: string): boolean =>
    !/\p{L}/u.test(text.toLowerCase().split(name.toLowerCase())[0] ?? "");
  const isIt = (name: string): boolean =>
    mentions(text, name) && (picksRow || control.role !== "button" || isNameFirst(name));
  return directions.press.length > 0 && distinct.some(isIt) ? { control } : undefined;
}

function shownName({ around }: Control, view: View): string {
  return view.text.slice(...(around[0] ?? [0, 0])).replace(/^[\s|]+/, "");
}

/** The same control in other rows. Its name may say which record it is for, as the label "Lend Emma" does. */
function twinsOf(control: Control, view: View): Control[] {
  const verbOf = ({ name }: Control): string | undefined => /\p{L}+/u.exec(name)?.[0];
  const alike = view.controls.filter(
    (other) => other !== control && other.role === control.role && verbOf(other) === verbOf(control),
  );
  const listOf = ({ around: [own] }: Control): number | undefined =>
    view.rows.find(
      ({ span }) =>
        own &&
        encloses(span, own) &&
        !alike.some(({ around: [at] }) => at && at !== own && encloses(span, at)),
    )?.list;
  const [shown, list] = [shownName(control, view), alike.length > 0 ? listOf(control) : undefined];
  const isInList = ({ around: [own] }: Control): boolean =>
    view.rows.some((row) => row.list === list && own && encloses(row.span, own));
  return alike.filter(
    (other) =>
      other.name === control.name || (shown !== "" && shownName(other, view) === shown) || isInList(other),
  );
}

/** A link such as "Lend" in another record's row leads only to doing it to that one. */
function isOtherRowsWay(directions: Directions, control: Control, view: View): boolean {
  const { marks, press } = directions;
  if (marks.length === 0 || isField(control) || !anyOf(press).test(control.name)) return false;
  const isElsewhere = twinsOf(control, view).filter(({ href }) => href !== control.href).length > 1;
  return (
    isElsewhere &&
    view.rows.some(({ span }) => control.around[0] && encloses(span, control.around[0])) &&
    !isInOwnRow(directions, control, view)
  );
}

/** The largest part of the page around a control that holds no other like it. */
function rowOf(control: Control, view: View): string {
  const others = twinsOf(control, view).flatMap(({ around }) => around.slice(0, 1));
  const row = control.around.findLast((span) => !others.some((other) => encloses(span, other)));
  return row ? view.text.slice(...row) : "";
}

function isInOwnRow({ marks }: Directions, control: Control, view: View): boolean {
  const row = rowOf(control, view);
  return row.length < view.text.length && marks.some((mark) => mentions(row, mark));
}

/** Whether pressing it would do the thing to some other record. */
function isForOtherRecord(directions: Directions, control: Control, view: View): boolean {
  if (directions.marks.length === 0 || actionRank(directions, control, view) < 2) return false;
  // A search box above a list stands with every row's button, and says nothing of which row this is.
  const twins = twinsOf(control, view);
  const fields = fieldsOf(view, control).filter(
    ({ senders }) => !twins.some(({ index }) => senders.includes(index)),
  );
  const texts = [rowOf(control, view), ...fields.map(({ value }) => value), view.modal ? view.text : ""];
  const isFilledIn = fields.some(
    (field) =>
      field.role === "textbox" && valuesFor(directions, field.name, labelOf(field)).includes(field.value),
  );
  return !isFilledIn && !texts.some((text) => directions.marks.some((mark) => mentions(text, mark)));
}
