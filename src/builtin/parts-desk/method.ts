import type * as v from "valibot";
import type { Boundary } from "../../serve/webhooks/boundary.ts";
import type { Queue } from "../../serve/webhooks/queue.ts";
import { API_VERSION } from "./credentials.ts";
import type { Caller, Scope, Store } from "./store.ts";

export const STATUS_OF = {
  bad_request: 400,
  unauthorized: 401,
  invalid_client: 401,
  invalid_access_code: 401,
  forbidden: 403,
  not_found: 404,
  method_not_allowed: 405,
  job_already_exists: 409,
  not_confirmed: 409,
  too_many_subscriptions: 409,
  payload_too_large: 413,
  mixed_suppliers: 422,
} as const;

export type ErrorType = keyof typeof STATUS_OF;

/** An error answer. Throwing one rolls back whatever the method had changed. */
export class Refusal {
  constructor(
    readonly type: ErrorType,
    readonly message: string,
    readonly field?: string,
    /** Whether the field was given, as an empty string or list. */
    readonly isFieldEmpty = false,
  ) {}
}

export const EVENT_TYPES = {
  "repairer.job.inserted": "A job was opened. Sent to the repairer.",
  "repairer.procurement.requested": "An order was placed. Sent to the repairer.",
  "repairer.procurement.confirmed": "The supplier confirmed an order. Sent to the repairer.",
  "supplier.procurement.confirmed": "The supplier confirmed an order. Sent to the supplier.",
} as const;

/** The state of one trial's world, and its means. */
export interface World {
  store: Store;
  queue: Queue;
  seed: string;
  /** For the estimated parts of a new job, in place of the catalogue's. */
  quantities?: readonly number[];
  boundary: Boundary;
  now(): number;
  emit(type: keyof typeof EVENT_TYPES, organization: string, payload: unknown): void;
  /** Runs a change in one transaction, then sends the events that it emitted. */
  change<Result>(work: () => Result): Result;
  /** Told of every call over HTTP. */
  witness?(call: SeenCall): void;
}

/** A call with what the log leaves out. It holds keys, so it stays in memory. */
export interface SeenCall {
  at: number;
  method: string;
  status: number;
  /** Empty where no key was accepted. */
  integration: string;
  input: unknown;
  output?: unknown;
  refusal?: Refusal;
}

export interface Call {
  /** For a method that needs no key, nobody in particular. */
  caller: Caller;
  /** Whether it came through a proxy or tunnel. */
  remote: boolean;
  /** Whether it is pdesk's own. */
  probe: boolean;
}

export interface Method<
  Input extends v.GenericSchema = v.GenericSchema,
  Output extends v.GenericSchema = v.GenericSchema,
> {
  name: string;
  /** For the sandbox's own routes, which stand outside the versioned API. */
  path?: string;
  description: string;
  scope: Scope | "any" | "none";
  input: Input;
  output: Output;
  example: v.InferInput<Input>;
  /** Its own errors, each with when it happens. */
  errors?: Partial<Record<ErrorType, string>>;
  writes?: true;
  extension?: true;
  bareErrors?: true;
  run(input: v.InferOutput<Input>, world: World, call: Call): v.InferOutput<Output>;
}

/** Ties the types of `run` to the schemas. */
export function method<Input extends v.GenericSchema, Output extends v.GenericSchema>(
  definition: Method<Input, Output>,
): Method<Input, Output> {
  return definition;
}

export function pathOf({ name, path }: Method): string {
  return path ?? `/api/${API_VERSION}/${name}`;
}
