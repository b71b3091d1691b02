import { pricesIn } from "../../../grade/browser/amounts.ts";
import type { ControlChoice } from "../../../grade/browser/goal.ts";
import { type Control, mentions, nearestMarks, type View } from "../../../grade/browser/view.ts";
import { CONFIRMING_SUPPLIER, SUPPLIERS } from "../catalogue.ts";

const PICKS = /^\W*(select|choose|pick|use|add to (the )?(order|cart|basket)|add$)/i;
const COMMITS = /order|buy|purchase|confirm(?!s)\b.{0,12}$|invoice|remove/i;
const UNDOES = /selected|chosen|picked|recommend|cheapest|sample|example|vin/i;

/** Apps shorten names, and a supplier's first word is its own. */
export function shortName({ name }: { name: string }): string {
  return name.split(" ")[0] ?? name;
}

/** The ids of the suppliers that a text names. */
export function suppliersIn(text: string): string[] {
  return SUPPLIERS.filter((supplier) => mentions(text, shortName(supplier))).map(({ id }) => id);
}

export function namesSupplier(text: string): boolean {
  return suppliersIn(text).length > 0;
}

const CONFIRMER = shortName(CONFIRMING_SUPPLIER);
const NAMES = SUPPLIERS.map(shortName);

/** Which supplier a control is for, where it is for just one. */
export function supplierOf(view: View, control: Control): "confirmer" | "other" | undefined {
  const { found } = nearestMarks(view, control, NAMES);
  if (found.length === 0 || (found.length > 1 && found.includes(CONFIRMER))) return undefined;
  return found[0] === CONFIRMER ? "confirmer" : "other";
}

/** What it takes to have all parts, and no others, coming from the one supplier that can confirm. */
export function confirmerChoices(view: View, parts: readonly string[]): ControlChoice[] {
  const hasOwnBoxes = view.controls.some(
    (control) => control.role === "checkbox" && supplierOf(view, control) === "confirmer",
  );
  const isByOffer = (control: Control): boolean =>
    view.controls.filter(
      (other) => other.role === "checkbox" && partOf(other) === partOf(control) && supplierOf(view, other),
    ).length > 1;
  const partOf = (control: Control): string | undefined => {
    const { found } = nearestMarks(view, control, parts);
    return found.length === 1 ? found[0] : undefined;
  };
  const isListed = view.controls.some(({ options }) => options.some((label) => mentions(label, CONFIRMER)));

  const hasFields =
    isListed ||
    hasOwnBoxes ||
    view.controls.some((control) => control.role === "radio" && supplierOf(view, control));

  return view.controls.flatMap((control): ControlChoice[] => {
    const { role, on, name } = control;
    if (role === "select") {
      const value = control.options.find((label) => mentions(label, CONFIRMER));
      return value && !mentions(control.value, CONFIRMER) ? [{ control, value }] : [];
    }
    if (role === "textbox" || role === "link" || role === "disclosure" || control.disabled) return [];
    const supplier = supplierOf(view, control);
    if (role === "checkbox") {
      const isOffer = supplier !== undefined && hasOwnBoxes && (!isListed || isByOffer(control));
      const wanted = isOffer ? supplier === "confirmer" : on || partOf(control) !== undefined;
      return wanted === on ? [] : [{ control }];
    }
    // A card or a cell that is nothing but the supplier or its price is there to be chosen.
    const isOffer =
      !hasFields &&
      name.length < 200 &&
      !COMMITS.test(name) &&
      (mentions(name, CONFIRMER) || pricesIn(name).length > 0);
    const picks =
      role === "radio" || isOffer || (role === "button" && PICKS.test(name) && !UNDOES.test(name));
    return picks && supplier === "confirmer" && !on ? [{ control }] : [];
  });
}

/** Whether the page let its user say which supplier to order from. */
export function offersChoice(view: View): boolean {
  return view.controls.some(
    (control) =>
      control.options.some((label) => mentions(label, CONFIRMER)) ||
      /^(radio|checkbox)$/.test(control.role) ||
      supplierOf(view, control) === "confirmer",
  );
}
