import { describe, expect, test } from "bun:test";
import { check, OUTCOMES } from "../support/evidence.ts";
import { shopApi } from "../support/shop.ts";

describe.concurrent("evidence", () => {
  test("each kind fails an app that is broken in its own way", async () => {
    await using shop = shopApi();
    const faults = ["read first", "cancels", "no list", "believes", "two", "untitled", "miscounts"];
    const { code, seen } = await check(shop, OUTCOMES, { faults });
    expect(seen).toEqual({
      order: expect.stringMatching(/^fail: It called latestOrder before the calls that must come first/),
      never: expect.stringMatching(/^fail: It called cancelOrder, which answered 200, which it must not/),
      text: expect.stringMatching(/^fail: It never showed "Vase \w+"/),
      webhook: expect.stringMatching(/^fail: At \/hooks: .*accepted/),
      command: "fail: The scenario's command ended with status 1.",
      script: expect.stringMatching(/^fail: The page has no title/),
      run: 'fail: It never showed "orders". It printed "No idea".',
    });
    expect(code).toBe(1);
  });

  test("a browser that ends during the check fails no app", async () => {
    await using shop = shopApi();
    const files = {
      "closes.ts": "export default async ({ browser }) => { await browser.close(); return true; };",
    };
    const outcomes = { closes: [{ script: "closes.ts" }], order: OUTCOMES.order };
    const { code, stderr, seen } = await check(shop, outcomes, {}, { files });
    expect([code, stderr, seen]).toEqual([
      3,
      expect.stringContaining("The browser ended during the checks"),
      {},
    ]);
  });

  test("a wrong status fails, text proves nothing without its action, and no evidence is left to a person", async () => {
    await using shop = shopApi();
    const { seen } = await check(
      shop,
      { order: OUTCOMES.order, bare: undefined, idle: [{ press: "refund", text: "Item" }] },
      { faults: ["no field"] },
    );
    expect(seen).toEqual({
      order: "fail: It called createOrder, which answered 422, and not 201.",
      idle: expect.stringMatching(/^undetermined: pdesk found no way to press "refund"/),
      bare: expect.stringMatching(/^undetermined: .*pdesk review/),
    });
  });
});
