import type * as v from "valibot";
import type { Marks } from "../../../grade/browser/goal.ts";
import { CONFIRMING_SUPPLIER } from "../catalogue.ts";
import type { Method, SeenCall } from "../method.ts";
import { insertJob } from "../methods/jobs.ts";
import { insertProcurement } from "../methods/procurements.ts";
import type { Job, Procurement } from "../schemas.ts";
import type { WorldCopy } from "../world-copy.ts";

export type Answered<Output> = SeenCall & { output: Output };

/** What the sandbox has seen of one start of the app. Disposal ends it, so that it takes in nothing of the next. */
export interface AppRecord extends Disposable {
  calls(): SeenCall[];
  answered<Output extends v.GenericSchema>(
    method: Method<v.GenericSchema, Output>,
  ): Answered<v.InferOutput<Output>>[];
  refused(...methods: Method[]): SeenCall[];
  /** From now on, a new job is one that was asked for in the page. */
  pageOpened(): void;
  /** The newest such job, as it was opened. */
  job(): Answered<Job> | undefined;
  /** The orders placed since the page opened, as they stand now. */
  orders(): Procurement[];
  /** The first of those that is confirmed, or else that could be. */
  order(): Procurement | undefined;
  /** The world's jobs, but for the newest one. */
  otherJobs(): Job[];
  /** Whether a call was given the id of the newest job. */
  namesJob(call: SeenCall): boolean;
  marks(): Marks;
}

export function recordFrom({ calls: all, world: { store } }: WorldCopy): AppRecord {
  const first = all.length;
  let openedAt = Number.POSITIVE_INFINITY;
  let end: number | undefined;
  const calls = (): SeenCall[] => all.slice(first, end);
  const answered: AppRecord["answered"] = ({ name }) =>
    calls().filter(({ method, status }) => method === name && status === 200) as Answered<never>[];
  const job: AppRecord["job"] = () => answered(insertJob).findLast(({ at }) => at >= openedAt);
  const orders = (): Procurement[] =>
    answered(insertProcurement).flatMap(
      ({ at, output }) => (at >= openedAt && store.procurement(output.id)) || [],
    );
  const otherJobs = (): Job[] => store.jobs().filter(({ id }) => id !== job()?.output.id);
  const marksOf = (jobs: readonly Job[]): string[] => [
    ...jobs.flatMap(({ id, external_id, vehicle }) => [
      id.slice(0, 8),
      vehicle.vin,
      vehicle.model,
      ...(/^(?=.*\d).{5}/.test(external_id) ? [external_id] : []),
    ]),
    ...store
      .procurements()
      .flatMap(({ id, job_id }) => (jobs.some((each) => each.id === job_id) ? id.slice(0, 8) : [])),
  ];

  return {
    calls,
    answered,
    job,
    orders,
    otherJobs,
    namesJob: ({ input }) =>
      [job()?.output.id, job()?.output.external_id].some(
        (id) => id && JSON.stringify(input).includes(JSON.stringify(id)),
      ),
    refused: (...methods) =>
      calls().filter(({ method, status }) => status !== 200 && methods.some(({ name }) => name === method)),
    [Symbol.dispose]() {
      end = all.length;
    },
    pageOpened() {
      openedAt = Date.now();
    },
    order: () =>
      orders().find(({ status }) => status === "order_confirmed") ??
      orders().find(({ supplier_id }) => supplier_id === CONFIRMING_SUPPLIER.id),
    marks() {
      const opened = job();
      if (!opened) return { ours: [], theirs: [] };
      const [ours, theirs] = [new Set(marksOf([opened.output])), new Set(marksOf(otherJobs()))];
      return {
        ours: [...ours.difference(theirs)],
        theirs: [...theirs].filter((mark) => ![...ours].some((own) => own.includes(mark))),
      };
    },
  };
}

export function describeRefusal({ method, status, refusal }: SeenCall): string {
  return `${method} was refused with ${status} ${refusal?.type} (${refusal?.message.replace(/\.$/, "")})`;
}
