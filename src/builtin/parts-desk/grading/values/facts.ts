import { encloses, rowsAbout, textOfRow } from "../../../../grade/browser/rows.ts";
import type { Row, View } from "../../../../grade/browser/view.ts";
import { offersFor } from "../../catalogue.ts";
import { toCents } from "../../money.ts";
import type { Invoice, Offer, Part, Procurement } from "../../schemas.ts";
import type { Observations } from "../observations.ts";
import { costsOf, gapsBetween, taxesOn } from "./figures.ts";

/** One part of the job, with all that a page may truthfully say of a part by that name. */
export interface PartFacts {
  part: Part;
  offers: Offer[];
  /** Whether it was added in the page. */
  isAdded: boolean;
  /** Whether another job has one of that name, whose rows cannot be told from its own. */
  isShared: boolean;
  quantities: number[];
  /** In cents, for one unit and without GST. */
  prices: number[];
}

export interface JobFacts {
  parts: PartFacts[];
  orders: Procurement[];
  invoices: Invoice[];
}

/** A row of a page that is about one part. */
export interface PartRow {
  view: View;
  row: Row;
  text: string;
  facts: PartFacts;
}

export function factsOf({ record, world: { world } }: Observations): JobFacts {
  const opened = record.job()?.output;
  const orders = world.store.procurements();
  const invoices = orders.flatMap(({ id }) => world.store.invoice(id) ?? []);
  const others = record.otherJobs().flatMap(({ parts }) => parts);
  const parts = (world.store.job({ id: opened?.id ?? "" })?.parts ?? []).map((part): PartFacts => {
    const named = <Item extends { description: string }>(items: readonly Item[]): Item[] =>
      items.filter(({ description }) => description === part.description);
    const offers = offersFor(part, world.seed);
    const [ordered, billed] = [
      named(orders.flatMap(({ lines }) => lines)),
      named(invoices.flatMap(({ lines }) => lines)),
    ];
    return {
      ...{ part, offers },
      isAdded: named(opened?.parts ?? []).length === 0,
      isShared: named(others).length > 0,
      quantities: [
        ...named([part, ...(opened?.parts ?? []), ...others, ...ordered]).map(({ quantity }) => quantity),
        ...billed.map(({ invoiced_quantity }) => invoiced_quantity),
      ],
      prices: [
        ...[...offers, ...ordered].map(({ price }) => toCents(price)),
        ...billed.map(({ invoiced_price }) => toCents(invoiced_price)),
      ],
    };
  });
  return { parts, orders, invoices };
}

export function unitCosts({ prices }: PartFacts): number[] {
  return prices.flatMap((cents) => costsOf(cents));
}

export function lineCosts({ prices, quantities }: PartFacts): number[] {
  return prices.flatMap((cents) => [...new Set(quantities)].flatMap((units) => costsOf(cents, units)));
}

/** Every amount that follows from a part's prices and quantities. */
export function amountsOf({ prices, quantities }: PartFacts): number[] {
  const counts = [...new Set([1, ...quantities])];
  const nets = [...new Set(counts.flatMap((units) => prices.map((cents) => cents * units)))];
  return [
    ...prices.flatMap((cents) =>
      counts.flatMap((units) => [...costsOf(cents, units), ...taxesOn(cents, units)]),
    ),
    ...gapsBetween(nets).flatMap((gap) => costsOf(gap)),
  ];
}

/** What is being typed into a form is not yet a row of the job. */
export function partRows(view: View, { parts }: JobFacts): PartRow[] {
  const names = parts.map(({ part }) => part.description);
  return parts.flatMap((facts) => {
    const name = facts.part.description;
    const fields = facts.isAdded ? view.controls.filter(({ value }) => value === name) : [];
    return rowsAbout(view, name, names)
      .filter(({ span }) => !fields.some(({ around: [own] }) => own && encloses(span, own)))
      .map((row) => ({ view, row, facts, text: textOfRow(view, row) }));
  });
}
