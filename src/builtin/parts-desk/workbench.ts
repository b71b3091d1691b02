import type { Action, Happening, Workbench, WorkbenchContext } from "../../grade/review/workbench.ts";
import { describeAnswer } from "../../serve/webhooks/post.ts";
import { chooseScheme } from "../../serve/webhooks/schemes/choose.ts";
import { count } from "../../system/text/plural.ts";
import { offersFor, REPAIRER_ORGANIZATION, SUPPLIERS } from "./catalogue.ts";
import { surveyFiles, URL_VARIABLE } from "./grading/app-files.ts";
import { sendBad } from "./grading/bad-deliveries.ts";
import type { SeenCall } from "./method.ts";
import { startWorldCopy, type WorldCopy } from "./world-copy.ts";

export async function openWorkbench(context: WorkbenchContext): Promise<Workbench> {
  const { mayDeliverTo } = context;
  const world = await startWorldCopy(context);
  const gate = { isHolding: false };
  world.hold(() => gate.isHolding);
  const renew: Action = {
    label: "Make the demo code unused again",
    run() {
      world.renewDemoCode();
      return "The demo code is unused.";
    },
  };
  return {
    url: world.url,
    serves: () => true,
    startOptions: () => ({ env: { [URL_VARIABLE]: world.url } }),
    keyFiles: (app) => surveyFiles(app.folder, world.earlierKeys).keyFiles,
    reset: world.renewDemoCode,
    actions: [...deliveryActions(world, gate, mayDeliverTo), renew],
    alert: () => (gate.isHolding ? heldText(world) : undefined),
    traffic: () => trafficOf(world),
    record: () => recordOf(world),
    receivers: () =>
      world
        .subscriptions()
        .filter(({ url }) => mayDeliverTo(new URL(url)))
        .reverse()
        .map((subscription) => ({
          id: String(subscription.id),
          url: subscription.url,
          label: subscription.organization === REPAIRER_ORGANIZATION ? "as the repairer" : "as the supplier",
          scheme: chooseScheme(),
          secret: subscription.secret,
          payload: () => ({ ...world.sampleEvent(subscription) }),
        })),
    [Symbol.asyncDispose]: () => world[Symbol.asyncDispose](),
  };
}

function heldText(world: WorldCopy): string {
  const events = world.held().map(({ event }) => event.event_type);
  const waiting = events.length > 0 ? `${events.length} so far: ${events.join(", ")}` : "none so far";
  return `Deliveries are being held, so the app hears nothing until you release them (${waiting}).`;
}

function deliveryActions(
  world: WorldCopy,
  gate: { isHolding: boolean },
  mayDeliverTo: (url: URL) => boolean,
): Action[] {
  return [
    {
      label: "Hold deliveries",
      run() {
        gate.isHolding = true;
        return "Deliveries are held from now on. Place an order in the app.";
      },
    },
    {
      label: "Send bad copies of them",
      async run() {
        const sent = await sendBad(
          world.held().filter(({ url }) => mayDeliverTo(new URL(url))),
          world.send,
        );
        const answers = new Set(sent.map(({ name, answer }) => `${name}: ${describeAnswer(answer)}`));
        return sent.length > 0
          ? `The app answered ${[...answers].join(", ")}.`
          : "No delivery about an order is held.";
      },
    },
    {
      label: "Release them",
      async run() {
        gate.isHolding = false;
        const answered = (await world.release(() => true)).filter(
          ({ attempt }) => attempt.kind === "answered",
        );
        return `${count(answered.length, "delivery", "deliveries")} reached the app. No more are held.`;
      },
    },
  ];
}

/** The latest calls and deliveries, the newest first. Reads that repeat, as a poll's do, are shown once. */
function trafficOf({ calls, deliveries }: WorldCopy): Happening[] {
  const answered = deliveries.flatMap(({ at, event, attempt }) =>
    attempt.kind === "answered" ? [{ at, text: `delivered ${event.event_type}: ${attempt.status}` }] : [],
  );
  const isRead = ({ method, status }: SeenCall): boolean => status === 200 && /\.(get|list)$/.test(method);
  const latestReads = new Set(new Map(calls.filter(isRead).map((call) => [call.method, call])).values());
  const called = calls
    .filter((call) => !isRead(call) || latestReads.has(call))
    .map(({ at, method, status }) => ({ at, text: `${method}: ${status}` }));
  return [...called, ...answered].sort((a, b) => a.at - b.at).reverse();
}

/** What the sandbox holds of the newest job, for a reviewer to hold the app's page against. */
function recordOf({ world: { store, seed } }: WorldCopy): string[] {
  const [job] = store.jobs();
  if (!job) return [];
  const nameOf = (id: string): string | undefined => SUPPLIERS.find((supplier) => supplier.id === id)?.name;
  const parts = job.parts.map((part) => {
    const offers = offersFor(part, seed).map(
      ({ supplier_id, price, recommended }) =>
        `${nameOf(supplier_id)} ${price}${recommended ? " (recommended)" : ""}`,
    );
    return `${part.quantity} × ${part.description}: ${offers.join(", ")}`;
  });
  const orders = store
    .procurements()
    .filter(({ job_id }) => job_id === job.id)
    .flatMap(({ id, supplier_name, status }) => {
      const invoice = store.invoice(id);
      const lines = invoice?.lines.map(({ description, match_status }) => `${description} ${match_status}`);
      return [
        `Order with ${supplier_name}: ${status}`,
        ...(invoice ? [`Invoice of ${invoice.total}: ${lines?.join(", ")}`] : []),
      ];
    });
  return [`The newest job is ${job.external_id}, VIN ${job.vehicle.vin}`, ...parts, ...orders];
}
