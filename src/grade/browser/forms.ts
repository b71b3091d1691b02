import type { ControlChoice, Goal } from "./goal.ts";
import { type Control, isField, mentions, type View } from "./view.ts";

const CREDENTIAL = /pass(word|code)|secret|token|api[ _-]?key|access[ _-]?code|client[ _-]?id|integration/i;
const NOT_INPUT = /search|filter|\burl\b/i;
const CONSENT = /agree|accept|confirm|sure|understand|acknowledge|know/i;
const NO_CHOICE = /^\W*(select|choose|pick|please|none|loading|$)/i;

export function labelOf({ name, hint, column }: Control): string {
  return `${name} ${hint} ${column}`.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[_-]/g, " ");
}

export function asksForCredential(field: Control): boolean {
  return field.role === "textbox" && field.value === "" && CREDENTIAL.test(labelOf(field));
}

/** Whether it narrows a list that is already there, whatever it says can be searched for. */
export function isFilter(field: Control): boolean {
  const label = labelOf(field);
  return (
    /filter/i.test(label) ||
    ((field.type === "search" || /search|find/i.test(label)) && /,|\bor\b|\b(jobs|orders?)\b/i.test(label))
  );
}

/** A picker puts more into its field than was typed, and typing again would undo the choice. */
export function holds({ value }: Control, wanted: string): boolean {
  return value === wanted || (wanted.length > 3 && mentions(value, wanted));
}

export function fieldsOf(view: View, button: Control): Control[] {
  return view.controls.filter(
    ({ frame, senders }) => frame === button.frame && senders.includes(button.index),
  );
}

/** The field that a goal's answer goes into: an empty one before any other, and one of the button's own first. */
export function answerField(view: View, goal: Goal, button?: Control): ControlChoice | undefined {
  const own = button ? fieldsOf(view, button) : [];
  const [understood] = view.controls
    .filter(({ role, type }) => role === "textbox" && type !== "number")
    .flatMap((control) => {
      const value = goal.answer?.(labelOf(control));
      const isFree = control.value === "" || control.value === value;
      const rank = 4 * Number(own.includes(control)) + 2 * Number(!isFilter(control)) + Number(isFree);
      return value === undefined ? [] : [{ control, value, rank }];
    })
    .sort((a, b) => b.rank - a.rank);
  if (understood && (own.length === 0 || own.includes(understood.control))) return understood;
  const first = own.find((field) => isFreeText(field) && [goal.fallback, ""].includes(field.value));
  return understood ?? (first && goal.fallback ? { control: first, value: goal.fallback } : undefined);
}

/** What a form still lacks. Text that is not marked as required is left out unless `thorough`. */
export function gaps(view: View, button: Control, thorough: boolean): ControlChoice[] {
  const fields = thorough ? view.controls.filter(isField) : fieldsOf(view, button);
  return fields.flatMap((control): ControlChoice[] => {
    const { role, required } = control;
    const isOwn = control.senders.includes(button.index);
    if (role === "select") return isOwn || required ? firstOption(control) : [];
    if (!(required || (thorough && isOwn))) return [];
    if (role === "checkbox")
      return !control.on && (required || CONSENT.test(control.name)) ? [{ control }] : [];
    if (role === "radio") return opensEmptyGroup(control, fields) ? [{ control }] : [];
    const skipped = control.value !== "" || asksForCredential(control) || NOT_INPUT.test(labelOf(control));
    return skipped ? [] : [{ control, value: plausibleValue(labelOf(control), control.type) }];
  });
}

/** For a drop-down in which nothing is chosen yet. */
function firstOption(control: Control): ControlChoice[] {
  const value = control.options.find((label) => !NO_CHOICE.test(label));
  return value && NO_CHOICE.test(control.value) ? [{ control, value }] : [];
}

/** Whether a radio button is the first of a group in which none is chosen. */
function opensEmptyGroup(radio: Control, fields: readonly Control[]): boolean {
  const group = fields.filter((other) => other.role === "radio" && other.group === radio.group);
  return group[0] === radio && !group.some((other) => other.on);
}

export function plausibleValue(label: string, type = "text"): string {
  const tomorrow = new Date(Date.now() + 86_400_000).toISOString();
  if (type === "number" || /qty|quantity|how many/i.test(label)) return /year/i.test(label) ? "2020" : "1";
  if (type === "date") return tomorrow.slice(0, 10);
  if (type === "datetime-local") return tomorrow.slice(0, 16);
  if (type === "time") return "09:00";
  if (type === "email" || /e ?mail/i.test(label)) return "alex@example.com";
  if (type === "tel" || /phone|mobile/i.test(label)) return "0215550100";
  if (/name|customer|owner/i.test(label) && !/ref|job/i.test(label)) return "Alex Moana";
  // It may have to be unique.
  return `T${crypto.getRandomValues(new Uint8Array(3)).toHex().slice(1).toUpperCase()}`;
}

function isFreeText(field: Control): boolean {
  const label = labelOf(field);
  const isText = field.role === "textbox" && /^(text|textarea|search|)$/.test(field.type);
  return isText && !CREDENTIAL.test(label) && !NOT_INPUT.test(label);
}
