import { isLoopbackHost } from "../../system/http/hosts.ts";
import { type DeliveryAttempt, deliver, type OutgoingDelivery } from "./deliver.ts";
import { bodyOf, type Envelope } from "./envelope.ts";

export interface SeenDelivery {
  at: number;
  url: string;
  event: Envelope;
  attempt: DeliveryAttempt;
}

export interface HeldDelivery {
  url: string;
  secret: string;
  event: Envelope;
}

/** Stands between a queue and the network: keeps deliveries on this machine, records them, and can hold them back. */
export interface DeliveryGate {
  send(delivery: OutgoingDelivery): Promise<DeliveryAttempt>;
  /** Every attempt, in the order of their ends. */
  seen: readonly SeenDelivery[];
  /** From now on, the events that match are kept until they are released. */
  hold(matches: (event: Envelope) => boolean): void;
  held(): HeldDelivery[];
  /** Sends the held events that match, once each and in order, stamped and signed anew. */
  release(matches: (event: Envelope) => boolean): Promise<SeenDelivery[]>;
}

export type DeliveryRule = (url: URL) => boolean | Promise<boolean>;

export function deliveryGate(mayDeliverTo: DeliveryRule, now: () => number): DeliveryGate {
  const seen: SeenDelivery[] = [];
  let held: (OutgoingDelivery & HeldDelivery)[] = [];
  let holds = (_event: Envelope): boolean => false;

  async function pass(delivery: OutgoingDelivery, event: Envelope): Promise<SeenDelivery> {
    const url = new URL(delivery.url);
    const at = now();
    const attempt: DeliveryAttempt =
      isLoopbackHost(url.hostname) && (await mayDeliverTo(url))
        ? await deliver(delivery)
        : { kind: "refused", reason: "it is not an address of the app" };
    const record = { at, url: delivery.url, event, attempt };
    seen.push(record);
    return record;
  }

  return {
    seen,
    async send(delivery) {
      const event: Envelope = JSON.parse(delivery.body);
      if (!holds(event)) return (await pass(delivery, event)).attempt;
      held.push({ ...delivery, event });
      // The queue lets go of it, or it would block the events behind it.
      return { kind: "answered", status: 202 };
    },
    hold(matches) {
      holds = matches;
    },
    held: () => [...held],
    async release(matches) {
      const going = held.filter(({ event }) => matches(event));
      held = held.filter((delivery) => !going.includes(delivery));
      const sent: SeenDelivery[] = [];
      for (const delivery of going) {
        const event = { ...delivery.event, timestamp: new Date(now()).toISOString() };
        sent.push(await pass({ ...delivery, body: bodyOf(event) }, event));
      }
      return sent;
    },
  };
}
