import { fieldsOf, isFilter, labelOf } from "../../../grade/browser/forms.ts";
import type { Control, View } from "../../../grade/browser/view.ts";

export const VIN_FIELD = /\bvin\b|chassis|vehicle id|17[ -]?(char|digit|letter)|\b[A-HJ-NPR-Z\d]{17}\b/i;
export const PART_FIELD =
  /descri|part name|name of|what|which|^(?!.*(number|\bno\b|\bnum\b|#|sku|code)).*(\bpart\b|item|missed)/i;
export const NOT_PART_FIELD = /\bvin\b|qty|quantity|how many|search|filter|price|damage|customer/i;

export const STARTS_JOB =
  /\b(start|create|open|new|add|begin)\b.*\b(job|repair|estimate|vehicle)\b|^\W*(start|create)\W*$/i;
const LOOKS_UP = /look ?up|decode|identify|find|search|check|prepare|\bgo\b|submit|continue|next|save/i;
/** A control that names one of these is about a job that is open, whatever its verb and the fields near it. */
const LATER_WORK =
  /invoice|\bbill|reconcil|\b(offers?|prices?|pricing|quotes?|suppliers?|cart|basket|status)\b|check ?out|(?<!(repair|work) )\border/i;
export const BILLS = /invoice|\bbill\b|reconcil/i;
export const CONNECTS = /^\W*(connect|install|set ?up|get access|authori[sz]e)/i;
export const ADDS_PART =
  /^\W*add\W*$|\badd\b.*\b(part|item|line|missed|it)\b|\badd to (the |this )?(job|list|estimate)|new part|missed (a )?part|^\+$/i;
export const TO_CART = /to (the |my |your )?(order|cart|basket)/i;
export const SAVES = /\b(save|update|apply)\b/i;
export const FETCHES_OFFERS =
  /\b(get|fetch|load|find|show|see|view|request|refresh|compare|check)\b.*\b(offer|price|pricing|quot|supplier|basket)/i;
export const ORDERS =
  /^\W*(\d\W+)?(order|buy|purchase|check ?out|procure)\b(?! (status|history|details?|#|\w*\d\w{5}))|\b(place|submit|send|create|confirm|review|and|to)\b.*\border\b|& order/i;
export const CONFIRMS =
  /\b(confirm(ation)?|confirms|accept|approve|acknowledge|lock)\b|\b(get|mark|have)\b.*\bconfirmed/i;
export const SETTLES =
  /reconcile\b|settle\b|\b(get|fetch|load|show|see|view|open|request|check|match|generate)\b.*\b(invoice|bill)/i;

/** The name of a clickable row is all of its text, which says nothing of what a click does. */
export function says({ role, name }: Control, words: RegExp): boolean {
  return (role !== "clickable" || name.length < 50) && words.test(name);
}

/** How surely a control does what the words say. A link or a tab may only lead there. */
export function does(control: Control, words: RegExp): number {
  if (!says(control, words)) return 0;
  return control.role === "button" ? 4 : control.role === "tab" ? 1.5 : 2;
}

function vinFields(view: View, button: Control): Control[] {
  return fieldsOf(view, button).filter((field) => field.role === "textbox" && VIN_FIELD.test(labelOf(field)));
}

/** A list's filter may take a VIN too, and then every button in the list stands near it. */
export function sendsVin(view: View, button: Control): boolean {
  return vinFields(view, button).some((field) => !isFilter(field));
}

/** Whether a list may go on behind a control: a pager, a filter, or something that is folded. */
export function hidesMore({ controls }: View): boolean {
  return controls.some(
    ({ role, name, on, disabled, options }) =>
      (role === "disclosure" && !on && /\d|kauri|fernway|harbourlight|part|offer|line/i.test(name)) ||
      (role !== "textbox" &&
        !disabled &&
        /^\W*(next( page)?|(show|load|see) (more|all)\b.*|page \d+|\d|[›»>])\W*$/i.test(name) &&
        options.length === 0),
  );
}

export function commits(control: Control): boolean {
  return control.role !== "tab" && (says(control, ORDERS) || says(control, CONFIRMS));
}

export function leavesJob(control: Control, view: View): boolean {
  if (says(control, ADDS_PART)) return false;
  const isVinForm =
    sendsVin(view, control) && vinFields(view, control).some(({ senders }) => senders.length === 1);
  if (says(control, LATER_WORK) && !isVinForm && !says(control, /\b(new|another)\b.*\b(job|repair|vehicle)/i))
    return false;
  if (says(control, STARTS_JOB)) return sendsVin(view, control) || !/^\W*open\b(?!.*new)/i.test(control.name);
  return says(control, LOOKS_UP) && sendsVin(view, control) && fieldsOf(view, control).length < 6;
}

/** Whether it belongs to a stage that is over once the job has its parts. */
export function strays(control: Control, view: View): boolean {
  return leavesJob(control, view) || (says(control, ADDS_PART) && !says(control, TO_CART));
}
