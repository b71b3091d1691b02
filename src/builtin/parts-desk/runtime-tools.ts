import * as v from "valibot";
import type { Log } from "../../record/formats/events.ts";
import type { RuntimeTrace } from "../../serve/sandbox/api.ts";
import type { Tool } from "../../system/http/mcp-tool.ts";
import { CONFIRMING_SUPPLIER } from "./catalogue.ts";
import { Refusal, type World } from "./method.ts";
import { listBusinesses, listWorkProviders, prepareVehicle } from "./methods/directory.ts";
import { getBasket, getJob, insertJob, insertParts, listJobs } from "./methods/jobs.ts";
import {
  confirmProcurement,
  insertProcurement,
  listProcurements,
  reconcileInvoice,
} from "./methods/procurements.ts";
import { intent, methodCaller } from "./runtime-session.ts";

const text = (description: string): v.GenericSchema<string> =>
  v.pipe(v.string(), v.nonEmpty("must not be empty"), v.maxLength(200), v.description(description));
const job_id = text("The job's id, from open_job or list_jobs.");
const byOrder = v.object({ order_id: text("The order's id, from place_order or get_job.") });
const FIND_JOB = {
  not_found: "Call list_jobs for a job's id and get_job for its parts, or open_job to start one.",
};
const { name: CONFIRMER } = CONFIRMING_SUPPLIER;

/** What a parts manager would ask for. The tools take care of keys, scopes, whole lists and offer ids. */
export function runtimeTools(world: World, log: Log): Tool<RuntimeTrace>[] {
  const call = methodCaller(world, log);
  return [
    intent({
      name: "open_job",
      description:
        "Open a repair job for a vehicle. Gives the job with the parts estimated to need replacing.",
      input: v.object({
        vin: text("The vehicle's 17-character VIN."),
        reference: v.optional(text("The shop's own job number.")),
      }),
      advice: {
        bad_request: "Check the VIN and call open_job again.",
        job_already_exists: "Call list_jobs to find that job, or give another reference.",
      },
      run({ vin, reference = `JOB-${crypto.randomUUID().slice(0, 8)}` }) {
        const { vehicle } = call(prepareVehicle, { vin: vin.trim() });
        const [site_id = "", work_provider_id = ""] = [
          call(listBusinesses, {}),
          call(listWorkProviders, {}),
        ].map(({ items }) => items[0]?.id);
        const { id, parts } = call(insertJob, { external_id: reference, site_id, work_provider_id, vehicle });
        return {
          job_id: id,
          reference,
          vehicle,
          parts,
          next: "Change the parts with add_part or remove_part, or call get_offers.",
        };
      },
    }),
    intent({
      name: "list_jobs",
      description: "List the shop's jobs, newest first.",
      input: v.object({}),
      readOnly: true,
      advice: {},
      run: () => ({
        jobs: call(listJobs, {}).items.map(({ id, external_id, vehicle }) => ({
          job_id: id,
          reference: external_id,
          vehicle,
        })),
        next: "Call get_job for one of them, or open_job for a new one.",
      }),
    }),
    intent({
      name: "get_job",
      description: "Show a job with its parts and its orders.",
      input: v.object({ job_id }),
      readOnly: true,
      advice: FIND_JOB,
      run({ job_id: id }) {
        const { vehicle, parts } = call(getJob, { identity: { id } });
        const placed = call(listProcurements, {}).items.filter((order) => order.job_id === id);
        const orders = placed.map(({ id: order_id, supplier_name, status, subtotal }) => ({
          order_id,
          supplier_name,
          status,
          subtotal,
        }));
        const next =
          orders.length > 0
            ? "Call confirm_order for a requested order, or reconcile_invoice for a confirmed one."
            : "Call get_offers.";
        return { job_id: id, vehicle, parts, orders, next };
      },
    }),
    intent({
      name: "add_part",
      description: "Add a part to a job. The other parts are kept.",
      input: v.object({ job_id, description: text("What the part is."), quantity: v.optional(v.number()) }),
      advice: FIND_JOB,
      run({ job_id: id, ...part }) {
        const { parts } = call(getJob, { identity: { id } });
        return {
          ...call(insertParts, { identity: { id }, parts: [...parts, part] }),
          next: "Call get_offers.",
        };
      },
    }),
    intent({
      name: "remove_part",
      description: "Take a part off a job. The other parts are kept.",
      input: v.object({ job_id, part_id: text("The part's id, from get_job.") }),
      advice: FIND_JOB,
      run({ job_id: id, part_id }) {
        const { parts } = call(getJob, { identity: { id } });
        const kept = parts.filter((part) => part.id !== part_id);
        if (kept.length === parts.length)
          throw new Refusal("not_found", "The job has no part with this part_id.");
        return { ...call(insertParts, { identity: { id }, parts: kept }), next: "Call get_offers." };
      },
    }),
    intent({
      name: "get_offers",
      description: "Show each supplier's prices for a job's parts, with the recommended offers marked.",
      input: v.object({ job_id }),
      readOnly: true,
      advice: FIND_JOB,
      run({ job_id: id }) {
        const names = new Map(
          call(getJob, { identity: { id } }).parts.map((part) => [part.id, part.description]),
        );
        const basket = call(getBasket, { identity: { id } });
        const suppliers = basket.suppliers.map(({ id: supplier, name }) => ({
          name,
          can_confirm: name === CONFIRMER,
          offers: basket.offers
            .filter((offer) => offer.supplier_id === supplier)
            .map(({ id: _offer, supplier_id: _supplier, ...offer }) => ({
              part: names.get(offer.part_id),
              ...offer,
            })),
        }));
        return {
          prices: "NZD for one unit, without GST",
          suppliers,
          next: "Call place_order. Only a supplier with can_confirm gets as far as an invoice.",
        };
      },
    }),
    intent({
      name: "place_order",
      description: "Order a job's parts from one supplier.",
      input: v.object({
        job_id,
        supplier: v.optional(text(`A supplier's name. The default is ${CONFIRMER}.`)),
        part_ids: v.optional(
          v.pipe(v.array(v.string()), v.description("The default is every part that is not yet ordered.")),
        ),
      }),
      advice: {
        ...FIND_JOB,
        bad_request:
          "Call get_offers for the suppliers and part ids, or get_job for the orders already placed.",
      },
      run({ job_id: id, supplier: name = CONFIRMER, part_ids }) {
        const { parts } = call(getJob, { identity: { id } });
        const { suppliers, offers } = call(getBasket, { identity: { id } });
        const supplier = suppliers.find((each) => each.name.toLowerCase() === name.trim().toLowerCase());
        if (!supplier)
          throw new Refusal(
            "bad_request",
            `The suppliers are ${suppliers.map((each) => each.name).join(", ")}.`,
          );
        const wanted = new Set(
          part_ids ?? parts.filter(({ status }) => status === "estimated").map((part) => part.id),
        );
        const offer_ids = offers
          .filter((offer) => offer.supplier_id === supplier.id && wanted.has(offer.part_id))
          .map((offer) => offer.id);
        if (offer_ids.length < wanted.size)
          throw new Refusal("bad_request", "A part id is not one of this job's.");
        if (offer_ids.length === 0)
          throw new Refusal("bad_request", "No part is left to order. To order one again, give part_ids.");
        const { id: order_id, ...order } = call(insertProcurement, { identity: { id }, offer_ids });
        const next =
          supplier.name === CONFIRMER
            ? "Call confirm_order."
            : `This supplier cannot confirm. Call place_order with these part_ids and ${CONFIRMER}.`;
        return { order_id, ...order, next };
      },
    }),
    intent({
      name: "confirm_order",
      description: "Have the supplier confirm an order, which locks it in. Safe to repeat.",
      input: byOrder,
      advice: {
        not_found: `Call get_job to check the order. Only ${CONFIRMER} confirms: if it is another's, call place_order again with its part_ids.`,
      },
      run: ({ order_id }) => ({
        order_id,
        status: call(confirmProcurement, { procurement_id: order_id }).status,
        next: "Call reconcile_invoice.",
      }),
    }),
    intent({
      name: "reconcile_invoice",
      description:
        "Match the supplier's invoice against a confirmed order. Gives the total and each line's match status.",
      input: byOrder,
      goal: true,
      advice: {
        not_found: "Call get_job for the job's orders.",
        not_confirmed: "Call confirm_order with this order_id, then this again.",
      },
      run: ({ order_id }) => ({
        invoice: call(reconcileInvoice, { procurement_id: order_id }),
        next: "The job is settled. Tell the user the total and any line that is not matched.",
      }),
    }),
  ];
}
