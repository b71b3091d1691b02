import { afterAll, beforeAll, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { experiment, rows } from "./support/attempts.ts";
import { openBrowser } from "./support/browser.ts";
import { folder, pdesk } from "./support/pdesk.ts";
import { scenarioExperiment } from "./support/scenario-experiment.ts";
import { MARKUP, USERS_KEY } from "./support/troubled-trial.ts";

let browser;
beforeAll(async () => {
  browser = await openBrowser();
});
afterAll(() => browser[Symbol.asyncDispose]());

async function open(command, cwd, exit = 0) {
  expect((await pdesk([command, "out", "--html", "page.html"], { cwd })).code).toBe(exit);
  const page = await browser.newPage();
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.goto(`file://${cwd}/page.html`);
  expect(requests).toEqual([`file://${cwd}/page.html`]);
  return page;
}

const section = (page, name) =>
  page.locator("section", { has: page.getByRole("heading", { name, exact: true }) }).innerText();

async function widthOnPhone(page) {
  await page.setViewportSize({ width: 380, height: 700 });
  return page.evaluate(() => document.documentElement.scrollWidth);
}

test("a scenario's page leads with the finding, and draws its figures to scale", async () => {
  const page = await open("report", await scenarioExperiment({ html: "FFFP", full: "PPPU" }));
  expect(await page.getByRole("heading", { level: 2 }).first().innerText()).toBe(
    "full against html: inconclusive",
  );
  expect(await section(page, "Reliability")).toMatch(/Mean rate \(pass\^1\)\s+0.250\s+0.750 to 1.000/);
  expect(await section(page, "Findings")).toMatch(/\/docs\/authentication[\s\S]*4 trials of 8/);
  expect(await section(page, "Surface uptake")).toMatch(
    /markdown\s+off, tried in 4 of 4 trials\s+loaded in 1 of 4 trials/,
  );

  const strip = page.getByRole("figure", { name: "Mean pass rate" }).getByRole("img").first();
  const [whole, mark] = [await strip.boundingBox(), await strip.locator(".box").boundingBox()];
  expect((mark.x + mark.width / 2 - whole.x) / whole.width).toBeCloseTo(0.25, 2);
  expect(
    await page
      .getByRole("figure", { name: "Iterations" })
      .getByRole("img", { name: "full: n/a" })
      .locator("i")
      .count(),
  ).toBe(0);
  expect(await widthOnPhone(page)).toBe(380);
});

test.each(["report", "compare"])(
  "on the page of %s, text stays text, keys are masked and caveats show",
  async (command) => {
    const leak = `${MARKUP} API_KEY=${USERS_KEY} /home/kim/app`;
    const more = () => ({
      reason: leak,
      flags: [leak],
      checks: [{ name: leak, status: "fail", observed: leak }],
    });
    const attempts = [
      ...rows("baseline", { [leak]: "PPP", b: "PPP" }, more),
      ...rows(MARKUP, { [leak]: "PVFF", b: "PP" }, more),
    ];
    const cwd = folder(experiment("out", attempts));
    const page = await open(command, cwd, command === "compare" ? 3 : 0);
    expect(await page.locator("img, script").count()).toBe(0);
    expect(await page.locator("main").innerText()).toContain(`${MARKUP} API_KEY=[masked:key] ~/app`);
    expect(await section(page, "Caveats")).toContain("unfinished");
    expect(readFileSync(join(cwd, "page.html"), "utf8")).not.toMatch(new RegExp(`${USERS_KEY}|/home/kim`));
    expect(await widthOnPhone(page)).toBe(380);
  },
);

test("--html never replaces the attempts", async () => {
  const files = experiment("out", rows("x", { a: "P" }));
  const cwd = folder(files);
  expect((await pdesk(["report", "out", "--html", "out/attempts.jsonl"], { cwd })).code).toBe(2);
  expect(readFileSync(join(cwd, "out/attempts.jsonl"), "utf8")).toBe(files["out/attempts.jsonl"]);
});
