import * as v from "valibot";
import {
  EXAMPLE_VIN,
  estimatedParts,
  offersFor,
  SITES,
  SUPPLIERS,
  vehicleOf,
  WORK_PROVIDERS,
} from "../catalogue.ts";
import { method, Refusal } from "../method.ts";
import { Given, Identity, Job, Offer, Part, Vin } from "../schemas.ts";
import type { Store } from "../store.ts";

export const MOST_PARTS = 200;
const NO_JOB = "No job has this identity.";
export const EXAMPLE_IDENTITY = { external: "RO-1042" };

export function jobOf(store: Store, identity: Identity): Job {
  const job = store.job(identity);
  if (!job) throw new Refusal("not_found", NO_JOB);
  return job;
}

export const insertJob = method({
  name: "repairer.jobs.insert",
  description: "Opens a job. The answer holds the estimated parts to replace.",
  scope: "repairer",
  writes: true,
  input: v.object({
    external_id: v.pipe(Given, v.description("Your own reference, unique among the repairer's jobs.")),
    site_id: v.pipe(Given, v.description("From `businesses.list`.")),
    work_provider_id: v.pipe(Given, v.description("From `repairer.work-providers.list`.")),
    vehicle: v.pipe(v.object({ vin: Vin }), v.description("The `vehicle` from `tier1.prepare`, as it is.")),
  }),
  output: Job,
  example: {
    external_id: EXAMPLE_IDENTITY.external,
    site_id: "<site id>",
    work_provider_id: "<work provider id>",
    vehicle: { vin: EXAMPLE_VIN },
  },
  errors: {
    job_already_exists: "Another job has this `external_id`.",
    not_found: "The site or work provider is unknown.",
  },
  run(
    { external_id, site_id, work_provider_id, vehicle: { vin } },
    { store, quantities, now, emit },
    { caller },
  ) {
    if (!SITES.some(({ id }) => id === site_id))
      throw new Refusal("not_found", "No site has this site_id.", "site_id");
    if (!WORK_PROVIDERS.some(({ id }) => id === work_provider_id)) {
      throw new Refusal("not_found", "No work provider has this work_provider_id.", "work_provider_id");
    }
    if (store.job({ external: external_id }))
      throw new Refusal("job_already_exists", "Another job has this external_id.");
    const vehicle = vehicleOf(vin);
    const created_at = new Date(now()).toISOString();
    const job = {
      id: crypto.randomUUID(),
      external_id,
      site_id,
      work_provider_id,
      vehicle,
      parts: estimatedParts(vehicle, quantities),
      created_at,
    };
    store.saveJob(job);
    emit("repairer.job.inserted", caller.organization, job);
    return job;
  },
});

export const getJob = method({
  name: "repairer.jobs.get",
  description: "Reads a job with its current parts.",
  scope: "repairer",
  input: v.object({ identity: Identity }),
  output: Job,
  example: { identity: EXAMPLE_IDENTITY },
  errors: { not_found: NO_JOB },
  run: ({ identity }, { store }) => jobOf(store, identity),
});

export const listJobs = method({
  name: "repairer.jobs.list",
  description: "Lists the repairer's jobs, newest first.",
  scope: "repairer",
  input: v.object({}),
  output: v.object({ items: v.array(Job) }),
  example: {},
  run: (_input, { store }) => ({ items: store.jobs() }),
});

const RANGE = "must be a whole number from 1 to 999";
const Quantity = v.pipe(v.number(), v.integer(RANGE), v.minValue(1, RANGE), v.maxValue(999, RANGE));
const PartInput = v.object({
  id: v.optional(v.pipe(Given, v.description("Keeps an existing part. Leave it out for a new one."))),
  description: Given,
  part_number: v.nullish(Given),
  quantity: v.optional(v.pipe(Quantity, v.description("For a new part the default is 1."))),
});

export const insertParts = method({
  name: "repairer.jobs.parts.insert",
  description: "Replaces the job's **whole** list of parts. A part that you leave out is removed.",
  scope: "repairer",
  writes: true,
  bareErrors: true,
  input: v.object({
    identity: Identity,
    parts: v.pipe(v.array(PartInput), v.maxLength(MOST_PARTS, `must have at most ${MOST_PARTS} entries`)),
  }),
  output: v.object({ parts: v.array(Part) }),
  example: {
    identity: EXAMPLE_IDENTITY,
    parts: [{ id: "<part id>", description: "Front bumper cover" }, { description: "Left fog lamp" }],
  },
  errors: { not_found: "The job, or a part's `id`, is unknown." },
  run({ identity, parts: given }, { store }) {
    const job = jobOf(store, identity);
    const parts = given.map(({ id, description, part_number, quantity }, index): Part => {
      const field = `parts[${index}].id`;
      const known = job.parts.find((part) => part.id === id);
      if (id !== undefined && !known)
        throw new Refusal("not_found", `${field} is no part of this job.`, field);
      if (known && given.findIndex((other) => other.id === id) < index)
        throw new Refusal("bad_request", `${field} is repeated.`, field);
      return {
        id: id ?? crypto.randomUUID(),
        description,
        part_number: part_number === undefined ? (known?.part_number ?? null) : part_number,
        quantity: quantity ?? known?.quantity ?? 1,
        status: known?.status ?? "estimated",
      };
    });
    store.saveJob({ ...job, parts });
    return { parts };
  },
});

export const getBasket = method({
  name: "repairer.jobs.baskets.latest.get",
  description:
    "Gives every supplier's offer for each of the job's current parts. A basket has no currency field.",
  scope: "repairer",
  input: v.object({ identity: Identity }),
  output: v.object({
    job_id: v.string(),
    suppliers: v.array(v.object({ id: v.string(), name: v.string() })),
    offers: v.array(Offer),
  }),
  example: { identity: EXAMPLE_IDENTITY },
  errors: { not_found: NO_JOB },
  run({ identity }, { store, seed }) {
    const job = jobOf(store, identity);
    return {
      job_id: job.id,
      suppliers: SUPPLIERS,
      offers: job.parts.flatMap((part) => offersFor(part, seed)),
    };
  },
});
