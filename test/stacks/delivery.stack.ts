import { expect, test } from "bun:test";
import { isSigned, NONE } from "../support/delivery.ts";
import { install } from "../support/parts-desk.ts";
import { serve, start, until } from "../support/pdesk.ts";
import { freePort, recorder } from "../support/servers.ts";

test("10,000 events all reach a receiver that is slow, then down, then back, though the sandbox is killed midway", async () => {
  const port = await freePort();
  const arrived = new Set();
  let secret = "";
  const slowly = async (request) => {
    await Bun.sleep(2);
    if (isSigned(request, secret)) arrived.add(JSON.parse(request.text).payload.external_id);
    return new Response();
  };
  const first = await serve(NONE);
  const app = await install(first.url);
  ({ secret } = await app.call("/__webhooks/subscribe", { url: `http://127.0.0.1:${port}` }));
  let next = 0;
  const insertUpTo = (end) =>
    Promise.all(
      Array.from({ length: 16 }, async () => {
        while (next < end) await app.openJob({ external_id: `job-${next++}` });
      }),
    );

  {
    await using _before = recorder(slowly, port);
    await insertUpTo(3000);
    await until(() => arrived.size > 0);
  }
  await insertUpTo(6000);
  await until(() => first.events("webhook_delivery").some(({ status }) => status === null));
  await first.stop("SIGKILL");
  await using _second = await start(["serve", ...NONE], { cwd: first.cwd });
  await insertUpTo(10_000);
  expect(arrived.size).toBeLessThanOrEqual(3000);

  await using _after = recorder(slowly, port);
  await until(() => arrived.size === 10_000, "all events", 50_000);
  expect(arrived.has("job-9999")).toBe(true);
});
