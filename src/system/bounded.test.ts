import { expect, test } from "bun:test";
import { eventually, patiently, withTimeout } from "./bounded.ts";

test("within ends a wait by its limit or by the signal", async () => {
  const never = new Promise(() => {});
  await expect(withTimeout(10, never)).rejects.toMatchObject({ name: "TimeoutError" });
  await expect(withTimeout(60_000, never, AbortSignal.abort(new Error("stop")))).rejects.toThrow("stop");
});

test("a slow answer uses up a plain wait, but not a patient one", async () => {
  const yesOnThird = () => {
    let asked = 0;
    return () => Bun.sleep(asked === 0 ? 1100 : 0).then(() => ++asked === 3);
  };
  expect(await Promise.all([eventually(1000, yesOnThird()), patiently(1000, yesOnThird())])).toEqual([
    undefined,
    true,
  ]);
  expect(await patiently(50, async () => false)).toBe(false);
});
