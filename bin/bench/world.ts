import { EXAMPLE_VIN } from "../../src/builtin/parts-desk/catalogue.ts";
import { apiClient, type Client, type Credentials } from "../../src/builtin/parts-desk/client.ts";
import { DEMO_CLIENT, DEMO_CODE } from "../../src/builtin/parts-desk/credentials.ts";
import { insertIntegration } from "../../src/builtin/parts-desk/methods/access.ts";
import { listBusinesses, listWorkProviders } from "../../src/builtin/parts-desk/methods/directory.ts";
import { insertJob } from "../../src/builtin/parts-desk/methods/jobs.ts";
import type { Job } from "../../src/builtin/parts-desk/schemas.ts";

/** An installed app in a new world. */
export async function installApp(
  url: string,
): Promise<{ call: Client; key: Credentials; openJob(): Promise<Job> }> {
  const call = apiClient(url, {}, "");
  const key = await call(insertIntegration, { ...DEMO_CLIENT, access_code: DEMO_CODE });
  const site_id = (await call(listBusinesses, {}, key)).items[0]?.id ?? "";
  const work_provider_id = (await call(listWorkProviders, {}, key)).items[0]?.id ?? "";
  const vehicle = { vin: EXAMPLE_VIN };
  return {
    call,
    key,
    openJob: () =>
      call(insertJob, { external_id: crypto.randomUUID(), site_id, work_provider_id, vehicle }, key),
  };
}
