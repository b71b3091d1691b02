import * as v from "valibot";
import { derivedId, draw, offersFor, REPAIRER_ORGANIZATION, SUPPLIERS } from "../catalogue.ts";
import { method, Refusal } from "../method.ts";
import { gstOn, sumOf, times, toAmount, toCents } from "../money.ts";
import { Given, Identity, Invoice, Procurement } from "../schemas.ts";
import type { Caller, Store } from "../store.ts";
import { EXAMPLE_IDENTITY, jobOf, MOST_PARTS } from "./jobs.ts";

const NO_PROCUREMENT = "No procurement has this procurement_id.";
const byId = { input: v.object({ procurement_id: Given }), example: { procurement_id: "<procurement id>" } };
const listing = { input: v.object({}), output: v.object({ items: v.array(Procurement) }), example: {} };

function isVisible(order: Procurement, caller: Caller): boolean {
  return caller.scope === "repairer" || order.supplier_id === caller.organization;
}

/** To a supplier, another supplier's order does not exist. */
function procurementOf(store: Store, id: string, caller: Caller): Procurement {
  const order = store.procurement(id);
  if (!order || !isVisible(order, caller)) throw new Refusal("not_found", NO_PROCUREMENT);
  return order;
}

export const insertProcurement = method({
  name: "repairer.procurements.insert",
  description:
    "Places an order for offers of one supplier, and marks their parts `ordered`. Each call places a new order.",
  scope: "repairer",
  writes: true,
  extension: true,
  input: v.object({
    identity: Identity,
    offer_ids: v.pipe(
      v.array(Given),
      v.minLength(1, "must not be empty"),
      v.maxLength(MOST_PARTS, `must have at most ${MOST_PARTS} entries`),
      v.metadata({ uniqueItems: true }),
      v.description(
        "The `id` of each offer to order, from the job's latest basket. All must be from one supplier.",
      ),
    ),
  }),
  output: Procurement,
  example: { identity: EXAMPLE_IDENTITY, offer_ids: ["<offer id>", "<offer id>"] },
  errors: {
    not_found: "The job is unknown, or an offer is not in its latest basket.",
    mixed_suppliers: "The offers are from more than one supplier.",
  },
  run({ identity, offer_ids }, { store, seed, now, emit }, { caller }) {
    const job = jobOf(store, identity);
    const basket = new Map(
      job.parts.flatMap((part) => offersFor(part, seed).map((offer) => [offer.id, { offer, part }])),
    );
    const chosen = offer_ids.map((id, index) => {
      const field = `offer_ids[${index}]`;
      const entry = basket.get(id);
      if (!entry) throw new Refusal("not_found", `${field} is not in this job's latest basket.`, field);
      if (offer_ids.indexOf(id) < index) throw new Refusal("bad_request", `${field} is repeated.`, field);
      return entry;
    });
    const supplier = SUPPLIERS.find(({ id }) => chosen.every(({ offer }) => offer.supplier_id === id));
    if (!supplier)
      throw new Refusal("mixed_suppliers", "The offers of one procurement must be from one supplier.");

    const lines = chosen.map(({ offer: { id, price }, part: { id: part_id, description, quantity } }) => ({
      ...{ offer_id: id, part_id, description, quantity, price },
      line_total: times(price, quantity),
    }));
    const order: Procurement = {
      id: crypto.randomUUID(),
      job_id: job.id,
      supplier_id: supplier.id,
      supplier_name: supplier.name,
      status: "order_requested",
      currency_code: "NZD",
      lines,
      subtotal: sumOf(lines.map(({ line_total }) => line_total)),
      created_at: new Date(now()).toISOString(),
      confirmed_at: null,
    };
    for (const { part } of chosen) part.status = "ordered";
    store.saveJob(job);
    store.saveProcurement(order);
    emit("repairer.procurement.requested", caller.organization, order);
    return order;
  },
});

export const getProcurement = method({
  name: "repairer.procurements.get",
  description: "Reads an order.",
  scope: "repairer",
  ...byId,
  output: Procurement,
  errors: { not_found: "The procurement is unknown." },
  run: ({ procurement_id }, { store }, { caller }) => procurementOf(store, procurement_id, caller),
});

export const listProcurements = method({
  name: "repairer.procurements.list",
  description: "Lists the repairer's orders for all jobs, newest first.",
  scope: "repairer",
  ...listing,
  run: (_input, { store }) => ({ items: store.procurements() }),
});

export const listSupplierProcurements = method({
  name: "supplier.procurements.list",
  description: "Lists the orders placed with this supplier, newest first.",
  scope: "supplier",
  ...listing,
  run: (_input, { store }, { caller }) => ({
    items: store.procurements().filter((order) => isVisible(order, caller)),
  }),
});

export const confirmProcurement = method({
  name: "supplier.procurements.confirm",
  description:
    "Confirms an order placed with this supplier. It is safe to repeat, and sends its events only the first time.",
  scope: "supplier",
  writes: true,
  ...byId,
  output: Procurement,
  errors: { not_found: "The procurement is unknown, or was placed with another supplier." },
  run({ procurement_id }, { store, now, emit }, { caller }) {
    const order = procurementOf(store, procurement_id, caller);
    if (order.status === "order_confirmed") return order;
    const confirmed: Procurement = {
      ...order,
      status: "order_confirmed",
      confirmed_at: new Date(now()).toISOString(),
    };
    store.saveProcurement(confirmed);
    emit("repairer.procurement.confirmed", REPAIRER_ORGANIZATION, confirmed);
    emit("supplier.procurement.confirmed", caller.organization, confirmed);
    return confirmed;
  },
});

export const reconcileInvoice = method({
  name: "repairer.invoices.reconcile",
  description:
    "Matches the supplier's invoice against a confirmed order, line by line. Repeating it gives the same invoice.",
  scope: "repairer",
  writes: true,
  extension: true,
  ...byId,
  output: Invoice,
  errors: {
    not_found: "The procurement is unknown.",
    not_confirmed: "The order is not yet `order_confirmed`.",
  },
  run({ procurement_id }, { store, seed }, { caller }) {
    const order = procurementOf(store, procurement_id, caller);
    if (order.status !== "order_confirmed")
      throw new Refusal("not_confirmed", "The procurement is not confirmed.");
    const stored = store.invoice(order.id);
    const invoice = stored ?? invoiceFor(order, seed);
    if (!stored) store.saveInvoice(invoice);
    return invoice;
  },
});

/** The second line is billed at a higher price and the third at another quantity, so there is something to reconcile. */
function invoiceFor(order: Procurement, seed: string): Invoice {
  const lines = order.lines.map(
    ({ part_id, description, quantity, price }, index): Invoice["lines"][number] => {
      const raised = toAmount(
        Math.ceil(toCents(price) * (1.03 + 0.06 * draw(seed, description, "variance"))),
      );
      const invoiced_price = index === 1 ? raised : price;
      const invoiced_quantity = index === 2 ? quantity + (quantity > 1 ? -1 : 1) : quantity;
      return {
        part_id,
        description,
        ordered_quantity: quantity,
        invoiced_quantity,
        ordered_price: price,
        invoiced_price,
        line_total: times(invoiced_price, invoiced_quantity),
        match_status:
          invoiced_quantity !== quantity
            ? "quantity_variance"
            : invoiced_price !== price
              ? "price_variance"
              : "matched",
      };
    },
  );
  const subtotal = sumOf(lines.map(({ line_total }) => line_total));
  const gst = gstOn(subtotal);
  return {
    id: derivedId(order.id, "invoice"),
    invoice_number: `INV-${order.id.slice(0, 8).toUpperCase()}`,
    procurement_id: order.id,
    supplier_name: order.supplier_name,
    status: "reconciled",
    currency_code: order.currency_code,
    lines,
    subtotal,
    gst,
    total: sumOf([subtotal, gst]),
  };
}
