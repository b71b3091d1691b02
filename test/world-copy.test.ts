import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { BUILTINS } from "../src/builtin/index.ts";
import { startWorldCopy } from "../src/builtin/parts-desk/world-copy.ts";
import { holdTrial } from "../src/record/held-trial.ts";
import { loadScenario } from "../src/serve/scenario/load.ts";
import { CLIENT, install, post } from "./support/parts-desk.ts";
import { serve, until } from "./support/pdesk.ts";

const DEMO = { ...CLIENT, access_code: "pdesk_demo_code" };
const scenario = await loadScenario("parts-desk", { builtins: BUILTINS });
const options = { scenario, mayDeliverTo: () => true, now: Date.now };

function receiver() {
  const got = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      got.push(await request.json());
      return new Response(null, { status: state.status });
    },
  });
  const state = { got, status: 500, url: server.url.href, [Symbol.asyncDispose]: () => server.stop(true) };
  return state;
}

test("a copy keeps keys, jobs and subscriptions, drops the queue, and leaves the trial as it was", async () => {
  await using hook = receiver();
  await using sandbox = await serve(["--docs-mode", "html"]);
  await post(sandbox.url, "integrations.insert", DEMO);
  const app = await install(sandbox.url);
  const { secret } = await app.call("/__webhooks/subscribe", { url: hook.url });
  const job = await app.openJob();
  const basket = () => app.call("repairer.jobs.baskets.latest.get", { identity: { id: job.id } });
  const prices = await basket();
  await until(() => hook.got.length > 0);
  await sandbox.stop("SIGKILL");
  Object.assign(hook, { status: 200 }).got.length = 0;

  using trial = holdTrial(sandbox.log);
  const files = () =>
    [sandbox.log, ...readdirSync(trial.folder).map((name) => join(trial.folder, name))]
      .filter((path) => !path.endsWith("lock"))
      .map((path) => Bun.hash(readFileSync(path)));
  const before = files();
  {
    await using copy = await startWorldCopy({ ...options, trial });
    expect(copy.url).toBe(sandbox.url);
    expect(await basket()).not.toEqual(prices);
    expect(copy.subscriptions()).toMatchObject([{ url: hook.url, secret }]);
    expect(copy.earlierKeys).toContain(app.key.api_key);
    expect((await fetch(`${copy.url}/docs/quickstart`)).status).toBe(200);
    expect((await fetch(`${copy.url}/openapi.json`)).status).toBe(404);

    const installs = async () => (await post(copy.url, "integrations.insert", DEMO)).status;
    expect([await installs(), await installs()]).toEqual([200, 401]);
    copy.renewDemoCode();
    expect(await installs()).toBe(200);

    const order = await app.order(job);
    await until(() => copy.deliveries.length > 0);
    expect(hook.got.map((event) => event.event_type)).toEqual(["repairer.procurement.requested"]);
    expect(copy.calls.at(-1)).toMatchObject({ method: "repairer.procurements.insert", output: order });
    expect(copy.sampleEvent().payload).toMatchObject({ id: order.id, status: "order_requested" });
    await expect(startWorldCopy({ ...options, trial })).rejects.toMatchObject({ exitCode: 3 });
  }
  await using again = await startWorldCopy({ ...options, trial });
  expect(again.world.store.procurements()).toEqual([]);
  expect(files()).toEqual(before);
});

test("deliveries obey the caller's rule, and can be held back", async () => {
  await using allowed = receiver();
  await using other = receiver();
  const mayDeliverTo = (url) => url.href === allowed.url;
  await using copy = await startWorldCopy({ ...options, port: 0, mayDeliverTo });
  const app = await install(copy.url);
  for (const { url } of [allowed, other]) await app.call("/__webhooks/subscribe", { url });
  copy.hold(() => true);
  await app.openJob();
  await until(() => copy.held().length === 2);
  expect(allowed.got).toEqual([]);

  const sent = await copy.release(() => true);
  expect(sent.map(({ attempt }) => attempt.kind)).toEqual(["answered", "refused"]);
  expect([allowed.got.length, other.got.length]).toEqual([1, 0]);
});
