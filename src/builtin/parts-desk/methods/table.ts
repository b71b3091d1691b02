import type { Method } from "../method.ts";
import { insertIntegration, issueAccessCode } from "./access.ts";
import { listBusinesses, listWorkProviders, prepareVehicle } from "./directory.ts";
import { getBasket, getJob, insertJob, insertParts, listJobs } from "./jobs.ts";
import {
  confirmProcurement,
  getProcurement,
  insertProcurement,
  listProcurements,
  listSupplierProcurements,
  reconcileInvoice,
} from "./procurements.ts";
import { subscribe, unsubscribe } from "./subscriptions.ts";

/** Routing, validation, the OpenAPI file and the reference page all come from this list, in this order. */
export const METHODS: readonly Method[] = [
  insertIntegration,
  prepareVehicle,
  listBusinesses,
  listWorkProviders,
  insertJob,
  getJob,
  listJobs,
  insertParts,
  getBasket,
  insertProcurement,
  getProcurement,
  listProcurements,
  listSupplierProcurements,
  confirmProcurement,
  reconcileInvoice,
  issueAccessCode,
  subscribe,
  unsubscribe,
];
