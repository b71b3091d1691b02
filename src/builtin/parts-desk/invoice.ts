import { derivedId, draw } from "./catalogue.ts";
import { gstOn, sumOf, times, toAmount, toCents } from "./money.ts";
import type { Invoice, Procurement } from "./schemas.ts";

/** The second line is billed at a higher price and the third at another quantity, so there is something to reconcile. */
export function invoiceFor(order: Procurement, seed: string): Invoice {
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
