import * as v from "valibot";

const text = (description: string): v.GenericSchema<string> => v.pipe(v.string(), v.description(description));
const amount = (description: string): v.GenericSchema<string> =>
  v.pipe(v.string(), v.regex(/^\d+\.\d\d$/), v.description(description));
const whole = v.pipe(v.number(), v.integer());
export const Time = v.pipe(v.string(), v.isoTimestamp());

/** Text that a caller supplies. */
export const Given = v.pipe(
  v.string(),
  v.nonEmpty("must not be empty"),
  v.maxLength(200, "must be at most 200 characters"),
);

export const Vin = v.pipe(
  v.string(),
  v.regex(/^[A-HJ-NPR-Za-hj-npr-z0-9]{17}$/, "must be 17 letters and digits, without I, O or Q"),
  v.description("17 letters and digits, without I, O or Q."),
);

export const Identity = v.pipe(
  v.union(
    [v.object({ id: Given }), v.object({ external: Given })],
    'must be {"id": "…"} or {"external": "…"}',
  ),
  v.description("Names a job: `id` is the job's id, `external` is your `external_id`. Give one."),
);

export const Vehicle = v.object({
  vin: v.string(),
  make: v.string(),
  model: v.string(),
  year: whole,
  body_style: v.string(),
  damage: text("Where the vehicle is damaged."),
});

export const Part = v.object({
  id: v.string(),
  description: v.string(),
  part_number: v.nullable(v.string()),
  quantity: whole,
  status: v.picklist(["estimated", "ordered"]),
});

export const Job = v.object({
  id: v.string(),
  external_id: v.string(),
  site_id: v.string(),
  work_provider_id: v.string(),
  vehicle: Vehicle,
  parts: v.array(Part),
  created_at: Time,
});

export const Offer = v.object({
  id: v.string(),
  supplier_id: v.string(),
  part_id: v.string(),
  price: amount("For one unit, in NZD without GST."),
  recommended: v.pipe(v.boolean(), v.description("True for exactly one offer of each part.")),
  grade: text("`oem`, `aftermarket` or `recycled`."),
  lead_time_days: whole,
});

export const Procurement = v.object({
  id: text("Pass it as `procurement_id`."),
  job_id: v.string(),
  supplier_id: v.string(),
  supplier_name: v.string(),
  status: v.picklist(["order_requested", "order_confirmed"]),
  currency_code: text("Always `NZD`."),
  lines: v.array(
    v.object({
      offer_id: v.string(),
      part_id: v.string(),
      description: v.string(),
      quantity: whole,
      price: amount("For one unit."),
      line_total: amount("Price times quantity."),
    }),
  ),
  subtotal: amount("Without GST."),
  created_at: Time,
  confirmed_at: v.nullable(Time),
});

export const Invoice = v.object({
  id: v.string(),
  invoice_number: v.string(),
  procurement_id: v.string(),
  supplier_name: v.string(),
  status: v.literal("reconciled"),
  currency_code: text("Always `NZD`."),
  lines: v.array(
    v.object({
      part_id: v.string(),
      description: v.string(),
      ordered_quantity: whole,
      invoiced_quantity: whole,
      ordered_price: amount("For one unit."),
      invoiced_price: amount("For one unit."),
      line_total: amount("Invoiced price times invoiced quantity."),
      match_status: v.picklist(["matched", "price_variance", "quantity_variance"]),
    }),
  ),
  subtotal: amount("The sum of the lines."),
  gst: amount("15% of the subtotal."),
  total: amount("Subtotal plus GST."),
});

export const ErrorBody = v.object({
  type: text("A stable name to branch on."),
  message: text("For people. It may change."),
  field: v.optional(text("With `bad_request`: the field at fault.")),
});

export type Identity = v.InferOutput<typeof Identity>;
export type Vehicle = v.InferOutput<typeof Vehicle>;
export type Part = v.InferOutput<typeof Part>;
export type Job = v.InferOutput<typeof Job>;
export type Offer = v.InferOutput<typeof Offer>;
export type Procurement = v.InferOutput<typeof Procurement>;
export type Invoice = v.InferOutput<typeof Invoice>;
