import { join } from "node:path";
import { openDatabase } from "../../evidence/database.ts";
import type { Api, ApiContext } from "../../sandbox/api.ts";
import { type DispatcherOptions, startDispatcher } from "../../webhooks/dispatcher.ts";
import { deliveryQueue } from "../../webhooks/queue.ts";
import { API_VERSION } from "./credentials.ts";
import { answerApi, isApiRequest } from "./http.ts";
import type { World } from "./method.ts";
import { MIGRATIONS, worldStore } from "./store.ts";

export { openApiDocument } from "./openapi.ts";

export async function startApi({ folder, seed, boundary, log, now }: ApiContext): Promise<Api> {
  const db = openDatabase(join(folder, "world.sqlite"), MIGRATIONS);
  const queue = deliveryQueue(db);
  // The network modules that a delivery needs would slow every start.
  const send: DispatcherOptions["send"] = async (delivery) =>
    (await import("../../webhooks/deliver.ts")).deliver(delivery);
  const dispatcher = startDispatcher({ queue, boundary, log, now, send });
  const inTransaction = db.transaction((work: () => unknown) => work());
  const world: World = {
    store: worldStore(db),
    queue,
    seed,
    boundary,
    now,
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
  return {
    claims: isApiRequest,
    answer: async (visit) => (isApiRequest(visit) ? answerApi(visit, world) : undefined),
    runtimeTools: async () => (await import("./runtime-tools.ts")).runtimeTools(world, log),
    async [Symbol.asyncDispose]() {
      await dispatcher[Symbol.asyncDispose]();
      db.close();
    },
  };
}
