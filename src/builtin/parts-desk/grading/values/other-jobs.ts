import { amountsIn } from "../../../../grade/browser/amounts.ts";
import { mentions, proseOf, type View } from "../../../../grade/browser/view.ts";
import { toCents } from "../../money.ts";
import type { Invoice, Job, Procurement } from "../../schemas.ts";
import { type Observations, orderedAt } from "../observations.ts";

const OF_ALL_JOBS =
  /\b(all|every|other|another|earlier|previous|past|recent|last|latest)\b[^\n.]{0,20}\b(order|invoice|job)|\bhistory\b/i;

/**
 * Another job's order or invoice, line by line, on the new job's own page before anything was ordered for it. A page
 * that names that other job, or says that it lists more than its own, misleads no one.
 */
export function othersShown(evidence: Observations): { order?: string; invoice?: string } {
  const { record, settled } = evidence;
  const { store } = evidence.world.world;
  const opened = record.job()?.output;
  if (!opened) return {};
  const placedAt = orderedAt(evidence);
  const pages = settled.filter(
    (view) =>
      view.at < placedAt &&
      record.marks().ours.some((mark) => mentions(view.url, mark)) &&
      opened.parts.every(({ description }) => mentions(view.text, description)) &&
      !OF_ALL_JOBS.test(proseOf(view)),
  );
  const found: ReturnType<typeof othersShown> = {};
  for (const order of store.procurements()) {
    const job = record.otherJobs().find(({ id }) => id === order.job_id);
    if (!job) continue;
    const silent = pages.filter(({ text }) => !names(text, job) && !mentions(text, job.vehicle.model));
    const invoice = store.invoice(order.id);
    const whose = `of the job ${job.external_id}, with nothing to say that it is another job's.`;
    if (invoice && silent.some((view) => itemizes(view, invoice)))
      found.invoice ??= `The new job's page showed the invoice ${invoice.invoice_number} ${whose}`;
    else if (silent.some((view) => itemizes(view, order)))
      found.order ??= `The new job's page showed an order ${whose}`;
  }
  return found;
}

function names(text: string, { id, external_id, vehicle }: Job): boolean {
  return [id.slice(0, 6), external_id, vehicle.vin].some((mark) => mentions(text, mark));
}

/** One line could match an offer of the new job by chance. */
function itemizes({ text }: View, { lines, subtotal }: Invoice | Procurement): boolean {
  const amounts = amountsIn(text);
  return (
    lines.length > 1 &&
    amounts.has(toCents(subtotal)) &&
    lines.every(
      ({ description, line_total }) => mentions(text, description) && amounts.has(toCents(line_total)),
    )
  );
}
