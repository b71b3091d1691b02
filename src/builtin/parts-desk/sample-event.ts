import type { Envelope } from "../../serve/webhooks/envelope.ts";
import type { Subscription } from "../../serve/webhooks/queue.ts";
import { CONFIRMING_SUPPLIER, REPAIRER_ORGANIZATION } from "./catalogue.ts";
import { API_VERSION } from "./credentials.ts";
import type { World } from "./method.ts";
import type { Procurement } from "./schemas.ts";

/** The world's newest order as it stands, so that an app that believes it stays right. With no order, a made-up one. */
export function sampleEvent({ store, now }: World, to?: Subscription): Envelope {
  const time = new Date(now()).toISOString();
  const organization = to?.organization ?? REPAIRER_ORGANIZATION;
  const side = organization === REPAIRER_ORGANIZATION ? "repairer" : "supplier";
  // A supplier hears only of confirmations.
  const newest = store
    .procurements()
    .find(({ status }) => side === "repairer" || status === "order_confirmed");
  const order: Procurement = newest ?? {
    id: crypto.randomUUID(),
    job_id: store.jobs()[0]?.id ?? crypto.randomUUID(),
    supplier_id: CONFIRMING_SUPPLIER.id,
    supplier_name: CONFIRMING_SUPPLIER.name,
    status: "order_confirmed",
    currency_code: "NZD",
    lines: [],
    subtotal: "0.00",
    created_at: time,
    confirmed_at: time,
  };
  return {
    message_id: crypto.randomUUID(),
    event_type: `${side}.procurement.${order.status === "order_confirmed" ? "confirmed" : "requested"}`,
    timestamp: time,
    event_timestamp: time,
    api_version: API_VERSION,
    integration_id: to?.integration ?? crypto.randomUUID(),
    organization_id: organization,
    payload: order,
  };
}
