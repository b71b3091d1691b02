import type { DeliveryDetails, Log } from "../../record/formats/events.ts";
import type { Boundary } from "./boundary.ts";
import type { DeliveryAttempt, OutgoingDelivery } from "./deliver.ts";
import { bodyOf, type Envelope } from "./envelope.ts";
import type { PendingDelivery, Queue, QueuedEvent, Subscription } from "./queue.ts";

/** A short queue goes one at a time, which keeps it in order. A backlog goes this many at a time. */
const AT_ONCE = 16;
/** A receiver that is down gets one try in this time, however many events wait for it. */
const OUTAGE_PAUSE_MS = 1000;

export interface DispatcherOptions {
  queue: Queue;
  boundary: Boundary;
  log: Log;
  now(): number;
  send(delivery: OutgoingDelivery): Promise<DeliveryAttempt>;
}

export interface Dispatcher extends AsyncDisposable {
  /** Looks for due deliveries once the current request has been answered. */
  wake(): void;
}

/** Each subscription has a lane of its own, so a slow receiver holds up no other. */
interface Lane {
  inFlight: Set<number>;
  /** Set while the receiver cannot be reached. */
  pausedUntil?: number;
  timer?: Timer;
}

/** Attempts, not age, end the retries, so a trial that is resumed next week still has its events. */
const MOST_ATTEMPTS = 300;

export function startDispatcher({ queue, boundary, log, now, send }: DispatcherOptions): Dispatcher {
  const lanes = new Map<number, Lane>();
  const running = new Set<Promise<void>>();
  const stopping = new AbortController();
  let waking = false;

  function pump(id: number): void {
    const subscription = stopping.signal.aborted ? null : queue.subscription(id);
    if (!subscription) return;
    const lane = lanes.getOrInsert(id, { inFlight: new Set() });
    clearTimeout(lane.timer);
    if (lane.inFlight.size >= AT_ONCE) return;

    const time = now();
    const waiting = queue.next(id, 2 * AT_ONCE).filter((pending) => !lane.inFlight.has(pending.id));
    const startsAt = (pending: PendingDelivery): number => Math.max(pending.due, lane.pausedUntil ?? 0);
    const due = waiting.filter((pending) => startsAt(pending) <= time);
    const width = lane.pausedUntil === undefined && due.length > AT_ONCE / 2 ? AT_ONCE : 1;
    for (const pending of due.slice(0, Math.max(0, width - lane.inFlight.size))) {
      lane.inFlight.add(pending.id);
      const task = attempt(subscription, lane, pending).then(() => {
        running.delete(task);
        lane.inFlight.delete(pending.id);
        pump(id);
      });
      running.add(task);
    }
    if (lane.inFlight.size === 0 && waiting[0])
      lane.timer = setTimeout(pump, startsAt(waiting[0]) - time, id);
  }

  async function attempt(subscription: Subscription, lane: Lane, pending: PendingDelivery): Promise<void> {
    const event: QueuedEvent = JSON.parse(pending.event);
    const outcome = await send({
      url: subscription.url,
      secret: subscription.secret,
      body: bodyOf(envelopeOf(event, subscription, now())),
      boundary: { ...boundary, exposed: boundary.exposed || subscription.remote === 1 },
      signal: stopping.signal,
    });
    if (stopping.signal.aborted && outcome.kind !== "answered") return;

    const attempts = pending.attempts + 1;
    const result = resultOf(outcome, attempts);
    const evt = subscription.probe === 1 ? "probe_delivery" : "webhook_delivery";
    const reason = outcome.kind === "answered" ? undefined : outcome.reason;
    log(
      { evt, event: event.event_type, status: outcome.kind === "answered" ? outcome.status : null },
      {
        message: event.message_id,
        target: new URL(subscription.url).origin,
        attempt: attempts,
        result,
        reason,
      },
    );
    if (result === "retry") queue.postpone(pending.id, now() + retryDelayMs(attempts));
    else queue.remove(pending.id);
    lane.pausedUntil = outcome.kind === "unreachable" ? now() + OUTAGE_PAUSE_MS : undefined;
  }

  function wake(): void {
    if (waking) return;
    waking = true;
    setImmediate(() => {
      waking = false;
      if (!stopping.signal.aborted) for (const { id } of queue.subscriptions()) pump(id);
    });
  }

  queue.makeAllDue();
  wake();
  return {
    wake,
    async [Symbol.asyncDispose]() {
      stopping.abort();
      for (const { timer } of lanes.values()) clearTimeout(timer);
      // A name that is still being resolved cannot be interrupted. Its event stays in the queue.
      await Promise.race([Promise.all(running), Bun.sleep(1000)]);
    },
  };
}

function envelopeOf(event: QueuedEvent, { integration }: Subscription, time: number): Envelope {
  const { message_id, event_type, event_timestamp, api_version, organization_id, payload } = event;
  const timestamp = new Date(time).toISOString();
  return {
    message_id,
    event_type,
    timestamp,
    event_timestamp,
    api_version,
    integration_id: integration,
    organization_id,
    payload,
  };
}

function resultOf(outcome: DeliveryAttempt, attempts: number): DeliveryDetails["result"] {
  if (outcome.kind === "refused") return "refused";
  if (outcome.kind === "answered" && outcome.status >= 200 && outcome.status < 300) return "delivered";
  return attempts >= MOST_ATTEMPTS ? "abandoned" : "retry";
}

/** 1, 2, 4, 8 and 16 seconds, then 30 while someone may be waiting, then five minutes: about a day in all. */
function retryDelayMs(attempts: number): number {
  return attempts > 20 ? 300_000 : Math.min(1000 * 2 ** (attempts - 1), 30_000);
}
