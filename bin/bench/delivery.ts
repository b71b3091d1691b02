import { getJob } from "../../src/builtin/parts-desk/methods/jobs.ts";
import { subscribe } from "../../src/builtin/parts-desk/methods/subscriptions.ts";
import { freePort, listen } from "../../src/system/http/listen.ts";
import { type Bench, median, percentile, repeat, startPdesk, timed, until } from "./measure.ts";
import { installApp } from "./world.ts";

const EVENTS = 10_000;
const RECEIVER_MS = 20;

/** How fast the API answers while a backlog waits for a receiver that is down, and then drains to a slow one. */
export const benchDelivery: Bench = async (cwd) => {
  await using pdesk = await startPdesk(["--docs-mode", "html"], cwd);
  const { call, key, openJob } = await installApp(pdesk.url);
  const identity = { id: (await openJob()).id };
  const read = (): Promise<number> => timed(() => call(getJob, { identity }, key));
  const idle = await repeat(2000, read);

  const port = await freePort();
  await call(subscribe, { url: `http://127.0.0.1:${port}` }, key);
  const writes = await repeat(EVENTS, () => timed(openJob));

  const arrived = new Set<string>();
  await using _receiver = listen("127.0.0.1", port, async (request) => {
    const { message_id } = (await request.json()) as { message_id: string };
    await Bun.sleep(RECEIVER_MS);
    arrived.add(message_id);
    return new Response();
  });
  const draining: number[] = [];
  const drainMs = await timed(() =>
    until("every event", async () => draining.push(await read()) && arrived.size === EVENTS),
  );
  const spread = (times: number[]): string =>
    `${median(times).toFixed(2)} ms, 99th percentile ${percentile(times, 0.99).toFixed(1)} ms`;
  return [
    { what: "a read, with no backlog", value: spread(idle) },
    { what: "a write, the receiver being down", value: spread(writes) },
    { what: "a read, while the backlog drains", value: spread(draining) },
    { what: `${EVENTS} events to a ${RECEIVER_MS} ms receiver`, value: `${(drainMs / 1000).toFixed(1)} s` },
  ];
};
