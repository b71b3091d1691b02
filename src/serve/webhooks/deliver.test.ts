import { expect, test } from "bun:test";
import { recorder } from "../../../test/support/servers.ts";
import { deliver } from "./deliver.ts";

// Names are resolved by the test, and only ever to loopback.
const send = (url, boundary, resolve) =>
  deliver(
    {
      url,
      secret: "s",
      body: "{}",
      boundary: { allowedHosts: [], ...boundary },
      signal: new AbortController().signal,
    },
    resolve,
  );

test.each([["127.0.0.1"], ["::ffff:127.0.0.1"], ["::1"]])(
  "a public name that resolves to %s is refused when connecting",
  async (address) => {
    await using receiver = recorder();
    const attempt = await send(`https://hooks.example:${receiver.port}/`, { exposed: true }, async () => [
      address,
    ]);
    expect(attempt).toEqual({ kind: "refused", reason: expect.stringContaining("loopback") });
  },
);

test("the name is resolved once, and the address that was checked is the one dialled", async () => {
  await using receiver = recorder();
  let lookups = 0;
  const resolve = async () => {
    lookups++;
    return ["127.0.0.1"];
  };
  const attempt = await send(
    `http://app.example:${receiver.port}/in?x=1`,
    { exposed: true, allowedHosts: ["app.example"] },
    resolve,
  );
  expect([attempt, lookups]).toEqual([{ kind: "answered", status: 200 }, 1]);
  expect(receiver.requests).toMatchObject([{ path: "/in", search: "?x=1" }]);
  expect(receiver.requests[0].headers.get("host")).toBe(`app.example:${receiver.port}`);
});

test("a name that does not resolve can be tried again", async () => {
  const resolve = () => Promise.reject(Object.assign(new Error("x"), { code: "ENOTFOUND" }));
  expect(await send("https://hooks.example/", { exposed: true }, resolve)).toEqual({
    kind: "unreachable",
    reason: "the host name did not resolve",
  });
});
