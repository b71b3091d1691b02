import { expect, test } from "bun:test";
import { connectProvider } from "../src/studies/search/parallel.ts";
import { searchSession } from "../src/studies/search/session.ts";
import { daysAgo } from "./support/fictional-web.ts";
import { KEY, parallel } from "./support/parallel.ts";
import { freePort, recorder } from "./support/servers.ts";

const PLANTS = { queries: ["new plant Ohio"], depth: "balanced", maxResults: 20, after: daysAgo(365) };
const sessionOn = (env, options, timeoutMs) =>
  searchSession(connectProvider(env, timeoutMs), { now: Date.now, ...options });

test("a search is sent in the provider's format, audited, and entered in the ledger", async () => {
  await using web = parallel();
  const seen = [];
  const session = sessionOn(web.env, { onChange: ({ calls }) => seen.push(calls[0].ok) });
  const { call, found } = await session.search({ ...PLANTS, notDomains: ["wire.example"] }, "discover");

  expect(web.requests[0].body).toMatchObject({
    search_queries: ["new plant Ohio"],
    mode: "basic",
    advanced_settings: { max_results: 20, source_policy: { after_date: PLANTS.after } },
  });
  expect(call).toMatchObject({ id: "call_1", ok: true, resultCount: 5, sessionIsRun: true });
  expect(call.failure).toBeUndefined();
  expect(call.sourceDomains).toEqual([
    "buckeye-business.example",
    "dayton-courier.example",
    "trade-notes.example",
    "paywalled.example",
  ]);
  expect(found[0]).toMatchObject({
    date: daysAgo(30),
    title: "Brightwell Batteries breaks ground in Toledo",
  });
  expect(seen).toEqual([false, true]);
  expect(session.ledger.hermetic).toBe(true);
  expect(JSON.stringify(session.ledger)).not.toContain(web.requests[0].body.session_id);
});

test("a source that is opened keeps the id that the search gave it", async () => {
  await using web = parallel();
  const session = sessionOn(web.env);
  const [first] = (await session.search(PLANTS)).found;
  const { found, unopened } = await session.open({ urls: [first.url, "https://nowhere.example/"] });
  expect(found).toMatchObject([{ id: first.id, content: expect.stringContaining("three production lines") }]);
  expect(unopened).toEqual([{ url: "https://nowhere.example/", reason: "it answered HTTP 404" }]);
  expect(session.ledger.evidence.filter(({ url }) => url === first.url)).toHaveLength(1);
});

test.each([
  [401, "auth"],
  [402, "credit"],
  [422, "rejected"],
  [429, "rate_limit"],
  [503, "unavailable"],
  [() => new Response("<html>"), "malformed"],
  [() => ({ results: [{ link: 1 }] }), "malformed"],
])(
  "an answer of %p is the failure %s, after one request, in words that name no provider",
  async (turn, kind) => {
    await using web = parallel();
    web.next(turn);
    const session = sessionOn(web.env);
    const { call } = await session.search(PLANTS);
    expect(call).toMatchObject({ ok: false, failure: { kind } });
    expect(web.requests).toHaveLength(1);
    expect(JSON.stringify(session.ledger)).not.toMatch(/parallel|made-up|127\.0/i);
  },
);

test("no answer, no server and an interruption are each told apart", async () => {
  await using web = parallel();
  const stop = new AbortController();
  const never = () => new Promise(() => {});
  const kindOf = async (session) => (await session.search(PLANTS)).call.failure.kind;
  web.next(() => never(stop.abort()), never);
  expect(await kindOf(sessionOn(web.env, { signal: stop.signal }))).toBe("interrupted");
  expect(await kindOf(sessionOn(web.env, {}, 20))).toBe("timeout");
  const closed = { ...web.env, PARALLEL_BASE_URL: `http://127.0.0.1:${await freePort()}` };
  expect(await kindOf(sessionOn(closed))).toBe("unreachable");
});

test("the key follows no redirect, and comes back in no result or warning", async () => {
  await using elsewhere = recorder();
  await using web = parallel();
  web.next(
    () => Response.redirect(elsewhere.url, 307),
    (usual) => ({
      ...usual,
      results: [
        { url: "https://a.example/", excerpts: [`key ${KEY}`] },
        { url: `https://a.example/?k=${KEY}` },
      ],
      warnings: [
        { type: "warning", message: `Parallel Search at ${web.url}/v1/search cut ${usual.session_id}` },
      ],
    }),
  );
  const session = sessionOn(web.env);
  expect((await session.search(PLANTS)).call.ok).toBe(false);
  expect(elsewhere.requests).toEqual([]);
  const { call, found } = await session.search(PLANTS);
  expect(found).toMatchObject([{ excerpts: ["key [masked:search_key]"] }]);
  expect(call.warnings[0]).toBe("[provider] at [provider] cut [run]");
});

test("a missing key is exit 3, and only the provider's own host makes a run live", () => {
  expect(() => connectProvider({ PARALLEL_API_KEY: " " })).toThrow(expect.objectContaining({ exitCode: 3 }));
  const at = (url) => connectProvider({ PARALLEL_API_KEY: KEY, PARALLEL_BASE_URL: url });
  expect(
    [undefined, "https://api.parallel.ai/", "https://gateway.example"].map((url) => at(url).hermetic),
  ).toEqual([false, false, true]);
  expect(() => at("localhost:9000")).toThrow("not a plain http or https URL");
  expect(() => at().refuseKeyIn({ OTHER: `Bearer ${KEY}` })).toThrow("OTHER would hand on the search key.");
});

test.each([
  [`the key is ${KEY}`, ["key"]],
  ['{"search_id": "x"}', ["raw payload"]],
  ["POST https://api.parallel.ai/v1/search", ["provider endpoint"]],
  ["at http://127.0.0.1:9/v1/search", ["provider endpoint"]],
  ["Found with Parallel.", ["provider name"]],
  ['{"provider":"parallel"}', ["provider name"]],
  ["Two lines run in parallel. Parallel lines, says Parallel Systems Inc of North Parallel Road.", []],
  ["http://127.0.0.1:9/news/1, http://127.0.0.1:99 and https://unparallel.ai.example", []],
])("%s gives away %j", (text, leaks) => {
  const provider = connectProvider({ PARALLEL_API_KEY: KEY, PARALLEL_BASE_URL: "http://127.0.0.1:9" });
  expect(provider.leaksIn(text)).toEqual(leaks);
});
