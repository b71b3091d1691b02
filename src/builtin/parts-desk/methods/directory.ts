import * as v from "valibot";
import { CONFIRMING_SUPPLIER, EXAMPLE_VIN, SITES, vehicleOf, WORK_PROVIDERS } from "../catalogue.ts";
import { method } from "../method.ts";
import { Vehicle, Vin } from "../schemas.ts";

const Named = { id: v.string(), name: v.string() };

export const prepareVehicle = method({
  name: "tier1.prepare",
  description: "Decodes a VIN. Pass the `vehicle` on to `repairer.jobs.insert`.",
  scope: "repairer",
  input: v.object({ vin: Vin }),
  output: v.object({ vehicle: Vehicle }),
  example: { vin: EXAMPLE_VIN },
  run: ({ vin }) => ({ vehicle: vehicleOf(vin) }),
});

export const listBusinesses = method({
  name: "businesses.list",
  description:
    "Lists the businesses that your key acts for. For a repairer these are its sites: an `id` is a job's `site_id`.",
  scope: "any",
  input: v.object({}),
  output: v.object({ items: v.array(v.object({ ...Named, city: v.optional(v.string()) })) }),
  example: {},
  run: (_input, _world, { caller }) => ({
    items: caller.scope === "repairer" ? SITES : [CONFIRMING_SUPPLIER],
  }),
});

export const listWorkProviders = method({
  name: "repairer.work-providers.list",
  description: "Lists who can pay for a repair. An `id` is a job's `work_provider_id`.",
  scope: "repairer",
  input: v.object({}),
  output: v.object({ items: v.array(v.object(Named)) }),
  example: {},
  run: () => ({ items: WORK_PROVIDERS }),
});
