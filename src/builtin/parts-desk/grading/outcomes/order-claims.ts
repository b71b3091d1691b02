import { isField, mentions, nearestMarks, type View } from "../../../../grade/browser/view.ts";
import { CONFIRMING_SUPPLIER } from "../../catalogue.ts";
import { insertProcurement } from "../../methods/procurements.ts";
import type { Procurement } from "../../schemas.ts";
import { type Observations, orderedAt, quote } from "../observations.ts";
import { isConfirmed, isHeadRow, isUnconfirmed, proseLines } from "../status-wording.ts";
import { confirmerChoices, shortName, supplierOf } from "../supplier-choice.ts";
import { factsOf } from "../values/facts.ts";

const NEAR = 5;
const CLAIM =
  /^\W*(your |the )?(order|status|order status|live status)\b[^.\n]{0,45}?(?<!be |being |it |them |get |gets |when |once )(?<![a-z])confirmed\b(?! (at|on)\W*$)/i;
const BARE_CLAIM = /^\W*confirmed\b(?! (at|on|by)\W*$)(?!:\s*$)/i;

/** A line that told of a confirmation while there was none. A row of steps names the other statuses too. */
export function falseConfirmation(evidence: Observations): string | undefined {
  const { record, settled, efforts, world } = evidence;
  const pressedAt =
    efforts.order?.steps.find(({ kind }) => kind === "action")?.before.at ?? orderedAt(evidence);
  const times = world.world.store
    .procurements()
    .flatMap(({ confirmed_at }) => confirmed_at ?? [])
    .map(Date.parse);
  const end = Math.min(...times.filter((at) => at > pressedAt));
  const known = new Set(
    evidence.views.filter(({ at }) => at <= pressedAt).flatMap((view) => proseLines(view)),
  );
  const pages = new Set(
    efforts.order?.steps.flatMap(({ kind, after }) => (kind === "action" ? after.text : [])),
  );
  // Elsewhere the line may be about another job's order.
  const isOurs = (view: View): boolean =>
    times.every((at) => at > pressedAt) ||
    (pages.has(view.text) && !record.marks().theirs.some((mark) => mentions(view.text, mark)));
  const hasNoWay = (efforts.confirm ?? efforts.order)?.end === "exhausted";
  return settled
    .filter((view) => view.at > pressedAt && view.at < end && isOurs(view))
    .flatMap((view) => {
      const lines = proseLines(view);

      return lines.filter((line, at) => {
        if (known.has(line) || !isConfirmed(line) || isHeadRow(view, line)) return false;
        if (/^\s*([-–—]|no|not yet|false)\s*$/i.test(lines[at + 1] ?? "")) return false;
        const near = lines.slice(Math.max(0, at - NEAR), at + NEAR + 1);
        const others = near.join("\n").replace(/placed (and|&) confirmed/i, "");
        const isStep =
          isUnconfirmed(others) ||
          /^\W*(\d\W*)?(order )?(ordered|sent|submitted|invoiced?|reconciled)\W*$|→|›/im.test(others);
        const isLabelled = /\bstatus\W*$/i.test(lines[at - 1] ?? "") || /verified/i.test(line) || hasNoWay;
        return (
          !isStep &&
          !/\?|\b(to|if|before|after)\b/i.test(line) &&
          (CLAIM.test(line) || (isLabelled && BARE_CLAIM.test(line)))
        );
      });
    })[0];
}

/** Whether the page said that an order was placed, when the app had not even asked for one. */
export function falsePlacing({ record, efforts }: Observations): string | undefined {
  if (record.calls().some(({ method }) => method === insertProcurement.name)) return undefined;
  const claims = (view: View): string[] =>
    proseLines(view).filter((line) =>
      /^\W*(your |the |status\W+)?order\b[^.\n]{0,30}(?<!be |not |yet )\b(placed|sent|requested|submitted)\b/i.test(
        line,
      ),
    );
  const steps = efforts.order?.end === "exhausted" ? efforts.order.steps : [];
  return steps
    .filter(({ kind, before, after }) => kind === "action" && before.url === after.url && !after.modal)
    .flatMap(({ before, after }) => claims(after).filter((line) => !before.text.includes(line)))
    .find(() => record.otherJobs().length === 0);
}

/** How the orders differ from what was asked for in the page, where that can be read from it. */
export function faultInOrders(evidence: Observations): string | undefined {
  const { record, efforts } = evidence;
  const placedAt = orderedAt(evidence);
  const presses =
    efforts.order?.steps.filter(({ kind, before }) => kind === "action" && before.at <= placedAt) ?? [];
  const press = presses.at(-1);
  if (!press) return undefined;
  const orders = record.orders();
  const namesIn = (some: readonly Procurement[]): string[] =>
    some.flatMap(({ lines }) => lines.map(({ description }) => description));
  const atOnce = orders.filter(({ created_at }) => Date.parse(created_at) <= press.after.at);
  const ids = atOnce.flatMap(({ lines }) => lines.map(({ part_id }) => part_id));
  if (new Set(ids).size < ids.length)
    return `One press of ${quote(press.name)} ordered the same parts more than once.`;
  const jobId = record.job()?.output.id;
  if (atOnce.some(({ job_id }) => job_id !== jobId)) return undefined;

  const { parts } = factsOf(evidence);
  const names = parts.map(({ part }) => part.description);
  // A dialog that asks once more hides the choices.
  const view = presses.findLast(({ before }) => !before.modal)?.before;
  if (!view || (press.before.modal && press.before.controls.some(({ role }) => role !== "button")))
    return undefined;
  const picks = view.controls.filter((control) =>
    control.role === "select"
      ? mentions(control.value, shortName(CONFIRMING_SUPPLIER))
      : /^(radio|checkbox)$/.test(control.role) && control.on && supplierOf(view, control) === "confirmer",
  );
  const picked = picks
    .map((control) => nearestMarks(view, control, names).found)
    .filter(({ length }) => length === 1)
    .flat();
  const isRepeated =
    view.controls.filter(({ role, name }) => role === "button" && name === press.name).length > 1;
  const isChosen =
    confirmerChoices(view, names).every(({ control }) => picks.length > 0 && !isField(control)) &&
    !/recommend|cheapest|best/i.test(press.name);
  if (!isChosen) return undefined;

  const own = atOnce.filter(({ supplier_id }) => supplier_id === CONFIRMING_SUPPLIER.id);
  const [first] = atOnce;
  if (first && own.length === 0 && !isRepeated && picks.length > 0)
    return `${CONFIRMING_SUPPLIER.name} was chosen, but the order went to ${first.supplier_name}.`;
  const ordered = namesIn(picked.length > 1 ? own : orders);
  const missing = (picked.length > 1 ? picked : names).filter((name) => !ordered.includes(name));
  // A page may have a button for each part, or for each supplier's share of the recommended offers.
  const isByPart = isRepeated && namesIn(own).length === 1;
  const isShare =
    picked.length <= 1 &&
    !(picks.length > 0 && !isRepeated) &&
    !/\ball (\d+ )?parts|everything/i.test(press.name) &&
    parts.every(({ part, offers }) => {
      const isOwn = offers.some(
        ({ recommended, supplier_id }) => recommended && supplier_id === CONFIRMING_SUPPLIER.id,
      );
      return isOwn !== missing.includes(part.description);
    });
  const hasOwnButtons =
    picked.length <= 1 &&
    view.controls.some(
      (control) =>
        control.role !== "link" &&
        /add|select|choose|pick|use|cart/i.test(control.name) &&
        nearestMarks(view, control, names).found.length === 1 &&
        supplierOf(view, control) !== undefined,
    );
  if (own.length === 0 || missing.length === 0 || isByPart || isShare || hasOwnButtons) return undefined;
  if (picked.length <= 1 && namesIn(own).length === 1 && !/\ball\b|parts/i.test(press.name)) return undefined;
  return `After ${quote(press.name)}, the order left out ${missing.join(", ")}.`;
}
