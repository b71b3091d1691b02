import { expect, test } from "bun:test";
import * as v from "valibot";
import { whySame } from "../src/studies/live/market/companies.ts";
import { Brief, SubmittedReport } from "../src/studies/live/market/format.ts";
import { openMarket } from "../src/studies/live/market/market.ts";
import { depthFor, planFor } from "../src/studies/live/market/queries.ts";
import { readWarehouse } from "../src/studies/live/market/warehouse.ts";
import { recordSearch } from "../src/studies/live/market/warehouse-search.ts";
import { connectProvider } from "../src/studies/search/parallel.ts";
import { searchSession } from "../src/studies/search/session.ts";
import { parallel } from "./support/parallel.ts";

const ASKED = {
  objective: "Battery makers",
  signals: ["new plant"],
  geographies: ["Ohio"],
  target_results: 5,
};
const brief = (more) => v.parse(Brief, { ...ASKED, ...more });

function marketOn(provider) {
  const warehouse = readWarehouse("Company,Notes\nFenwick Axle,Told us of a new plant\n", "w.csv");
  const web = searchSession(connectProvider(provider.env), { now: Date.now });
  const market = openMarket({ web, warehouse, searchRecords: recordSearch(warehouse), now: Date.now });
  const candidate = (name, pages, more) => ({
    ...{ name, geography: "Ohio", claim: "It builds.", confidence: "medium" },
    evidence_ids: web.ledger.evidence.filter(({ url }) => pages.test(url)).map(({ id }) => id),
    ...more,
  });
  const submit = (...candidates) => market.submit(v.parse(SubmittedReport, { answer: "Here.", candidates }));
  return { market, ledger: web.ledger, candidate, submit };
}

test.each([
  { objective: "x".repeat(301) },
  { signals: [] },
  { signals: [..."abcde"] },
  { geographies: [..."abcd"] },
  { freshness_days: 731 },
  { exclusions: [..."abcdef"] },
  { target_results: 11 },
])("a brief past its limits is refused: %#", (more) => {
  expect(() => brief(more)).toThrow();
});

test("a brief that is too broad gets a correction and costs nothing, and there is no third call", async () => {
  await using provider = parallel();
  const { market, candidate } = marketOn(provider);
  expect((await market.discover(brief({ signals: ["growth"] }))).refused).toContain(
    "No signal names an event",
  );
  expect(
    (await market.discover(brief({ objective: "Find companies", geographies: ["worldwide"] }))).refused,
  ).toContain("Add a geography");
  expect(provider.requests).toEqual([]);
  const leads = () => [candidate("Brightwell Batteries", /toledo/)];
  await market.discover(brief());
  await Promise.all([market.verify(leads()), market.verify(leads()), market.discover(brief())]);
  expect(provider.requests.map(({ body }) => body.mode)).toEqual(["basic", "basic"]);
  expect(market.state().warnings).toHaveLength(4);
});

test("the plan drops queries with a reason, and picks the depth", () => {
  const signals = ["new plant", "new plants", "mail jo@acme.example", "layoffs"];
  expect(planFor(brief({ signals, exclusions: ["layoffs"] }))).toEqual({
    kept: ["new plant Ohio", "battery makers"],
    dropped: [
      { query: "new plants Ohio", reason: 'it repeats "new plant Ohio"' },
      { query: "mail [private] Ohio", reason: expect.stringContaining("e-mail") },
      { query: "layoffs Ohio", reason: expect.stringContaining("exclusion") },
    ],
    depth: "thorough",
  });
  const depths = [{}, { target_results: 6 }, { geographies: ["Ohio", "Iowa"] }, { freshness_days: 30 }];
  expect(depths.map((more) => depthFor(brief(more)))).toEqual([
    "balanced",
    "thorough",
    "thorough",
    "thorough",
  ]);
});

test("coverage names the pairs that one call had no room for", async () => {
  await using provider = parallel();
  const { market } = marketOn(provider);
  await market.discover(brief({ signals: ["new plant", "merger"], geographies: ["Ohio", "Iowa", "Utah"] }));
  expect(market.state().coverage).toMatchObject({
    web: "searched",
    notSearched: [expect.any(String)],
    undated: 1,
  });
});

test("only a new origin verifies, and one publisher or one story is one source", async () => {
  await using provider = parallel();
  const { market, candidate, submit } = marketOn(provider);
  await market.discover(brief({ objective: "Firms" }));
  await market.verify([
    candidate("Brightwell Batteries", /toledo/),
    candidate("Halvorsen Cold Chain", /wire/),
    candidate("Okapi Packaging", /okapi/),
  ]);
  const { candidates } = submit(
    candidate("Okapi Packaging", /okapi-akron/, { contradicted_by: candidate("", /cancels/).evidence_ids }),
    candidate("Brightwell Batteries", /toledo/, { commercial_relevance: "It needs belts." }),
    candidate("Halvorsen Cold Chain", /halvorsen/),
    candidate("Marlow Castings", /marlow/),
    candidate("Zenith Paper", /marlow/),
  );
  expect(
    candidates.map(({ name, status, independentSources, evidence }) => [
      name,
      status,
      independentSources,
      evidence.length,
    ]),
  ).toEqual([
    ["Brightwell Batteries", "verified", 2, 2],
    ["Halvorsen Cold Chain", "uncertain", 1, 2],
    ["Marlow Castings", "discovered", 1, 1],
    ["Zenith Paper", "uncertain", 0, 1],
    ["Okapi Packaging", "contradicted", 1, 2],
  ]);
  expect(candidates[0].commercialRelevance).toEqual({ text: "It needs belts.", inference: true });
  expect(candidates[0].evidence[0]).toMatchObject({
    url: provider.pages[0].url,
    date: provider.pages[0].date,
  });
});

test("candidates merge with the reason kept, never on a publisher's domain, and exclusions hold", async () => {
  await using provider = parallel();
  const { market, candidate, submit } = marketOn(provider);
  await market.discover(brief({ exclusions: ["Marlow Castings", "wire.example"] }));
  const publisher = { domain: "buckeye-business.example" };
  const report = submit(
    candidate("Brightwell Batteries", /toledo/, publisher),
    candidate("BRIGHTWELL BATTERIES, Inc.", /toledo/),
    candidate("Okapi Packaging", /okapi/, publisher),
    candidate("Marlow Castings", /marlow/),
  );
  expect(report).toMatchObject({
    candidatesBeforeMerging: 4,
    candidates: [
      { merged: [{ reason: "same name and geography" }] },
      { name: "Okapi Packaging", domain: null },
    ],
    warnings: [expect.stringContaining("the brief excludes")],
  });
  expect(provider.requests[0].body.advanced_settings.source_policy.exclude_domains).toEqual(["wire.example"]);
});

test.each([
  [{ name: "Acme", domain: "acme.example" }, { name: "Bolt", domain: "https://www.acme.example/x" }, true],
  [{ name: "Acme S.A.", geography: "Lyon" }, { name: "acme", geography: "LYON" }, true],
  [{ name: "Acme", geography: "Lyon" }, { name: "Acme", geography: "Lima" }, false],
  [{ name: "Acme Foods", geography: "Lyon" }, { name: "Acme", geography: "Lyon" }, false],
  [{ name: "Acme", domain: "linkedin.com/a" }, { name: "Bolt", domain: "linkedin.com/b" }, false],
])("one company or two: %j %j", (a, b, same) => {
  expect(whySame(a, b) !== undefined).toBe(same);
});

test.each([401, 422, 429, 500, 503])(
  "a %d is the result, and the records are still given",
  async (status) => {
    await using provider = parallel();
    provider.next(status);
    const { market, ledger } = marketOn(provider);
    expect(await market.discover(brief())).toMatchObject({
      failure: expect.stringContaining(`HTTP ${status}`),
      sources: [{ id: "row_1" }],
    });
    expect(await market.discover(brief())).toHaveProperty("refused");
    expect([provider.requests.length, ledger.calls[0].ok, market.state().coverage.web]).toEqual([
      1,
      false,
      "failed",
    ]);
  },
);

test("empty results are not an empty market", async () => {
  await using provider = parallel();
  provider.next("empty");
  const { market } = marketOn(provider);
  await market.discover(brief());
  expect(market.state().coverage).toMatchObject({
    documents: 0,
    statement: expect.stringContaining("may still exist"),
  });
});

test("no date is made up, and a failed verification leaves doubt", async () => {
  await using provider = parallel();
  provider.next("no-dates", 500);
  const { market, candidate, submit } = marketOn(provider);
  await market.discover(brief());
  await market.verify([candidate("Brightwell Batteries", /toledo/)]);
  expect(submit(candidate("Brightwell Batteries", /toledo/)).candidates).toMatchObject([
    {
      status: "uncertain",
      statusReason: expect.stringContaining("verification failed"),
      evidence: [{ date: null }],
    },
  ]);
  const { undated, documents, statement } = market.state().coverage;
  expect([undated, statement]).toEqual([documents, expect.stringContaining("Another call failed")]);
});
