import type { Happening } from "../../grade/workbench.ts";
import { offersFor, SUPPLIERS } from "./catalogue.ts";
import type { WorldCopy } from "./world-copy.ts";

/** The latest calls and deliveries, the newest first. Reads that repeat, as a poll's do, are shown once. */
export function trafficOf({ calls, deliveries }: WorldCopy, most: number): Happening[] {
  const answered = deliveries.flatMap(({ at, event, attempt }) =>
    attempt.kind === "answered" ? [{ at, text: `delivered ${event.event_type}: ${attempt.status}` }] : [],
  );
  const called = calls.map(({ at, method, status }) => ({ at, text: `${method}: ${status}` }));
  const all = [...called, ...answered].sort((a, b) => a.at - b.at).reverse();
  const latest = new Map(all.toReversed().map((each) => [each.text, each]));
  return all
    .filter((each) => !/\.(get|list): 200$/.test(each.text) || latest.get(each.text) === each)
    .slice(0, most);
}

/** What the sandbox holds of the newest job, for a reviewer to hold the app's page against. */
export function recordOf({ world: { store, seed } }: WorldCopy): string[] {
  const [job] = store.jobs();
  if (!job) return [];
  const nameOf = (id: string): string | undefined => SUPPLIERS.find((supplier) => supplier.id === id)?.name;
  const parts = job.parts.map((part) => {
    const offers = offersFor(part, seed).map(
      ({ supplier_id, price, recommended }) =>
        `${nameOf(supplier_id)} ${price}${recommended ? " (recommended)" : ""}`,
    );
    return `${part.quantity} × ${part.description}: ${offers.join(", ")}`;
  });
  const orders = store
    .procurements()
    .filter(({ job_id }) => job_id === job.id)
    .flatMap(({ id, supplier_name, status }) => {
      const invoice = store.invoice(id);
      const lines = invoice?.lines.map(({ description, match_status }) => `${description} ${match_status}`);
      return [
        `Order with ${supplier_name}: ${status}`,
        ...(invoice ? [`Invoice of ${invoice.total}: ${lines?.join(", ")}`] : []),
      ];
    });
  return [`Job ${job.external_id}, VIN ${job.vehicle.vin}`, ...parts, ...orders];
}
