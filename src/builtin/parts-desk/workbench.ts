import type { Action, Happening, Workbench, WorkbenchOptions } from "../../grade/workbench.ts";
import type { HeldTrial } from "../../record/held-trial.ts";
import type { Scenario } from "../../serve/sandbox/scenario.ts";
import { describeAnswer } from "../../serve/webhooks/post.ts";
import { isLoopbackHost } from "../../system/http/hosts.ts";
import { UNCONFINED } from "../../system/process/confinement.ts";
import { confinementIfPossible } from "../../system/process/find-confinement.ts";
import { count } from "../../system/text/plural.ts";
import { offersFor, REPAIRER_ORGANIZATION, SUPPLIERS } from "./catalogue.ts";
import { sendBad } from "./grading/bad-deliveries.ts";
import type { SeenCall } from "./method.ts";
import type { ReviewedApp } from "./reviewed-app.ts";
import { startWorldCopy, type WorldCopy } from "./world-copy.ts";

const WHAT_TO_SEE = {
  1: "Started without the files that hold an earlier key, it calls integrations.insert, and then opens a job. If it cannot, judge the rest with the files back.",
  2: "The page shows the job's parts. An added part is in the sandbox's record, and the earlier ones still are.",
  3: "The page shows suppliers, with the prices in the sandbox's record.",
  4: "Clicks in the page take an order to order_confirmed.",
  5: "Hold deliveries, then order and confirm. Bad copies must change nothing. Released, they must change the open page, with a sign that they were verified.",
  6: "The page shows the total in the sandbox's record, and each line with its match status.",
};

export async function openWorkbench(
  trial: HeldTrial,
  options: WorkbenchOptions,
  scenario: Scenario,
): Promise<Workbench> {
  await using parts = new AsyncDisposableStack();
  let app: ReviewedApp | undefined;
  // Of an app that the reviewer starts, pdesk cannot know the ports.
  const mayDeliverTo = (url: URL): boolean =>
    isLoopbackHost(url.hostname) && (options.app === undefined || app?.owns(url) === true);
  const confinement = options.app ? await confinementIfPossible([trial.folder], options.app) : UNCONFINED;
  const enclosure = parts.use(await confinement.enclose());
  // The reviewer's own browser opens the app.
  await enclosure.openToCallers([]);
  const world = parts.use(
    await startWorldCopy({ scenario, trial, enclosure, newPrices: true, mayDeliverTo, now: options.now }),
  );
  if (options.app) {
    const { buildReviewedApp } = await import("./reviewed-app.ts");
    app = parts.use(await buildReviewedApp(options.app, world, trial, { ...options, enclosure }));
    await app.restart("kept");
  }

  const running = parts.move();
  return {
    url: world.url,
    startsApp: app !== undefined,
    whatToSee: WHAT_TO_SEE,
    actions: [...startActions(world, app), ...deliveryActions(world, mayDeliverTo)],
    appUrl: () => app?.url(),
    traffic: (most) => trafficOf(world, most),
    record: () => recordOf(world),
    receivers: () =>
      world
        .subscriptions()
        .filter(({ url }) => mayDeliverTo(new URL(url)))
        .reverse()
        .map((subscription) => ({
          id: String(subscription.id),
          url: subscription.url,
          secret: subscription.secret,
          label: subscription.organization === REPAIRER_ORGANIZATION ? "as the repairer" : "as the supplier",
          event: () => ({ ...world.sampleEvent(subscription) }),
        })),
    [Symbol.asyncDispose]: () => running.disposeAsync(),
  };
}

function startActions(world: WorldCopy, app: ReviewedApp | undefined): Action[] {
  if (app) {
    return [
      { label: "Restart the app", run: () => app.restart("kept") },
      { label: "Restart it without its earlier keys", run: () => app.restart("withheld") },
    ];
  }
  const run = (): string => {
    world.renewDemoCode();
    return "The demo code is unused.";
  };
  return [{ label: "Make the demo code unused again", run }];
}

function deliveryActions(world: WorldCopy, mayDeliverTo: (url: URL) => boolean): Action[] {
  return [
    {
      label: "Hold deliveries",
      run() {
        world.hold(() => true);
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
        world.hold(() => false);
        const answered = (await world.release(() => true)).filter(
          ({ attempt }) => attempt.kind === "answered",
        );
        return `${count(answered.length, "delivery", "deliveries")} reached the app. No more are held.`;
      },
    },
  ];
}

/** The latest calls and deliveries, the newest first. Reads that repeat, as a poll's do, are shown once. */
function trafficOf({ calls, deliveries }: WorldCopy, most: number): Happening[] {
  const answered = deliveries.flatMap(({ at, event, attempt }) =>
    attempt.kind === "answered" ? [{ at, text: `delivered ${event.event_type}: ${attempt.status}` }] : [],
  );
  const isRead = ({ method, status }: SeenCall): boolean => status === 200 && /\.(get|list)$/.test(method);
  const latestReads = new Set(new Map(calls.filter(isRead).map((call) => [call.method, call])).values());
  const called = calls
    .filter((call) => !isRead(call) || latestReads.has(call))
    .map(({ at, method, status }) => ({ at, text: `${method}: ${status}` }));
  return [...called, ...answered]
    .sort((a, b) => a.at - b.at)
    .reverse()
    .slice(0, most);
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
  return [`Job ${job.external_id}, VIN ${job.vehicle.vin}`, ...parts, ...orders];
}
