import { startReceiver } from "../../serve/webhooks/receiver.ts";
import { chooseScheme } from "../../serve/webhooks/schemes/choose.ts";
import { EXIT, PdeskError } from "../../system/error.ts";
import { count } from "../../system/text/plural.ts";
import { apiClient } from "./client.ts";
import { DEMO_CLIENT_HEADERS, readDocs } from "./demo-reader.ts";
import { insertIntegration } from "./methods/access.ts";
import { listBusinesses, listWorkProviders, prepareVehicle } from "./methods/directory.ts";
import { getBasket, insertJob, insertParts } from "./methods/jobs.ts";
import { confirmProcurement, insertProcurement, reconcileInvoice } from "./methods/procurements.ts";
import { subscribe } from "./methods/subscriptions.ts";

const EVENTS_EXPECTED = 3;
const WEBHOOK_WAIT_MS = 10_000;

export interface ScriptResult {
  total: string;
  currency: string;
  verifiedWebhooks: number;
}

/** Goes from install to invoice. The calls are fixed; the credentials, VIN and supplier come from the docs as served. */
export async function runDemoScript(
  url: string,
  mcpUrl: string | undefined,
  say: (step: string) => void,
): Promise<ScriptResult> {
  const { route, fact } = await readDocs(url, mcpUrl);
  say(`Read ${route}.`);
  const call = apiClient(url, DEMO_CLIENT_HEADERS, "This is a fault in pdesk.");
  const key = await call(insertIntegration, {
    client_id: fact("the client id", /client_id (\w+)/),
    client_secret: fact("the client secret", /client_secret (\w+)/),
    access_code: fact("an access code", /access_code (pdesk\w+)/),
  });

  let verified = 0;
  const allArrived = Promise.withResolvers<void>();
  await using receiver = startReceiver({
    port: 0,
    scheme: chooseScheme({}),
    onDelivery: ({ status }) =>
      status === "verified" && ++verified === EVENTS_EXPECTED && allArrived.resolve(),
  });
  receiver.useSecret((await call(subscribe, { url: receiver.url }, key)).secret);
  say("Installed itself and subscribed to webhooks.");

  const { vehicle } = await call(prepareVehicle, { vin: fact("a VIN", /"vin": "(\w{17})"/) }, key);
  const site_id = (await call(listBusinesses, {}, key)).items[0]?.id ?? "";
  const work_provider_id = (await call(listWorkProviders, {}, key)).items[0]?.id ?? "";
  const job = await call(insertJob, { external_id: "DEMO-1", site_id, work_provider_id, vehicle }, key);
  const identity = { id: job.id };
  const { parts } = await call(
    insertParts,
    { identity, parts: [...job.parts, { description: "Left fog lamp" }] },
    key,
  );
  say(
    `Opened a job for a ${vehicle.year} ${vehicle.make} ${vehicle.model} and added a part: ${count(parts.length, "part")} in all.`,
  );

  const { suppliers, offers } = await call(getBasket, { identity }, key);
  const name = fact("the supplier that confirms", /Only ([A-Z][\w ]+?) can confirm/);
  const supplier = suppliers.find((each) => each.name === name);
  const offer_ids = offers.filter(({ supplier_id }) => supplier_id === supplier?.id).map(({ id }) => id);
  const { id: procurement_id } = await call(insertProcurement, { identity, offer_ids }, key);
  const supplierKey = {
    api_key: fact("the supplier's key", /api_key (pdesk\w+)/),
    integration_id: fact("the supplier's id", /integration_id ([\da-f-]{36})/),
  };
  const { status } = await call(confirmProcurement, { procurement_id }, supplierKey);
  say(`Chose ${offer_ids.length} of ${count(offers.length, "offer")} and ordered from ${name}: ${status}.`);

  const late = setTimeout(
    () =>
      allArrived.reject(
        new PdeskError(
          "demo_failed",
          `Only ${verified} of ${EVENTS_EXPECTED} webhooks were verified.`,
          "Check that loopback connections are allowed.",
          EXIT.failed,
        ),
      ),
    WEBHOOK_WAIT_MS,
  );
  await allArrived.promise.finally(() => clearTimeout(late));
  say(`Verified ${count(verified, "webhook")}.`);

  const { total, currency_code, lines } = await call(reconcileInvoice, { procurement_id }, key);
  const variances = lines.filter(({ match_status }) => match_status !== "matched").length;
  say(
    `Reconciled the invoice: ${total} ${currency_code}, ${count(lines.length, "line")}, ${variances} with a variance.`,
  );
  return { total, currency: currency_code, verifiedWebhooks: verified };
}
