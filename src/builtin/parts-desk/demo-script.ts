import { linksOfHtml, textOfHtml } from "../../serve/docs/html-reading.ts";
import { retargetLinks } from "../../serve/docs/markdown-links.ts";
import { startReceiver } from "../../serve/webhooks/receiver.ts";
import { chooseScheme } from "../../serve/webhooks/schemes/choose.ts";
import { EXIT, PdeskError } from "../../system/error.ts";
import { asArray, asObject } from "../../system/json.ts";
import { count } from "../../system/text/plural.ts";
import { apiClient } from "./client.ts";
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

const DEMO_CLIENT_HEADERS = { "user-agent": "pdesk-demo-script" };
const WANTED = ["authentication", "quickstart", "lifecycle", "webhooks"];

interface Reading {
  /** How the pages were found and read, for the demo's narration. */
  route: string;
  /** The first group of a pattern in what was read. Throws if the docs do not say. */
  fact(what: string, pattern: RegExp): string;
}

/** Reads the docs as a simple agent might: the cheaper surfaces first, then HTML. It is not told which mode it is in. */
async function readDocs(url: string, mcpUrl: string | undefined): Promise<Reading> {
  const get = async (path: string): Promise<string | undefined> => {
    const response = await fetch(url + path, { headers: DEMO_CLIENT_HEADERS, proxy: false });
    return response.ok ? response.text() : undefined;
  };
  const index = await get("/llms.txt");
  const links = index === undefined ? linksOfHtml((await get("/")) ?? "").anchors : [];
  retargetLinks(index ?? "", (link) => void links.push(link));
  const pages = WANTED.flatMap((name) => links.find((link) => link.includes(`/${name}`)) ?? []);

  const texts: string[] = [];
  let markdown = true;
  for (const page of pages) {
    const viaMcp =
      mcpUrl && page.includes("/webhooks")
        ? await readOverMcp(mcpUrl, "verify a webhook signature")
        : undefined;
    const source: string | undefined =
      viaMcp ?? (markdown ? await get(page.replace(/(\.md)?$/, ".md")) : undefined);
    markdown &&= source !== undefined;
    texts.push(source?.replace(/[`*|]/g, " ").replace(/\s+/g, " ") ?? textOfHtml((await get(page)) ?? ""));
  }
  await get("/openapi.json");

  return {
    route: `${pages.length} pages, found through ${index === undefined ? "HTML links" : "/llms.txt"} and read as ${markdown ? "Markdown" : "HTML"}${mcpUrl ? ", one of them through the Docs MCP" : ""}`,
    fact(what, pattern) {
      const found = pattern.exec(texts.join(" "))?.[1];
      if (found === undefined)
        throw new PdeskError(
          "demo_failed",
          `The docs did not give ${what}.`,
          "Run `pdesk trace`.",
          EXIT.failed,
        );
      return found;
    },
  };
}

async function readOverMcp(url: string, query: string): Promise<string> {
  const rpc = async (method: string, params: unknown): Promise<string> => {
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
    const response = await fetch(url, { method: "POST", headers: DEMO_CLIENT_HEADERS, body, proxy: false });
    const { content } = asObject(asObject(await response.json()).result);
    return String(asObject(asArray(content)[0]).text);
  };
  await rpc("initialize", {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "pdesk-demo-script", version: "1" },
  });
  const hits = await rpc("tools/call", { name: "search_docs", arguments: { query } });
  return rpc("tools/call", { name: "get_doc", arguments: { page: /\((\/[^)]+)\)/.exec(hits)?.[1] } });
}
