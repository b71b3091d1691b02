import { afterAll, beforeAll, expect, test } from "bun:test";
import {
  appendFileSync,
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { experiment, jsonl, rows } from "./support/attempts.ts";
import { openBrowser } from "./support/browser.ts";
import { folder, pdesk } from "./support/pdesk.ts";
import { scenarioExperiment } from "./support/scenario-experiment.ts";
import { TURN } from "./support/scripted-agent.ts";
import { MARKUP, USERS_KEY } from "./support/troubled-trial.ts";

let browser;
let cwd;
let report;
beforeAll(async () => {
  [cwd, browser] = await Promise.all([scenarioExperiment({ html: "FFFP", full: "PPPU" }), openBrowser()]);
  const checks = join(cwd, "out/trials/html-1.trial/checks/1");
  const result = JSON.parse(readFileSync(join(checks, "result.json"), "utf8"));
  result.checks[4].screenshot = "outcome-5.png";
  result.version = "0.2.0";
  writeFileSync(join(checks, "result.json"), JSON.stringify(result));
  const app = await browser.newPage();
  await app.screenshot({ path: join(checks, "outcome-5.png"), clip: { x: 0, y: 0, width: 64, height: 32 } });
  report = await open(["report", join(cwd, "out")]);
});
afterAll(() => browser[Symbol.asyncDispose]());

let made = 0;
async function open(args, { where = cwd, exit = 0, target = `page-${++made}.html` } = {}) {
  const { code, stderr } = await pdesk([...args, "--html", target], { cwd: where });
  expect(code, stderr).toBe(exit);
  const file = join(where, target.endsWith("/") ? `${target}index.html` : target);
  const page = await browser.newPage();
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.goto(`file://${file}`);
  expect(requests).toEqual([`file://${file}`]);
  return Object.assign(page, { stderr, source: readFileSync(file, "utf8") });
}

const heading = (page) => page.getByRole("heading", { level: 1 }).innerText();
const unfold = (page) =>
  page.locator("details").evaluateAll((folds) => {
    for (const fold of folds) fold.open = true;
  });
const pictureWidth = (page) =>
  page
    .locator("img:visible")
    .first()
    .evaluate(async (image) => {
      image.scrollIntoView();
      await image.decode();
      return image.naturalWidth;
    });
const textOf = (page, selector) => page.locator(selector).innerText();
const fetched = (path, more) => ({
  evt: "docs_request",
  mode: "full",
  path,
  format: "markdown",
  status: 200,
  ...more,
});

async function widthOnPhone(page) {
  await page.setViewportSize({ width: 390, height: 844 });
  return page.evaluate(() => document.documentElement.scrollWidth);
}

/** A copy of the experiment, changed. */
function copy(name, change = () => {}) {
  const out = join(cwd, name);
  cpSync(join(cwd, "out"), out, { recursive: true });
  const manifest = { ...JSON.parse(readFileSync(join(out, "experiment.json"), "utf8")), id: name };
  const attempts = Bun.JSONL.parse(readFileSync(join(out, "attempts.jsonl"), "utf8"));
  writeFileSync(join(out, "attempts.jsonl"), jsonl(change(attempts, manifest, out) ?? attempts));
  writeFileSync(join(out, "experiment.json"), JSON.stringify(manifest));
  return name;
}

test("the first screen has four answers in under 150 words, and its terms open by keyboard", async () => {
  await report.setViewportSize({ width: 1280, height: 800 });
  const opening = report.locator(".opening");
  expect(await opening.getByRole("heading", { level: 2 }).count()).toBe(4);
  expect((await opening.innerText()).match(/\S*\w\S*/g).length).toBeLessThan(150);
  expect((await opening.boundingBox()).height).toBeLessThanOrEqual(720);
  expect(await opening.locator(".about").innerText()).toMatch(/task.*Agent: /is);

  const meaning = report.locator("[popover]", { hasText: "One way of giving agents the docs" });
  expect(await meaning.isVisible()).toBe(false);
  await opening.getByRole("button", { name: "arm", exact: true }).press("Enter");
  expect(await meaning.isVisible()).toBe(true);
  await report.keyboard.press("Escape");
  expect(await report.locator(":is(a, code, summary) .term").count()).toBe(0);
  expect(report.source).not.toContain(cwd);
});

test("a cell leads to its attempts and each to its view, and Back returns", async () => {
  const title = await heading(report);
  expect(await report.locator(".cell").allInnerTexts()).toEqual([
    expect.stringMatching(/^1 of 4 passed\s*$/),
    expect.stringMatching(/^3 of 4 passed\s+1 undetermined/),
  ]);
  await report.locator(".cell").first().press("Enter");
  expect(await heading(report)).toBe("Attempts at parts-desk in html");
  expect(await report.getByRole("row", { name: "html #1" }).innerText()).toMatch(
    /failed[\s\S]*5 of 6[\s\S]*55,250\s+5\s+3\s+3/,
  );
  await report.getByRole("link", { name: "html #2" }).click();
  await report.reload();
  expect(await heading(report)).toBe("html #2");
  expect(await report.locator(".view:target").textContent()).toContain(
    `MAIL_PASSWORD=[masked:password] python3 app.py "${MARKUP}"`,
  );
  expect(await widthOnPhone(report)).toBe(390);
  await report.goBack();
  await report.goBack();
  expect(await heading(report)).toBe(title);
  await report.locator("#findings").getByRole("link", { name: "html #1" }).first().click();
  expect([await heading(report), await pictureWidth(report)]).toEqual(["html #1", 64]);
  await report.goBack();
});

test("the statistics are drawn to scale, and a table that is cut off says so", async () => {
  await unfold(report);
  expect(await textOf(report, "#details")).toMatch(
    /full against html: inconclusive[\s\S]*Mean rate \(pass\^1\)\s+0.250\s+0.750 to 1.000/,
  );
  const strip = report.getByRole("figure", { name: "Mean pass rate" }).getByRole("img").first();
  const [whole, mark] = [await strip.boundingBox(), await strip.locator(".box").boundingBox()];
  expect((mark.x + mark.width / 2 - whole.x) / whole.width).toBeCloseTo(0.25, 1);
  const unknown = report.getByRole("figure", { name: "Iterations" }).getByRole("img", { name: "full: n/a" });
  expect([await unknown.count(), await unknown.locator("i").count()]).toEqual([1, 0]);

  expect(await widthOnPhone(report)).toBe(390);
  await report.evaluate(
    () => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))),
  );
  const tables = await report
    .locator(".scroll:visible")
    .evaluateAll((all) =>
      all.map(
        (each) =>
          `${each.scrollWidth > each.clientWidth} ${getComputedStyle(each, "::before").content !== "none"}`,
      ),
    );
  expect(new Set(tables)).toEqual(new Set(["true true", "false false"]));
});

test("the map says what each arm read, what nobody did, and the dead ends", async () => {
  const row = (name) => report.locator("#docs").getByRole("row", { name }).innerText();
  expect(await row("/docs/authentication")).toMatch(/4 of 4 attempts\s+8 times\s+0$/);
  // One trial asked for it as Markdown, and three as HTML.
  expect(await row("/docs/quickstart")).toMatch(/\s0\s+4 of 4 attempts\s+4 times/);
  expect(await textOf(report, "#docs")).toMatch(
    /Never read[\s\S]*\/docs\/webhooks\n[\s\S]*Dead ends[\s\S]*\/llms.txt\s+as llms\s+4 of 4 attempts/,
  );
});

test.each([
  ["Never opened by themselves", (log) => appendFileSync(log, jsonl([fetched("/llms-full.txt")]))],
  ["Not read, as far as the logs show", (log) => rmSync(log)],
])("no page is called never read where it may have been: %s", async (title, change) => {
  const out = copy(`unsure-${++made}`, (_, __, path) => void change(join(path, "trials/full-1.log")));
  const text = await textOf(await open(["report", out]), "#docs");
  expect(text).toContain(title);
  expect(text).not.toContain("Never read");
});

test("several runs stand in the order of time, with the findings that went and what else differs", async () => {
  const later = copy("later", (attempts, manifest) => {
    manifest.createdAt += 86_400_000;
    manifest.inputs.agent = { name: "other" };
    return attempts.map((row) => ({
      ...row,
      status: "pass",
      costUsd: 0.5,
      log: `trials/full-${1 + (row.attempt % 3)}.log`,
    }));
  });
  const page = await open(["report", join(cwd, later), join(cwd, "out")]);
  const [first, second] = await page.locator(".trend tbody tr").allInnerTexts();
  expect(first).toMatch(/^out\s+2026-05-28[\s\S]*not known/);
  expect(second).toMatch(
    /^later\s+2026-05-29[\s\S]*\$4\.00[\s\S]*No longer seen: .*authentication.md[\s\S]*agent \(name\)/,
  );
  expect(await textOf(page, "#trend")).toMatch(
    /not tested against each other[\s\S]*differ in their agents[\s\S]*out\s+25%\s+\(1% to 81%\)\s+later\s+100%/,
  );
  expect(page.source).not.toContain(cwd);
  expect(page.source.toLowerCase()).not.toContain(cwd.split("/").at(-1).toLowerCase());
});

test("one file takes the failed attempts first, and says how to get the rest", async () => {
  const many = rows("full", { a: `${"P".repeat(55)}FF` }, () => ({ log: "out/trials/full-2.log" }));
  writeFileSync(join(cwd, "many.jsonl"), jsonl(many));
  const page = await open(["report", "many.jsonl"]);
  expect(page.stderr).toMatch(/50 of 57 attempts.*--html report\//);
  expect(await textOf(page, "#attempts")).toMatch(/50 of the 57 attempts.*--html report\//);
  await page.locator(".cell").click();
  expect(await page.locator(".listing tbody tr").count()).toBe(57);
  expect((await page.locator(".listing a").allInnerTexts()).slice(-3)).toEqual([
    "full #48",
    "full #56",
    "full #57",
  ]);
});

test("a folder has a page an attempt, and a new report replaces only what pdesk wrote", async () => {
  const page = await open(["report", "out"], { target: "site/" });
  await page.locator(".cell").first().click();
  await page.getByRole("link", { name: "html #1" }).click();
  expect([page.url(), await heading(page)]).toEqual([
    `file://${cwd}/site/attempts/attempt-html-1.html`,
    "html #1",
  ]);
  expect(await pictureWidth(page)).toBe(64);
  await page.getByRole("link", { name: "Attempts at parts-desk in html" }).click();
  expect(await heading(page)).toBe("Attempts at parts-desk in html");

  const attempts = join(cwd, "site/attempts");
  expect(readdirSync(attempts).length).toBe(8);
  cpSync(join(attempts, "attempt-html-1.html"), join(attempts, "attempt-kept.html"));
  writeFileSync(join(cwd, "site/pictures/pdesk-logo.png"), "ours");
  await open(["score", "out/trials/full-1.log"], { target: "site/" });
  expect(readdirSync(join(cwd, "site/pictures"))).toEqual(["pdesk-logo.png"]);
  expect(readdirSync(attempts).toSorted()).toEqual(["attempt-full-1.html", "attempt-kept.html"]);

  const own = folder({ "index.html": "<!doctype html>Our home page" });
  const refused = await pdesk(["report", "out", "--html", own], { cwd });
  expect([refused.code, readdirSync(own), readFileSync(join(own, "index.html"), "utf8")]).toEqual([
    2,
    ["index.html"],
    "<!doctype html>Our home page",
  ]);
});

test("trials made by hand get the same page, where one that is not checked is no failure", async () => {
  const events = [fetched(MARKUP), fetched(`/x?api_key=${USERS_KEY}`), fetched("/gone", { status: 404 })];
  writeFileSync(join(cwd, "docs-mcp.log"), `${jsonl(events)}{"evt":"docs_req`);
  const page = await open(["score", join(cwd, "out/trials/html-1.log"), join(cwd, "docs-mcp.log")]);
  expect(await page.locator(".opening h2").allInnerTexts()).toEqual(
    await report.locator(".opening h2").allInnerTexts(),
  );
  expect((await page.locator(".cell").allInnerTexts()).map((text) => text.trim())).toEqual([
    "0 of 1 passed",
    "1 not checked",
  ]);
  await unfold(page);
  const [first, second] = await page.locator("#attempts .score tbody tr").allInnerTexts();
  expect(first).toMatch(/html-1[\s\S]*55,250\s+from the transcript\s+5 \/ 3\s+from the server's log/);
  expect(second).toMatch(/docs-mcp\s+mode full\s+n\/a\s+n\/a\s+at least 3 \/ 1/);
  expect(await textOf(page, "#details")).toMatch(/anecdote[\s\S]*docs-mcp.log, line 4/);
  expect(await textOf(page, "#docs")).toMatch(/list of pages is not known[\s\S]*\/gone/);
  expect(await page.locator("script, img[src=x]").count()).toBe(0);
  expect(page.source).not.toMatch(new RegExp(`${USERS_KEY}|pdesk_demo_secret|${cwd}`));

  const bars = page.getByRole("figure", { name: "Tokens by kind" }).getByRole("img");
  const widths = (at) =>
    bars
      .nth(at)
      .locator("span")
      .evaluateAll((parts) => parts.map((part) => part.getBoundingClientRect().width));
  const [, cacheWrite, cacheRead] = await widths(0);
  expect(cacheRead / cacheWrite).toBeCloseTo(TURN.cacheRead / TURN.cacheWrite, 0);
  expect(await widths(1)).toEqual([]);
  expect(await widthOnPhone(page)).toBe(390);

  const alone = await open(["score", "docs-mcp.log"]);
  expect(await textOf(alone, "#docs")).toContain(
    "Not known, as no attempt records which pages the docs had.",
  );
  expect(await textOf(alone, "main")).not.toMatch(/never read|0 of 1/i);
});

test.each(["report", "compare"])(
  "on the page of %s, text stays text, keys are masked and caveats show",
  async (command) => {
    const leak = `${MARKUP} API_KEY=${USERS_KEY} /home/kim/app /srv/kim/pdesk-a1B2c3/workspace/a.js`;
    const more = () => ({
      reason: leak,
      flags: [leak],
      checks: [{ name: leak, status: "fail", observed: leak }],
    });
    const attempts = [
      ...rows("baseline", { [leak]: "PPP", b: "PPP" }, more),
      ...rows(MARKUP, { [leak]: "PVFF", b: "PP" }, more),
    ];
    const page = await open([command, "out"], {
      where: folder(
        experiment("out", attempts, { inputs: { agent: { name: "cmd", command: "node /opt/kim/go.js" } } }),
      ),
      exit: command === "compare" ? 3 : 0,
    });
    expect(await page.locator("img, script").count()).toBe(0);
    expect(await textOf(page, "main")).toContain(`${MARKUP} API_KEY=[masked:key] ~/app workspace/a.js`);
    expect(await textOf(page, "#details")).toMatch(/Caveats[\s\S]*unfinished/);
    expect(page.source).not.toMatch(new RegExp(`${USERS_KEY}|\\bkim\\b`));
    await unfold(page);
    expect(await widthOnPhone(page)).toBe(390);
  },
);

test("--html never replaces a file that is no page, and a bad path is exit 2", async () => {
  const before = readFileSync(join(cwd, "out/attempts.jsonl"), "utf8");
  symlinkSync("out/attempts.jsonl", join(cwd, "linked.html"));
  for (const path of ["linked.html", "out/attempts.jsonl", "out/attempts.jsonl/", "no/such/report.html"])
    expect((await pdesk(["report", "out", "--html", path], { cwd })).code).toBe(2);
  expect([readFileSync(join(cwd, "out/attempts.jsonl"), "utf8"), existsSync(join(cwd, "no"))]).toEqual([
    before,
    false,
  ]);
});
