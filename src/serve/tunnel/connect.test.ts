import { expect, test } from "bun:test";
import { isRunning, standIn } from "../../../test/support/cloudflared.ts";
import { until } from "../../../test/support/pdesk.ts";
import { connect, REGISTER_TIMEOUT_MS, sleep } from "./connect.ts";

const options = ({ env }) => ({
  origin: "http://127.0.0.1:1",
  signal: new AbortController().signal,
  env,
});

test("backs off on 429, and gives up after three tries", async () => {
  using cloudflared = await standIn({ script: ["rate-limited"] });
  const waits = [];
  const skipBackOff = async (ms, signal) => (ms === REGISTER_TIMEOUT_MS ? sleep(ms, signal) : waits.push(ms));
  const error = await connect({ ...options(cloudflared), sleep: skipBackOff }).catch((thrown) => thrown);
  expect(error).toMatchObject({ code: "tunnel_rate_limited", exitCode: 3 });
  expect(waits).toEqual([2000, 8000]);
  expect(cloudflared.runs()).toHaveLength(3);
});

test("a printed URL is not enough: without registration it times out and stops cloudflared", async () => {
  using cloudflared = await standIn({ script: ["unregistered"] });
  const untilServing = async () => {
    const { hostname } = await until(() => cloudflared.runs()[0]);
    // It answers only after it has printed its URL.
    await cloudflared.fetch(`https://${hostname}`);
  };
  const error = await connect({ ...options(cloudflared), sleep: untilServing }).catch((thrown) => thrown);
  expect(error).toMatchObject({ code: "tunnel_timeout", message: expect.stringContaining("Failed to dial") });
  expect(isRunning(cloudflared.runs()[0].pid)).toBe(false);
});

test("a stop that was asked for is not a death", async () => {
  using cloudflared = await standIn();
  const connection = await connect(options(cloudflared));
  await connection[Symbol.asyncDispose]();
  expect(await Promise.race([connection.died, Bun.sleep(20)])).toBeUndefined();
});
