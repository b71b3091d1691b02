import type { Database } from "bun:sqlite";
import type { Envelope } from "./envelope.ts";

/** Part of a trial's first schema. */
export const QUEUE_TABLES = `
  CREATE TABLE subscriptions (
    id INTEGER PRIMARY KEY AUTOINCREMENT, organization TEXT NOT NULL, url TEXT NOT NULL, integration TEXT NOT NULL,
    secret TEXT NOT NULL, remote INTEGER NOT NULL, probe INTEGER NOT NULL, UNIQUE (organization, url));
  CREATE TABLE deliveries (
    id INTEGER PRIMARY KEY AUTOINCREMENT, subscription INTEGER NOT NULL, event TEXT NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0, due INTEGER NOT NULL DEFAULT 0);
  CREATE INDEX deliveries_by_due ON deliveries (subscription, due, id);`;

export interface Subscription {
  id: number;
  organization: string;
  url: string;
  /** The integration that subscribed last. */
  integration: string;
  secret: string;
  /** 1 if it was asked for through a proxy or tunnel, which holds it to the rules of an exposed sandbox. */
  remote: number;
  /** 1 if it is pdesk's own. */
  probe: number;
}

/** An envelope less what differs between receivers and attempts. */
export type QueuedEvent = Omit<Envelope, "timestamp" | "integration_id">;

export interface PendingDelivery {
  id: number;
  event: string;
  attempts: number;
  due: number;
}

export interface Queue {
  subscriptions(): Subscription[];
  subscription(id: number): Subscription | null;
  /** A URL keeps its secret, and its waiting deliveries become due at once. */
  subscribe(subscription: Omit<Subscription, "id">): Subscription;
  unsubscribe(organization: string, url: string): boolean;
  /** Call it in the transaction that makes the change, so that a change and its event are stored together. */
  enqueue(event: QueuedEvent): void;
  /** Soonest first. */
  next(subscription: number, limit: number): PendingDelivery[];
  remove(id: number): void;
  postpone(id: number, due: number): void;
  makeAllDue(): void;
}

export function deliveryQueue(db: Database): Queue {
  return {
    subscriptions: () => db.query<Subscription, []>("SELECT * FROM subscriptions").all(),
    subscription: (id) =>
      db.query<Subscription, [number]>("SELECT * FROM subscriptions WHERE id = ?").get(id),
    subscribe(subscription) {
      const stored = db
        .query<Subscription, Omit<Subscription, "id">>(`
          INSERT INTO subscriptions (organization, url, integration, secret, remote, probe)
          VALUES ($organization, $url, $integration,
            coalesce((SELECT secret FROM subscriptions WHERE url = $url), $secret), $remote, $probe)
          ON CONFLICT (organization, url) DO UPDATE SET integration = $integration, remote = $remote, probe = $probe
          RETURNING *`)
        .get(subscription) as Subscription;
      db.query("UPDATE deliveries SET due = 0 WHERE subscription = ?").run(stored.id);
      return stored;
    },
    unsubscribe(organization, url) {
      const gone = db
        .query<{ id: number }, [string, string]>(
          "DELETE FROM subscriptions WHERE organization = ? AND url = ? RETURNING id",
        )
        .get(organization, url);
      if (gone) db.query("DELETE FROM deliveries WHERE subscription = ?").run(gone.id);
      return gone !== null;
    },
    enqueue(event) {
      db.query(
        "INSERT INTO deliveries (subscription, event) SELECT id, ? FROM subscriptions WHERE organization = ?",
      ).run(JSON.stringify(event), event.organization_id);
    },
    next: (subscription, limit) =>
      db
        .query<PendingDelivery, [number, number]>(
          "SELECT id, event, attempts, due FROM deliveries WHERE subscription = ? ORDER BY due, id LIMIT ?",
        )
        .all(subscription, limit),
    remove: (id) => db.query("DELETE FROM deliveries WHERE id = ?").run(id),
    postpone: (id, due) =>
      db.query("UPDATE deliveries SET attempts = attempts + 1, due = ? WHERE id = ?").run(due, id),
    makeAllDue: () => db.run("UPDATE deliveries SET due = 0"),
  };
}
