import { expect, test } from "bun:test";
import { createIntake, REPEAT_LIFE_MS } from "./intake.ts";
import { chooseScheme } from "./schemes/choose.ts";
import { WINDOW_MS } from "./schemes/scheme.ts";
import { macOf } from "./signature.ts";

function setUp(name, options = {}) {
  const scheme = chooseScheme({ scheme: name });
  const key = Buffer.from("key");
  const clock = { now: 1_800_000_000_000 };
  const intake = createIntake({ scheme, key, now: () => clock.now, ...options });
  const send = (id, { sentAt = clock.now, content = id } = {}) => {
    const stamp = { id, sentAt };
    const body = Buffer.from(JSON.stringify(scheme.stamped({ content }, stamp)));
    return intake({
      body,
      headers: new Headers(scheme.headers(stamp, [macOf(key, scheme.preamble(stamp), body)])),
    });
  };
  return { clock, send };
}

test.each([
  [-WINDOW_MS - 1, "rejected"],
  [-WINDOW_MS, "verified"],
  [WINDOW_MS, "verified"],
  [WINDOW_MS + 1, "rejected"],
])("a timestamp %d ms off is %s", async (offset, status) => {
  const { clock, send } = setUp("sandbox");
  expect((await send("a", { sentAt: clock.now + offset })).status).toBe(status);
});

test("a full memory turns new deliveries away for as long as an old one could be replayed", async () => {
  const { clock, send } = setUp("sandbox", { capacity: 2 });
  const sentAt = clock.now + WINDOW_MS;
  await send("a", { sentAt });
  await send("b");
  clock.now += 2 * WINDOW_MS;
  expect(await send("c")).toMatchObject({ status: "rejected", httpStatus: 429 });
  expect((await send("a", { sentAt })).status).toBe("duplicate");
  clock.now += 1;
  expect((await send("c")).status).toBe("verified");
  expect((await send("a", { sentAt })).reason).toContain("stale");
  expect((await send("a")).status).toBe("duplicate");
});

test("a retry signed anew is a duplicate until a day after the last one", async () => {
  const { clock, send } = setUp("standard");
  await send("a");
  for (const [wait, status] of [
    [REPEAT_LIFE_MS, "duplicate"],
    [REPEAT_LIFE_MS, "duplicate"],
    [REPEAT_LIFE_MS + 1, "verified"],
  ]) {
    clock.now += wait;
    expect((await send("a")).status).toBe(status);
  }
});

test("with no signed time or id, a possible replay is said to be one", async () => {
  const { send } = setUp("github", { capacity: 2 });
  expect((await send("a")).reason).toBe("signature is good");
  expect((await send("b", { content: "a" })).reason).toContain("came before under another id");
  await send("c");
  await send("d");
  expect(await send("a")).toMatchObject({
    status: "verified",
    reason: expect.stringContaining("since forgotten"),
  });
});

test("copies wait for the forward ahead of them, and one takes over if it fails", async () => {
  const forwards = [];
  const { send } = setUp("sandbox", { forward: () => new Promise((resolve) => forwards.push(resolve)) });
  const copies = [send("a"), send("a"), send("a")];
  expect(forwards).toHaveLength(1);
  forwards[0]({ kind: "status", status: 500 });
  expect((await copies[0]).httpStatus).toBe(502);
  expect(forwards).toHaveLength(2);
  forwards[1]({ kind: "status", status: 200 });
  expect(await Promise.all(copies.slice(1))).toMatchObject([{ forwarded: true }, { status: "duplicate" }]);
  expect(forwards).toHaveLength(2);
});
