import type { Database } from "bun:sqlite";
import { join } from "node:path";
import { openDatabase } from "../../record/database.ts";
import type { Api, ApiContext } from "../../serve/sandbox/api.ts";
import { withoutValues } from "../../serve/sandbox/path-reading.ts";
import { callShapes } from "../../serve/sandbox/shape/call-shape.ts";
import { type DispatcherOptions, startDispatcher } from "../../serve/webhooks/dispatcher.ts";
import { deliveryQueue } from "../../serve/webhooks/queue.ts";
import { API_VERSION } from "./credentials.ts";
import { answerApi, isApiRequest } from "./http.ts";
import type { World } from "./method.ts";
import { MIGRATIONS, worldStore } from "./store.ts";

export { openApiDocument } from "./openapi.ts";

export const WORLD_FILE = "world.sqlite";

export async function startApi(context: ApiContext): Promise<Api> {
  // The network modules that a delivery needs would slow every start.
  const send: DispatcherOptions["send"] = async (delivery) =>
    (await import("../../serve/webhooks/deliver.ts")).deliver(delivery);
  return startWorld(openDatabase(join(context.folder, WORLD_FILE), MIGRATIONS), { ...context, send });
}

export type WorldOptions = Omit<DispatcherOptions, "queue"> & Pick<World, "seed" | "quantities" | "witness">;

/** Runs the API over a database, which it closes in the end. */
export function startWorld(db: Database, options: WorldOptions): Api & { world: World } {
  const { seed, quantities, boundary, log, now, send, witness } = options;
  const queue = deliveryQueue(db);
  const dispatcher = startDispatcher({ queue, boundary, log, now, send });
  const inTransaction = db.transaction((work: () => unknown) => work());
  const world: World = {
    store: worldStore(db),
    queue,
    seed,
    quantities,
    boundary,
    now,
    witness,
    emit(event_type, organization_id, payload) {
      const event_timestamp = new Date(now()).toISOString();
      queue.enqueue({
        message_id: crypto.randomUUID(),
        event_type,
        event_timestamp,
        api_version: API_VERSION,
        organization_id,
        payload,
      });
    },
    change<Result>(work: () => Result): Result {
      const result = inTransaction(work) as Result;
      dispatcher.wake();
      return result;
    },
  };
  const shapeOf = callShapes();
  return {
    world,
    claims: isApiRequest,
    answer: (visit) => (isApiRequest(visit) ? answerApi(visit, world, shapeOf) : Promise.resolve(undefined)),
    shapeOfStray: (visit, body) => shapeOf({ visit, path: withoutValues(visit.path), body }),
    runtimeTools: async () => (await import("./runtime-tools.ts")).runtimeTools(world, log),
    async [Symbol.asyncDispose]() {
      await dispatcher[Symbol.asyncDispose]();
      db.close();
    },
  };
}
