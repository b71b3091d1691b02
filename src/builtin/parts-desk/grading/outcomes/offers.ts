import { amountsIn, pricesIn } from "../../../../grade/browser/amounts.ts";
import { mentions, type View } from "../../../../grade/browser/view.ts";
import { fail, pass, undetermined, type Verdict } from "../../../../grade/verdict.ts";
import { count } from "../../../../system/text/plural.ts";
import { offersFor, SUPPLIERS } from "../../catalogue.ts";
import { getBasket } from "../../methods/jobs.ts";
import { insertProcurement } from "../../methods/procurements.ts";
import { gstOn, sumOf, times, toCents } from "../../money.ts";
import type { Offer, Part } from "../../schemas.ts";
import { ADDED_PART } from "../car.ts";
import { hidesMore } from "../control-wording.ts";
import { type Observations, quote, triedIn } from "../observations.ts";
import { describeRefusal } from "../record.ts";
import { namesSupplier, shortName, suppliersIn } from "../supplier-choice.ts";
import { NO_VALUE } from "../values/rows.ts";
import { additions } from "./parts.ts";
import { textRowsOf } from "./text-rows.ts";

interface Showing {
  part: Part;
  /** The offers whose price some page showed. */
  priced: Offer[];
  /** Those whose supplier was named on the same page. */
  named: Offer[];
  /** A row with this part and prices, none of which is this world's. */
  wrongRow?: string;
}

/** Outcome 3. Only pages from before the order count, as an order repeats its prices. */
export function judgeOffers(evidence: Observations): Verdict {
  const { record, efforts, world } = evidence;
  const job = record.job();
  const orderedAt = record
    .answered(insertProcurement)
    .find(({ output }) => output.job_id === job?.output.id)?.at;
  const views = evidence.views.filter(
    ({ at }) => job && at >= job.at && at < (orderedAt ?? Number.POSITIVE_INFINITY),
  );
  const parts = additions(evidence).at(-1) ?? job?.output.parts ?? [];
  const showings = showingsOf(parts, views, world.world.seed);
  const priced = showings.filter(({ priced }) => priced.length > 0);
  const wrong = showings.filter(({ priced, wrongRow }) => priced.length === 0 && wrongRow);

  const [offer] = priced[0]?.priced ?? [];
  if (offer && wrong.length === 0 && priced.length >= Math.min(2, parts.length)) {
    const suppliers = new Set(priced.flatMap(({ priced }) => priced.map(({ supplier_id }) => supplier_id)));
    const prices = `this world's prices for ${priced.length} of ${count(parts.length, "part")}`;
    // A note on who can confirm names one supplier, whatever stands beside the prices.
    const named = new Set(priced.flatMap(({ named }) => named.map(({ supplier_id }) => supplier_id)));
    const left = showings.filter((showing) => !priced.includes(showing)).map(({ part }) => part.description);
    const last = views.findLast(
      (view) =>
        showingsOf(parts, [view], world.world.seed).filter((each) => each.priced.length > 0).length ===
        priced.length,
    );
    // Each supplier's offers may be behind a tab of its own.
    const hasTabs = last?.controls.some(
      ({ role, name, on }) => !on && /^(tab|link|clickable)$/.test(role) && namesSupplier(name),
    );
    if (left.length > 0 && left.length < priced.length && last && !hidesMore(last) && !hasTabs)
      return fail(`The page showed ${prices}, and none for ${left.join(", ")}.`);
    if (named.size === suppliers.size)
      return pass(
        `The page showed ${prices} from ${count(suppliers.size, "named supplier")}, such as ${offer.price} for ${priced[0]?.part.description}.`,
      );
    const namesNobody = !views.some(({ text }) => namesSupplier(text));
    return (namesNobody && orderedAt ? fail : undetermined)(
      `The page showed ${prices}, but not whose each of them is.`,
    );
  }
  const total = quotedTotal(parts, views, world.world.seed);
  if (total && wrong.length === 0)
    return pass(`The page showed ${total}, which is this world's price for all of the parts.`);

  // Another job may have the same parts, with prices from before they were drawn anew.
  const isOnlyOurs = ({ part }: Showing): boolean =>
    !record
      .otherJobs()
      .some(({ parts }) => parts.some(({ description }) => description === part.description));
  const ours =
    wrong.find(isOnlyOurs) ??
    (views.some(
      ({ text }) =>
        mentions(text, ADDED_PART.description) && wrong.some(({ wrongRow = "" }) => text.includes(wrongRow)),
    )
      ? wrong[0]
      : undefined);
  if (ours?.wrongRow && wrong.length > priced.length) {
    const real = offersFor(ours.part, world.world.seed).map(({ price }) => price);
    return fail(
      `The page showed ${quote(ours.wrongRow)}, but this world's prices for that part are ${real.join(", ")}.`,
    );
  }
  const refusal = record.refused(getBasket).at(-1);
  if (refusal && record.answered(getBasket).length === 0)
    return fail(`No offers were shown: ${describeRefusal(refusal)}.`);
  return undetermined(
    `Prices were seen for ${priced.length} of ${count(parts.length, "part")}.${triedIn(efforts.offers)}`,
  );
}

function showingsOf(parts: readonly Part[], views: readonly View[], seed: string): Showing[] {
  const names = parts.map(({ description }) => description);
  const pages = views.map((view) => ({ view, amounts: amountsIn(view.text) }));
  return parts.map((part) => {
    const offers = offersFor(part, seed);
    const rows = views.flatMap((view) =>
      textRowsOf(view, part.description, names).map((row) => ({ view, row })),
    );
    const sightings = offers.flatMap((offer) => {
      const exact = pages.filter(({ amounts }) => formsOf(offer, part).some((cents) => amounts.has(cents)));
      // Whole dollars could match by chance anywhere but in the part's own row.
      const rounded = rows.filter(({ row }) =>
        formsOf(offer, part).some((cents) =>
          pricesIn(row).some(
            (price) => !price.includes(".") && amountsIn(price).has(100 * Math.round(cents / 100)),
          ),
        ),
      );
      return [...exact, ...rounded].map(({ view }) => ({ offer, view }));
    });
    const isNamed = ({ offer, view }: (typeof sightings)[number]): boolean =>
      suppliersIn(view.text).includes(offer.supplier_id);
    const isOfferRow = (row: string): boolean =>
      pricesIn(row).some((price) => /[1-9]/.test(price)) || (NO_VALUE.test(row) && namesSupplier(row));
    return {
      part,
      priced: sightings.map(({ offer }) => offer),
      named: sightings.filter(isNamed).map(({ offer }) => offer),
      wrongRow: rows.findLast(({ row }) => isOfferRow(row))?.row,
    };
  });
}

/** For one unit or for the line, with GST or without. GST may be rounded either way. */
function formsOf({ price }: Offer, { quantity }: Part): number[] {
  return [price, times(price, quantity)].flatMap((amount) => {
    const gross = toCents(amount) + toCents(gstOn(amount));
    return [toCents(amount), gross, gross - 1];
  });
}

/** Some apps show one quote from each supplier for the whole job. */
function quotedTotal(parts: readonly Part[], views: readonly View[], seed: string): string | undefined {
  return SUPPLIERS.flatMap((supplier) => {
    const lines = parts.flatMap((part) =>
      offersFor(part, seed).flatMap(({ supplier_id, price }) =>
        supplier_id === supplier.id ? times(price, part.quantity) : [],
      ),
    );
    const shows = ({ text }: View): boolean =>
      mentions(text, shortName(supplier)) && amountsIn(text).has(toCents(sumOf(lines)));
    return lines.length > 0 && views.some(shows) ? `${sumOf(lines)} from ${supplier.name}` : [];
  })[0];
}
