import type { Database } from "bun:sqlite";
import { QUEUE_TABLES } from "../../serve/webhooks/queue.ts";
import { CONFIRMING_SUPPLIER, REPAIRER_ORGANIZATION } from "./catalogue.ts";
import { DEMO_CODE, DEMO_SUPPLIER } from "./credentials.ts";
import type { Identity, Invoice, Job, Procurement } from "./schemas.ts";

export const MIGRATIONS = [
  `CREATE TABLE access_codes (code TEXT PRIMARY KEY, expires_at INTEGER, used INTEGER NOT NULL DEFAULT 0);
   CREATE TABLE integrations (id TEXT PRIMARY KEY, api_key TEXT NOT NULL UNIQUE, created_at INTEGER NOT NULL, probe INTEGER NOT NULL);
   CREATE TABLE jobs (id TEXT PRIMARY KEY, external_id TEXT NOT NULL UNIQUE, json TEXT NOT NULL);
   CREATE TABLE procurements (id TEXT PRIMARY KEY, json TEXT NOT NULL);
   CREATE TABLE invoices (id TEXT PRIMARY KEY, json TEXT NOT NULL);
   INSERT INTO access_codes (code) VALUES ('${DEMO_CODE}');
   ${QUEUE_TABLES}`,
];

export type Scope = "repairer" | "supplier";

export interface Caller {
  integration: string;
  scope: Scope;
  organization: string;
}

/** Every repairer key opens the one repairer's data, so an app that installs itself again keeps its jobs. */
export interface Store {
  addCode(code: string, expiresAt: number): void;
  /** Uses a code up, if it can be. */
  redeem(code: string, now: number): "redeemed" | "unknown" | "used" | "expired";
  addIntegration(id: string, apiKey: string, now: number, probe: boolean): void;
  callerOf(apiKey: string): Caller | undefined;
  job(identity: Identity): Job | undefined;
  jobs(): Job[];
  saveJob(job: Job): void;
  procurement(id: string): Procurement | undefined;
  procurements(): Procurement[];
  saveProcurement(procurement: Procurement): void;
  invoice(procurementId: string): Invoice | undefined;
  saveInvoice(invoice: Invoice): void;
}

export function repairer(integration: string): Caller {
  return { integration, scope: "repairer", organization: REPAIRER_ORGANIZATION };
}

export const SUPPLIER: Caller = {
  integration: DEMO_SUPPLIER.integration_id,
  scope: "supplier",
  organization: CONFIRMING_SUPPLIER.id,
};

export function worldStore(db: Database): Store {
  // Apps poll. What was read outside a transaction is kept until the next write.
  const recent = new Map<string, Map<string, unknown>>();
  const one = <Row>(sql: string, key: string): Row | undefined => {
    const kept = db.inTransaction ? undefined : recent.get(sql)?.get(key);
    if (kept) return kept as Row;
    const row = db.query<{ json: string }, [string]>(sql).get(key);
    const found: Row | undefined = row ? JSON.parse(row.json) : undefined;
    if (found && !db.inTransaction) recent.set(sql, (recent.get(sql) ?? new Map()).set(key, found));
    return found;
  };
  const save = (sql: string, ...values: string[]): void => {
    recent.clear();
    db.query(sql).run(...values);
  };
  const newestFirst = <Row>(table: string): Row[] =>
    db
      .query<{ json: string }, []>(`SELECT json FROM ${table} ORDER BY rowid DESC`)
      .all()
      .map(({ json }) => JSON.parse(json));
  // Keys never change, so one that was found once need not be looked up again.
  const callers = new Map<string, Caller>([[DEMO_SUPPLIER.api_key, SUPPLIER]]);

  return {
    addCode: (code, expiresAt) =>
      db.query("INSERT INTO access_codes (code, expires_at) VALUES (?, ?)").run(code, expiresAt),
    redeem(code, now) {
      const row = db
        .query<{ expires_at: number | null; used: number }, [string]>(
          "SELECT * FROM access_codes WHERE code = ?",
        )
        .get(code);
      if (!row) return "unknown";
      if (row.used) return "used";
      if (row.expires_at !== null && now > row.expires_at) return "expired";
      db.query("UPDATE access_codes SET used = 1 WHERE code = ?").run(code);
      return "redeemed";
    },
    addIntegration: (id, apiKey, now, probe) =>
      db.query("INSERT INTO integrations VALUES (?, ?, ?, ?)").run(id, apiKey, now, probe),
    callerOf(apiKey) {
      const row = callers.has(apiKey)
        ? null
        : db.query<{ id: string }, [string]>("SELECT id FROM integrations WHERE api_key = ?").get(apiKey);
      if (row) callers.set(apiKey, repairer(row.id));
      return callers.get(apiKey);
    },
    job: (identity) =>
      "id" in identity
        ? one("SELECT json FROM jobs WHERE id = ?", identity.id)
        : one("SELECT json FROM jobs WHERE external_id = ?", identity.external),
    jobs: () => newestFirst("jobs"),
    saveJob: (job) =>
      save(
        "INSERT INTO jobs VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET json = excluded.json",
        job.id,
        job.external_id,
        JSON.stringify(job),
      ),
    procurement: (id) => one("SELECT json FROM procurements WHERE id = ?", id),
    procurements: () => newestFirst("procurements"),
    saveProcurement: (order) =>
      save(
        "INSERT INTO procurements VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET json = excluded.json",
        order.id,
        JSON.stringify(order),
      ),
    invoice: (procurementId) => one("SELECT json FROM invoices WHERE id = ?", procurementId),
    saveInvoice: (invoice) =>
      save("INSERT INTO invoices VALUES (?, ?)", invoice.procurement_id, JSON.stringify(invoice)),
  };
}
