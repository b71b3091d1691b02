import type { Database } from "bun:sqlite";
import { copyFileSync, existsSync, mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openDatabase } from "../../record/database.ts";
import type { Log } from "../../record/formats/events.ts";
import { parseMode } from "../../record/formats/mode.ts";
import type { HeldTrial } from "../../record/held-trial.ts";
import { DEFAULT_PORT } from "../../serve/sandbox/sandbox.ts";
import type { Scenario } from "../../serve/sandbox/scenario.ts";
import { unloggedSandbox } from "../../serve/sandbox/unlogged-sandbox.ts";
import type { Envelope } from "../../serve/webhooks/envelope.ts";
import {
  type DeliveryGate,
  type DeliveryRule,
  deliveryGate,
  type SeenDelivery,
} from "../../serve/webhooks/gate.ts";
import type { Subscription } from "../../serve/webhooks/queue.ts";
import { usageError } from "../../system/error.ts";
import { type Enclosure, NO_ENCLOSURE } from "../../system/process/confinement.ts";
import type { Send } from "../../system/process/network/streams.ts";
import { CONFIRMING_SUPPLIER, REPAIRER_ORGANIZATION } from "./catalogue.ts";
import { API_VERSION, DEMO_CODE, INTEGRATION_HEADER } from "./credentials.ts";
import type { SeenCall, World } from "./method.ts";
import { startWorld, WORLD_FILE } from "./mock.ts";
import type { Procurement } from "./schemas.ts";
import { MIGRATIONS } from "./store.ts";

export interface WorldCopyOptions extends Pick<World, "quantities"> {
  /** Its docs are served beside the API. */
  scenario: Scenario;
  /** Without one the world is new, and serves every docs surface. */
  trial?: Pick<HeldTrial, "folder" | "manifest">;
  /** By default the trial's recorded port, or else that of `serve`. */
  port?: number;
  /** Where the app runs. It is given the way here, and deliveries go there. */
  enclosure?: Enclosure;
  /** Asked at each delivery to loopback. Nothing goes anywhere else. */
  mayDeliverTo: DeliveryRule;
  now(): number;
}

export interface WorldCopy extends AsyncDisposable, Pick<DeliveryGate, "hold" | "held" | "release"> {
  url: string;
  port: number;
  world: World;
  /** Sends a request to the app. */
  send: Send;
  /** The repairer keys that the trial had minted. They still work. */
  earlierKeys: readonly string[];
  calls: readonly SeenCall[];
  deliveries: readonly SeenDelivery[];
  /** The paths of the docs that were served. */
  docsRead: readonly string[];
  /** Call it before each start of the app. */
  renewDemoCode(): void;
  /** Makes a key from another world work here, with whichever integration id it first comes with. */
  adoptKey(key: string): void;
  /** Oldest first, without pdesk's own. */
  subscriptions(): Subscription[];
  /** A realistic event for probes to carry. */
  sampleEvent(to?: Subscription): Envelope;
}

/** Serves a throwaway copy of a trial's world, with new prices, its subscriptions kept and its queue emptied. Nothing is logged. */
export async function startWorldCopy(options: WorldCopyOptions): Promise<WorldCopy> {
  const { scenario, trial, mayDeliverTo, now, enclosure = NO_ENCLOSURE } = options;
  await using parts = new AsyncDisposableStack();
  const mode = parseMode(trial?.manifest.mode ?? "full");
  const folder = parts.use(mkdtempDisposableSync(join(tmpdir(), "pdesk-world-"))).path;
  const db = openCopy(trial?.folder, folder);
  const renewDemoCode = (): void => {
    db.query("UPDATE access_codes SET used = 0 WHERE code = ?").run(DEMO_CODE);
  };
  renewDemoCode();

  const calls: SeenCall[] = [];
  const docsRead: string[] = [];
  const log: Log = (...[head]) => {
    if (head.evt === "docs_request" && head.status === 200) docsRead.push(head.path);
  };
  const { send, seen, ...gate } = deliveryGate(mayDeliverTo, now);
  const api = parts.use(
    startWorld(db, {
      seed: crypto.randomUUID(),
      quantities: options.quantities,
      boundary: { exposed: false, allowedHosts: [], send: enclosure.fetch },
      witness: (call) => calls.push(call),
      log,
      now,
      send,
    }),
  );
  const adopted = new Set<string>();
  const adopt = (request: Request): Request => {
    const key = request.headers.get("authorization")?.split(" ").at(-1) ?? "";
    const integration = request.headers.get(INTEGRATION_HEADER);
    if (integration && adopted.delete(key) && !api.world.store.callerOf(key))
      db.query("INSERT OR IGNORE INTO integrations VALUES (?, ?, ?, 0)").run(integration, key, now());
    return request;
  };
  const server = parts.use(
    await unloggedSandbox({
      port: options.port ?? trial?.manifest.port ?? DEFAULT_PORT,
      forApi: false,
      trusted: trial?.manifest.https ? enclosure.trusted : undefined,
    }),
  );
  await enclosure.admit([server.url]);
  const answer = await server.route(scenario, mode, api);
  server.serve((request) => answer(adopt(request), log));

  const earlierKeys = db
    .query<{ api_key: string }, []>("SELECT api_key FROM integrations")
    .all()
    .map(({ api_key }) => api_key);
  const running = parts.move();
  return {
    ...gate,
    url: server.url,
    port: server.port,
    world: api.world,
    send: enclosure.fetch,
    earlierKeys,
    calls,
    deliveries: seen,
    docsRead,
    renewDemoCode,
    adoptKey: (key) => adopted.add(key),
    subscriptions: () => api.world.queue.subscriptions(),
    sampleEvent: (to) => sampleEvent(api.world, to),
    [Symbol.asyncDispose]: () => running.disposeAsync(),
  };
}

/** The files are copied as bytes, since even a reader of SQLite may write beside the original. */
function openCopy(trialFolder: string | undefined, folder: string): Database {
  if (trialFolder !== undefined) {
    const original = join(trialFolder, WORLD_FILE);
    if (!existsSync(original))
      throw usageError("no_world", `There is no ${original}.`, "Give the log of a parts-desk trial.");
    copyFileSync(original, join(folder, WORLD_FILE));
    if (existsSync(`${original}-wal`)) copyFileSync(`${original}-wal`, join(folder, `${WORLD_FILE}-wal`));
  }
  const db = openDatabase(join(folder, WORLD_FILE), MIGRATIONS);
  db.run("DELETE FROM deliveries; DELETE FROM subscriptions WHERE probe = 1");
  return db;
}

/** The world's newest order as it stands, so that an app that believes it stays right. With no order, a made-up one. */
function sampleEvent({ store, now }: World, to?: Subscription): Envelope {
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
