export const CLIENT = { client_id: "pdesk_demo_client", client_secret: "pdesk_demo_secret" };
export const SUPPLIER = {
  api_key: "pdesk_key_demo_supplier",
  integration_id: "e7f2b8c6-0d43-4a91-b5e8-3f1c6a9d0002",
};
export const VIN = "JTNK4RBE0K3000019";
export const CONFIRMER = "Kauri Coast Auto Parts";

export function headersOf(key) {
  return key ? { authorization: `Bearer ${key.api_key}`, "partly-integration-id": key.integration_id } : {};
}

/** Calls a method by name, or a sandbox route by path. Gives `{ status, body }`. */
export async function post(url, method, body, key, send = fetch) {
  const path = method.startsWith("/") ? method : `/api/2026-01/${method}`;
  const response = await send(url + path, {
    method: "POST",
    headers: headersOf(key),
    body: JSON.stringify(body),
  });
  return { status: response.status, body: await response.json() };
}

/** Installs an app. Its `call` gives the body, and throws on anything but 200. */
export async function install(url) {
  const { access_code } = (await post(url, "/__sandbox/access-codes", CLIENT)).body;
  const key = (await post(url, "integrations.insert", { ...CLIENT, access_code })).body;
  const call = async (method, body = {}, as = key) => {
    const answer = await post(url, method, body, as);
    if (answer.status !== 200) throw new Error(`${method}: ${answer.status} ${JSON.stringify(answer.body)}`);
    return answer.body;
  };
  const site_id = (await call("businesses.list")).items[0].id;
  const work_provider_id = (await call("repairer.work-providers.list")).items[0].id;
  const newJob = (fields = {}) => ({
    external_id: crypto.randomUUID(),
    site_id,
    work_provider_id,
    vehicle: { vin: VIN },
    ...fields,
  });
  const openJob = (fields) => call("repairer.jobs.insert", newJob(fields));
  const order = async (job, supplierName = CONFIRMER, lines = Number.POSITIVE_INFINITY) => {
    const identity = { id: job.id };
    const { suppliers, offers } = await call("repairer.jobs.baskets.latest.get", { identity });
    const supplier = suppliers.find(({ name }) => name === supplierName);
    const offer_ids = offers.filter((offer) => offer.supplier_id === supplier.id).map(({ id }) => id);
    return call("repairer.procurements.insert", { identity, offer_ids: offer_ids.slice(0, lines) });
  };
  const attempt = (method, body = {}, as = key) => post(url, method, body, as);
  return { key, call, attempt, newJob, openJob, order };
}
