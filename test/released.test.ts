import { expect, test } from "bun:test";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { post } from "./support/parts-desk.ts";
import { folder, pdesk, serve } from "./support/pdesk.ts";
import { review } from "./support/review.ts";

/**
 * pdesk 0.1.0 (commit bbfc008) wrote these files, with a scripted agent, and gave the values below for them. They stand
 * for what users have stored, so never make them again with a later version.
 */
function stored() {
  const cwd = folder();
  cpSync(join(import.meta.dir, "fixtures/released"), cwd, { recursive: true });
  return cwd;
}

async function json(args, cwd = stored()) {
  const { code, stderr, json } = await pdesk([...args, "--json"], { cwd });
  expect(code, stderr).toBe(0);
  return json();
}

const DESK_KEY = {
  api_key: "pdesk_key_945b00c32ab58e04b9164e65674b81cac944232d",
  integration_id: "fdfc1468-fadd-4cde-a504-8c197dc5afc1",
};

test.concurrent("a scenario's results keep their passes, void, flags, tokens and fetches", async () => {
  const { arms, comparisons, pagesToFix, runs, unfinished } = await json(["report", "results"]);
  expect(arms).toMatchObject([
    {
      name: "html",
      mode: "html",
      scored: 2,
      passes: 1,
      fails: 1,
      undetermined: 0,
      voids: 1,
      falsePositives: 1,
      passHatK: { 1: 0.5, 2: 0 },
      tokensPerSuccess: 5200,
      columns: {
        tokens: { min: 1100, max: 4100 },
        costUsd: { min: 0.01, max: 0.04 },
        fetches: { mean: 1.5 },
        deadEnds: { mean: 1 },
      },
      outcomes: [{ title: "Places an order", pass: 1, fail: 1 }],
      voidReasons: [{ text: expect.stringContaining("The gateway is down"), attempts: ["shop #2"] }],
    },
    {
      name: "rewritten",
      mode: "html+llms",
      scored: 2,
      passes: 2,
      voids: 0,
      tokensPerSuccess: 2600,
      columns: { deadEnds: { mean: 0 }, iterations: { n: 1, mean: 1 } },
      flags: [
        { text: expect.stringContaining("order.mjs"), attempts: ["shop #1"] },
        { text: expect.stringContaining(".env"), attempts: ["shop #2"] },
      ],
    },
  ]);
  expect(comparisons).toMatchObject([
    {
      base: "html",
      candidate: "rewritten",
      pValue: 1,
      voids: { base: 1, candidate: 0 },
      differences: [{ kind: "surfaces" }, { kind: "docs" }, { kind: "prompt" }],
    },
  ]);
  expect(pagesToFix).toMatchObject([{ path: "/docs/orders", source: "orders.md" }]);
  expect(runs).toMatchObject([
    { experiment: { name: "shop", confinement: "bubblewrap", planned: 4, done: 4 } },
  ]);
  expect(unfinished).toBe(false);
});

test.concurrent("those results can be compared, and each kind of run makes a page", async () => {
  const cwd = stored();
  expect(await json(["compare", "results"], cwd)).toMatchObject({
    scored: { base: 2, candidate: 2 },
    promote: false,
  });
  for (const [results, text] of [
    ["results", "The gateway is down"],
    ["chores", "mend"],
    ["found", "It has no presence."],
  ]) {
    await json(["report", results, "--html", "page.html"], cwd);
    expect(readFileSync(join(cwd, "page.html"), "utf8")).toContain(text);
  }
});

test.concurrent("a corpus run keeps its tasks and its repair", async () => {
  expect((await json(["report", "chores"])).arms).toMatchObject([
    {
      passes: 2,
      tokensPerSuccess: 1100,
      repairs: { firstPass: { pass: 1, fail: 1 }, rounds: { max: 1 }, final: { pass: 2 } },
      tasks: [
        { task: "add", passes: 1, scored: 1 },
        { task: "mend", passes: 1, scored: 1 },
      ],
    },
  ]);
});

test.concurrent("a discovery run keeps its sealed record and the review of its fit", async () => {
  expect((await json(["report", "found"])).discovery).toMatchObject([
    {
      target: "@quill/relay-kit",
      hermetic: true,
      attempts: [
        {
          app: "fail",
          tokens: 6100,
          record: {
            target: { outcome: "passed_over", sightings: [{ in: "result" }, { in: "page" }] },
            searches: [{ queries: ["realtime libraries compared"], ok: true }],
            sources: [{ url: "https://roundup.example/sockets", opened: true }],
            packages: [{ name: "plainsock", version: "1.4.2", use: "imported", registry: "found" }],
          },
          fit: { choice: "partial", target: "good", note: "It has no presence.", by: "a script" },
        },
      ],
    },
  ]);
});

test.concurrent("a trial keeps its log, its transcript and every judgement of its review", async () => {
  const cwd = stored();
  const [desk, shop] = (await json(["score", "desk.log", "results/trials/rewritten-2.log"], cwd)).rows;
  expect(desk).toMatchObject({
    scenario: "parts-desk",
    mode: "html",
    time: { confirmedMs: 489 },
    tokens: { input: 5000, output: 100, total: 5100, costUsd: 0.05 },
    docs: { fetches: 3, deadEnds: 1, deadEndPaths: [{ path: "/llms.txt", count: 1 }] },
    api: { requests: 6, errors: 1 },
    errors: { docGap: 1, confirmed: 1 },
    iterationList: [{ cause: "doc_gap", confirmed: true, note: "The page names no field." }],
    completion: { passed: 1, undetermined: 4, of: 6 },
    blame: [{ operation: "repairer.jobs.insert" }, { outcome: 2, excused: expect.any(String) }],
    people: { judged: "a script" },
    caveats: ["The agent was scripted."],
  });
  expect(desk.completion.outcomes[1]).toMatchObject({
    status: "fail",
    judge: "review",
    note: "It lists no parts.",
  });
  expect(shop).toMatchObject({
    arm: "rewritten",
    tokens: { total: 3100 },
    iterations: 1,
    completion: { outcomes: [{ status: "pass", judge: "check" }] },
  });

  await using running = await review(cwd, "desk.log");
  const page = await (await fetch(running.url)).text();
  for (const text of ["It lists no parts.", "The page names no field.", "The agent was scripted."])
    expect(page).toContain(text);
});

test.concurrent("a trial's world is served again, with its key and its job", async () => {
  await using sandbox = await serve(["--docs-mode", "html", "--log", "desk.log", "--resume"], {
    cwd: stored(),
  });
  const identity = { external: "job-1" };
  expect(await post(sandbox.url, "repairer.jobs.get", { identity }, DESK_KEY)).toMatchObject({
    status: 200,
    body: { external_id: "job-1" },
  });
});

test.concurrent("every seal holds", async () => {
  const { verified, seals } = await json(["verify", ".", "--key", "public-key.pem"]);
  expect([verified, seals.length]).toEqual([true, 24]);
});

test.concurrent("a scenario still grades its reference, and serves its own arm", async () => {
  const cwd = stored();
  expect(await json(["check", "shop", "shop/reference"], cwd)).toMatchObject({
    passed: true,
    checks: [{ name: "Places an order", status: "pass" }],
  });
  await using sandbox = await serve(["shop", "--arm", "rewritten"], { cwd });
  expect(await (await sandbox.get("/docs/orders")).text()).toContain("lamp");
});

test.concurrent("a sealed app whose key was masked is not failed for it when it is checked again", async () => {
  const trial = "results/trials/rewritten-1";
  const cwd = stored();
  const app = `${trial}.trial/submissions/1/app`;
  expect(readFileSync(join(cwd, app, "order.mjs"), "utf8")).toContain("MASKEDxxxx");
  const { json } = await pdesk(["check", "shop", app, "--trial", `${trial}.log`, "--json"], { cwd });
  expect(json()).toMatchObject({ submission: { number: 2 }, checks: [{ status: "undetermined" }] });
});

test.concurrent("a site's snapshot is served without the site", async () => {
  const cwd = stored();
  expect(await json(["trace", "site"], cwd)).toMatchObject({
    pages: [{ path: "/" }, { path: "/orders/", source: "orders/index.html" }],
    links: { total: 2, resolved: 1 },
  });
  await using sandbox = await serve(["site", "--docs-mode", "html"], { cwd });
  expect(await (await sandbox.get("/orders/")).text()).toContain("Café orders ship free.");
});
