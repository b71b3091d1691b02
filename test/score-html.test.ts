import { afterAll, beforeAll, expect, test } from "bun:test";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openBrowser } from "./support/browser.ts";
import { folder, pdesk } from "./support/pdesk.ts";
import { TURN } from "./support/scripted-agent.ts";
import { MARKUP, troubledTrial, USERS_KEY } from "./support/troubled-trial.ts";

const cwd = folder();
const requests = [];
let browser;
let page;
let trial;

beforeAll(async () => {
  [trial, browser] = await Promise.all([troubledTrial(cwd), openBrowser()]);
  renameSync(join(cwd, "run.jsonl"), join(cwd, "html-only.trial/run.jsonl"));
  const fetched = (path) =>
    JSON.stringify({ evt: "docs_request", mode: "full", path, format: "markdown", status: 200 });
  writeFileSync(
    join(cwd, "docs-mcp.log"),
    `${fetched(MARKUP)}\n${fetched(`/x?api_key=${USERS_KEY}`)}\n{"evt":"docs_req`,
  );
  expect((await pdesk(["score", "--html", "report.html"], { cwd })).code).toBe(0);
  page = await browser.newPage();
  page.on("request", (request) => requests.push(request.url()));
  await page.goto(`file://${cwd}/report.html`);
});
afterAll(() => browser[Symbol.asyncDispose]());

const section = (name) => page.locator("section", { has: page.getByRole("heading", { name, exact: true }) });

test("the page loads nothing, and shows the trials side by side with their sources", async () => {
  expect(requests).toEqual([`file://${cwd}/report.html`]);
  const [first, second] = await section("Side by side").locator("tbody tr").allInnerTexts();
  expect(first).toMatch(
    /html-only[\s\S]*55,250\s+from the transcript\s+5 \/ 3\s+from the server's log[\s\S]*proposed, not confirmed/,
  );
  expect(second).toMatch(/docs-mcp\s+mode full\s+n\/a\s+n\/a\s+at least 2 \/ 0/);
  expect(await section("Caveats").innerText()).toMatch(/anecdote[\s\S]*docs-mcp.log, line 3/);
  expect(await section("Findings").innerText()).toMatch(
    /authentication.md:\d+ \/docs\/authentication[\s\S]*lead, unreachable[\s\S]*never reached the model/,
  );
});

test("bars are drawn to scale, and a missing figure has none", async () => {
  const widths = (figure, index) =>
    page
      .getByRole("figure", { name: figure })
      .getByRole("img")
      .nth(index)
      .locator("span")
      .evaluateAll((parts) => parts.map((part) => part.getBoundingClientRect().width));
  const [, cacheWrite, cacheRead] = await widths("Tokens by kind", 0);
  expect(cacheRead / cacheWrite).toBeCloseTo(TURN.cacheRead / TURN.cacheWrite, 0);
  expect(await widths("Tokens by kind", 1)).toEqual([]);
  const [answered, deadEnds] = await widths("Fetches by trial", 0);
  expect(answered / deadEnds).toBeCloseTo(2 / 3, 1);
});

test("the timeline has the log's events and the transcript's failures in one order", async () => {
  const trialSection = section("Trial: html-only");
  await trialSection.getByText("events, in order").click();
  const kinds = await trialSection.locator(".events li > span").allInnerTexts();
  expect(kinds.join()).toBe(
    "Dead end,Dead end,Dead end,Fetch,API call,API error,Failure,Fetch,API call,API call,API error,Failure,API call,Failure",
  );
});

test("text from logs and transcripts stays text, and keys are masked", async () => {
  expect([await page.title(), await page.locator("img, script").count()]).toEqual([
    "Coding agents and the docs: parts-desk",
    0,
  ]);
  expect(await section("Trial: html-only").innerText()).toContain(
    `MAIL_PASSWORD=[masked:password] python3 app.py "${MARKUP}"`,
  );
  expect(await section("Docs").innerText()).toContain(MARKUP);
  expect(readFileSync(join(cwd, "report.html"), "utf8")).not.toMatch(
    new RegExp(`${trial.key.api_key}|${USERS_KEY}|pdesk_demo_secret|${cwd}`),
  );
});

test("it fits a phone", async () => {
  await page.setViewportSize({ width: 380, height: 700 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(380);
});

test("it never replaces a log, and a bad path is exit 2", async () => {
  const before = readFileSync(join(cwd, "html-only.log"), "utf8");
  for (const path of ["html-only.log", "no/such/report.html", "."])
    expect((await pdesk(["score", "--html", path], { cwd })).code).toBe(2);
  expect(readFileSync(join(cwd, "html-only.log"), "utf8")).toBe(before);
});
