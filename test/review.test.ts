import { expect, test } from "bun:test";
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { experiment } from "./support/attempts.ts";
import { folder, pdesk, serve, start, until } from "./support/pdesk.ts";
import { LOG, review, reviewSetting } from "./support/review.ts";
import { rawRequest } from "./support/servers.ts";
import { MARKUP, USERS_KEY } from "./support/troubled-trial.ts";
import { localServer, SECRET } from "./support/webhooks.ts";

const { original, trial, copy, open } = reviewSetting();
const scored = async (cwd, log = LOG) => (await pdesk(["score", log, "--json"], { cwd })).json();
const choose = (page, group, name) =>
  page.getByRole("group", { name: group }).getByLabel(name, { exact: true }).check();
const saved = (page) => page.getByText("Saved", { exact: true }).waitFor();

test("a person fills all six columns, each change is saved as it is made, and a later review goes on from it", async () => {
  const cwd = copy();
  await using first = await review(cwd, LOG, "--transcript", "run.jsonl");
  const page = await open(first.url);
  expect(await page.locator("li.event").count()).toBe(14);
  expect(await page.locator("main").innerText()).toContain(MARKUP);
  expect(await page.content()).not.toMatch(new RegExp(`${trial.key.api_key}|${USERS_KEY}`));

  for (const id of [1, 2, 3, 4, 6]) await choose(page, `Outcome ${id}`, "Pass");
  await choose(page, "Outcome 5", "Fail");
  await page.getByLabel("Note on outcome 5").fill(`</textarea>${MARKUP}`);
  await choose(page, "Cause of failure 1", "doc gap");
  await page.getByText("1 confirmed, 2 proposed").waitFor();
  await choose(page, "Cause of failure 2", "API legibility");
  await choose(page, "Cause of failure 3", "agent error");
  await page.getByLabel("Built by").pressSequentially("A script");
  await page.getByLabel("Judged by").fill("A test");
  await page.getByLabel("Caveats").fill("One run.\n\nNo model.");
  const before = Date.now();
  await page.getByRole("button", { name: "Stop the clock" }).click();
  await page.getByText("Stopped at").waitFor();
  await saved(page);
  const after = Date.now();
  await first.stop("SIGKILL");

  rmSync(join(cwd, "run.jsonl"));
  const { rows, warnings, pagesToFix } = await scored(cwd);
  expect(rows).toMatchObject([
    {
      iterations: 3,
      errors: { docGap: 1, apiLegibility: 1, agentError: 1, unattributed: 0, confirmed: 3 },
      completion: { passed: 5, undetermined: 0, of: 6 },
      sources: {
        time: "review",
        tokens: "transcript",
        docs: "log",
        iterations: "transcript",
        errors: "review",
        completion: "review",
      },
      people: { built: "A script", ran: null, judged: "A test" },
      caveats: ["One run.", "No model."],
    },
  ]);
  const began = Date.parse(/"timestamp":"([^"]+)/.exec(readFileSync(join(original, "run.jsonl"), "utf8"))[1]);
  expect(began + rows[0].time.confirmedMs).toBeWithin(before, after + 1);
  expect(warnings).toEqual([expect.stringContaining("has not passed every outcome")]);
  expect(pagesToFix.map(({ path, state }) => [path, state])).toEqual([
    ["/docs/authentication", "read"],
    ["/docs/webhooks", "dead_end"],
  ]);
  expect((await pdesk(["score"], { cwd })).stdout).toMatch(/5\/6\n.*outcome 1: pass\n.*outcome 5: fail\n/);

  await using second = await review(cwd, LOG);
  const again = await open(second.url);
  expect(await again.getByLabel("Note on outcome 5").inputValue()).toBe(`</textarea>${MARKUP}`);
  expect([await again.title(), await again.locator("img").count()]).toEqual(["Review of html-only", 0]);
  await again.getByLabel("the agent's own mistake").nth(4).check();
  await saved(again);
  expect((await scored(cwd)).pagesToFix.map(({ path }) => path)).toEqual(["/docs/authentication"]);
  await choose(again, "Outcome 5", "Not judged");
  await again.getByText("Stopped it by mistake?").click();
  await again.getByRole("button", { name: "Let the clock run again" }).click();
  await again.getByText("since the run began").waitFor();
  expect((await scored(cwd)).rows).toMatchObject([
    { time: { confirmedMs: null }, completion: { passed: 5, undetermined: 1 } },
  ]);
  expect(readFileSync(join(cwd, LOG), "utf8").match(/"build_end"/g)).toHaveLength(1);
});

/** A run whose attempts are all copies of the one trial, each with a check that left outcome 5 as `fifth` says. */
function runOf(...fifths) {
  const rows = fifths.map((status, index) => {
    const attempt = index + 1;
    return { task: "parts-desk", arm: "html", attempt, status, log: `trials/${attempt}.log` };
  });
  const cwd = folder(experiment("out", rows, { inputs: { kind: "scenario", name: "parts-desk" } }));
  for (const { attempt, status: fifth } of rows) {
    const at = join(cwd, `out/trials/${attempt}`);
    cpSync(join(original, LOG), `${at}.log`);
    cpSync(join(original, "html-only.trial"), `${at}.trial`, { recursive: true });
    cpSync(join(original, "run.jsonl"), `${at}.trial/transcript/run.jsonl`);
    const checks = [1, 2, 3, 4, 5, 6].map((id) => {
      const status = id === 5 ? fifth : "pass";
      return { id, name: `Check ${id}`, status, observed: "seen", screenshot: `outcome-${id}.png` };
    });
    mkdirSync(`${at}.trial/checks/1`, { recursive: true });
    const result = { format: 1, passed: fifth === "pass", checks, scenario: "parts-desk", checkedAt: 1 };
    writeFileSync(`${at}.trial/checks/1/result.json`, JSON.stringify(result));
  }
  return cwd;
}

const storedIn = (cwd, name = "html-only") => {
  const file = join(cwd, `${name}.trial/review.json`);
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};
};

test("a run opens at its first undetermined attempt, and leads through the rest with what was just typed", async () => {
  const cwd = runOf("pass", "undetermined", "fail", "undetermined");
  await using running = await review(cwd, "out");
  const page = await open(running.url);
  expect(await page.title()).toBe("Review of html #2");
  await page.getByRole("link", { name: "Judge outcome 5" }).waitFor();
  await choose(page, "Outcome 5", "Pass");
  await page.getByLabel("Note on outcome 5").pressSequentially("It moved.");
  await page.getByRole("link", { name: "Next undetermined: html #4" }).click();
  await page.getByText("This is the last undetermined attempt.").waitFor();
  expect(storedIn(cwd, "out/trials/2").outcomes[5]).toEqual({ status: "pass", note: "It moved." });
  expect(await page.getByLabel("Note on outcome 5").inputValue()).toBe("");

  await choose(page, "Outcome 5", "Fail");
  await page.getByText("No undetermined attempt is left").waitFor();
  await page.getByRole("link", { name: "html #1", exact: true }).click();
  await page.getByRole("heading", { name: "Review of html #1" }).waitFor();
  expect(await page.getByRole("navigation", { name: "Attempts" }).innerText()).toContain("2 pass, 2 fail");
  const { arms } = (await pdesk(["report", "out", "--json"], { cwd })).json();
  expect(arms).toMatchObject([{ passes: 2, fails: 2, undetermined: 0, reviewed: 2 }]);
  expect(await pdesk(["review", "out", "--app", "."], { cwd })).toMatchObject({ code: 2 });
});

test("an attempt that is only looked at stays as it is, and a second reviewer goes on from the first", async () => {
  const cwd = runOf("undetermined");
  const files = () => readdirSync(join(cwd, "out"), { recursive: true }).toSorted();
  const before = files();
  const note = (value) => ({ field: "outcomeNote", id: "5", base: "", value });
  await using second = await review(cwd, "out");
  await second.key();
  expect(files()).toEqual(before);
  {
    await using first = await review(cwd, "out");
    expect((await first.send("save", note("First."))).status).toBe(200);
    expect((await second.send("save", note("Second."))).status).toBe(503);
  }
  expect((await second.send("save", note("Second."))).status).toBe(200);
  expect(storedIn(cwd, "out/trials/1").outcomes[5].note).toBe("First.\nSecond.");
});

test("a check's screenshot is shown, unless it is a link that leads out of the trial", async () => {
  const cwd = runOf("pass");
  const checks = join(cwd, "out/trials/1.trial/checks/1");
  const png = await (await open("about:blank")).screenshot();
  for (const file of [join(checks, "outcome-1.png"), join(cwd, "private.png")]) writeFileSync(file, png);
  symlinkSync(join(cwd, "private.png"), join(checks, "outcome-2.png"));
  await using running = await review(cwd, "out");
  const page = await open(running.url);
  expect(await page.locator("img").evaluateAll((all) => all.map(({ alt }) => alt))).toEqual([
    "The app at outcome 1",
  ]);
});

test("every field reaches every form of score and report, and a finding can be dismissed and taken back", async () => {
  const cwd = runOf("fail");
  const log = "out/trials/1.log";
  await using running = await review(cwd, "out");
  await using trusting = localServer(() => new Response());
  const page = await open(running.url);
  await choose(page, "Cause of failure 1", "doc gap");
  await choose(page, "Outcome 3", "Undetermined");
  await page.getByLabel("the agent's own mistake").nth(1).check();
  await page.getByRole("button", { name: "Stop the clock" }).click();
  await page.getByText("Probe an address that you type").click();
  expect(await page.getByLabel("Scheme").inputValue()).toBe("sandbox");
  await page.getByLabel("Receiver's URL").fill(trusting.url);
  await page.getByLabel("Secret").fill(SECRET);
  await page.keyboard.press("Enter");
  await page.getByText("which decide no outcome").waitFor();

  const findings = async () => {
    await saved(page);
    return (await scored(cwd, log)).findings.length;
  };
  const before = await findings();
  await choose(page, "Ruling on finding 1", "Dismiss: the page is right");
  expect(await findings()).toBe(before - 1);
  await choose(page, "Ruling on finding 1", "Not reviewed");
  expect(await findings()).toBe(before);
  await choose(page, "Ruling on finding 1", "Dismiss: the page is right");
  await choose(page, "Ruling on finding 2", "Confirm: the page is at fault");

  const typed = [];
  for (const control of await page.locator("[data-field]:is(textarea, input:not([type]))").all()) {
    typed.push(`${await control.getAttribute("data-field")}${typed.length}x`);
    await control.fill(typed.at(-1));
  }
  await saved(page);
  expect([...new Set(typed.map((text) => text.replace(/\d+x/, "")))].sort().join(" ")).toBe(
    "built causeNote caveats findingNote judged outcomeNote ran",
  );

  const worded = [
    /: undetermined/,
    /own mistake/,
    /: doc gap/,
    /: dismissed/,
    /: confirmed/,
    /clock was stopped/,
    /wrong key: fail/,
  ];
  const asData = [
    /"undetermined"/,
    /"agentsFault": ?true/,
    /"doc_gap"/,
    /"dismissed"/,
    /"stoppedAfterMs": ?\d/,
    /"wrong_key"/,
  ];
  for (const command of [
    ["score", log],
    ["report", "out"],
  ]) {
    const print = async (...flags) => (await pdesk([...command, ...flags], { cwd })).stdout;
    const [terminal, markdown, json] = await Promise.all([
      print("--html", `${command[0]}.html`),
      print("--markdown"),
      print("--json"),
    ]);
    const html = readFileSync(join(cwd, `${command[0]}.html`), "utf8").replace(/<[^>]*>/g, "");
    for (const [form, text] of Object.entries({ terminal, markdown, json, html })) {
      const missing = [...typed, ...(form === "json" ? asData : worded)].filter((each) => !text.match(each));
      expect([command[0], form, missing]).toEqual([command[0], form, []]);
    }
  }
});

test("no click erases a stopped clock, and an older tab overwrites nothing", async () => {
  const cwd = copy();
  await using running = await review(cwd, LOG);
  const page = await open(running.url);
  const older = await open(running.url, page);
  await older.route("**/state?*", () => undefined);
  const stop = (tab) => tab.getByRole("button", { name: "Stop the clock" });

  await stop(page).dblclick({ force: true });
  await page.getByLabel("Caveats").fill("From the first tab.");
  await choose(page, "Outcome 1", "Pass");
  await saved(page);
  const { clockStoppedAt } = storedIn(cwd);
  expect(clockStoppedAt).toBeNumber();
  await stop(page).click({ force: true });

  // An answer would bring the older tab up to date, so all three changes are made before it has one.
  await older.evaluate(() => {
    document.querySelector("#stop-clock").click();
    document.querySelector('[data-field="status"][data-id="1"][value="fail"]').click();
    const caveats = document.querySelector('[data-field="caveats"]');
    caveats.value = "From the second.";
    caveats.dispatchEvent(new Event("input", { bubbles: true }));
  });
  await older.getByText("Another tab had changed this").waitFor();
  const caveats = "From the first tab.\nFrom the second.";
  expect(storedIn(cwd)).toMatchObject({ clockStoppedAt, caveats, outcomes: { 1: { status: "pass" } } });
  await until(async () => (await page.getByLabel("Caveats").inputValue()) === caveats);
});

test("what is entered as a tab closes, or while the server is gone, is saved", async () => {
  const cwd = copy();
  await using first = await review(cwd, LOG);
  const page = await open(first.url);
  const closing = await open(first.url, page);
  await closing.route("**/save?*", () => undefined);
  await closing.getByLabel("Built by").fill("A tab that closed");
  await closing.close();
  await until(() => storedIn(cwd).people?.built === "A tab that closed");

  expect(await first.stop("SIGINT")).toBe(0);
  await page.getByLabel("Caveats").pressSequentially("Typed too late.");
  await page.getByRole("button", { name: "Stop the clock" }).click();
  await page.getByText("Not saved.").waitFor();
  const clickedBy = Date.now();
  await using second = await review(cwd, LOG, "--port", new URL(first.url).port);
  const again = await open(second.url, page);
  await until(() => storedIn(cwd).caveats === "Typed too late." && storedIn(cwd).clockStoppedAt);
  expect(storedIn(cwd).clockStoppedAt).toBeLessThanOrEqual(clickedBy);
  await page.getByText("A newer pdesk review has this port").waitFor();
  await until(async () => (await again.getByLabel("Caveats").inputValue()) === "Typed too late.");
});

test("only the reviewer's own page can read or post", async () => {
  const cwd = copy();
  await using running = await review(cwd, LOG);
  const { origin, pathname } = new URL(running.url);
  const change = { field: "status", id: "1", base: "", value: "pass" };
  const refused = [
    await fetch(`${origin}/`),
    await fetch(`${origin}/${"0".repeat(32)}/`),
    await running.send("save", change, { origin: "http://127.0.0.1:1" }),
    await running.send("save", change, { origin: "null" }),
    await running.send("save", change, { "content-type": "text/plain" }),
  ];
  expect(refused.map(({ status }) => status)).toEqual([403, 403, 403, 403, 403]);
  expect(await rawRequest(origin, `GET ${pathname}`, "Host: rebound.example\r\n")).toStartWith(
    "HTTP/1.1 403",
  );

  await using other = localServer(
    () =>
      new Response(`<iframe src="${running.url}"></iframe>`, { headers: { "content-type": "text/html" } }),
  );
  const page = await open(other.url);
  await page.evaluate(
    ([url, body]) =>
      Promise.allSettled(
        ["cors", "no-cors"].map((mode) =>
          fetch(url, { method: "POST", mode, body, headers: { "content-type": "application/json" } }),
        ),
      ),
    [`${running.url}save?trial=${await running.key()}`, JSON.stringify(change)],
  );
  expect(await page.frames()[1].content()).not.toContain("Review of");

  for (const bad of [
    { ...change, id: "7" },
    { ...change, id: "__proto__" },
    { ...change, value: "yes" },
    { field: "caveats", base: "", value: "x".repeat(10_001) },
    { field: "clock", base: "", value: "soon" },
    [],
  ])
    expect((await running.send("save", bad)).status).toBe(400);
  expect(existsSync(join(cwd, "html-only.trial/review.json"))).toBe(false);
  expect((await running.send("save", change)).status).toBe(200);
  expect((await scored(cwd)).rows[0].completion).toMatchObject({ passed: 1, undetermined: 5 });
});

test("a review overrides a check, outcome by outcome", async () => {
  const cwd = copy();
  const checks = [1, 2, 3, 4, 5, 6].map((id) => ({
    id,
    name: "",
    status: id < 5 ? "pass" : "undetermined",
    observed: "seen",
    screenshot: null,
  }));
  mkdirSync(join(cwd, "html-only.trial/checks/1"), { recursive: true });
  writeFileSync(
    join(cwd, "html-only.trial/checks/1/result.json"),
    JSON.stringify({ format: 1, passed: false, checks, scenario: "parts-desk", checkedAt: 1 }),
  );
  expect((await scored(cwd)).rows).toMatchObject([
    { completion: { passed: 4, undetermined: 2 }, sources: { completion: "check" } },
  ]);
  await using running = await review(cwd, LOG);
  await running.send("save", { field: "status", id: "1", base: "", value: "fail" });
  await running.send("save", {
    field: "outcomeNote",
    id: "2",
    base: "",
    value: "A note alone judges nothing",
  });
  const [{ completion, sources }] = (await scored(cwd)).rows;
  expect([
    sources.completion,
    ...completion.outcomes.slice(0, 2).map(({ status, judge }) => `${status} ${judge}`),
  ]).toEqual(["check+review", "fail review", "pass check"]);
});

test("what stops a review leaves the trial as it was", async () => {
  const cwd = copy();
  const refusal = async (code, cause, ...args) =>
    expect(await pdesk(["review", ...args], { cwd })).toMatchObject({
      code,
      stdout: "",
      stderr: expect.stringMatching(cause),
    });
  await refusal(2, /nope\.log/, "nope.log");
  await refusal(2, /transcript/, LOG, "--transcript", LOG);
  await refusal(2, /no folder/, LOG, "--app", "nope");
  {
    using _squatter = Bun.serve({ hostname: "127.0.0.1", port: trial.port, fetch: () => new Response() });
    await refusal(3, /is busy/, LOG, "--transcript", "run.jsonl");
  }
  {
    await using _sandbox = await serve(["--docs-mode", "html"], { cwd });
    await refusal(3, /Stop `pdesk serve`/, LOG);
  }
  expect(readFileSync(join(cwd, LOG), "utf8")).not.toContain("build_end");
  expect((await scored(cwd)).rows[0].tokens).toBeNull();
});

test("a trial keeps one transcript, which may grow but is never overwritten", async () => {
  const cwd = copy();
  const lines = readFileSync(join(cwd, "run.jsonl"), "utf8").split(/(?<=\n)/);
  const keep = async (name, rows) => {
    writeFileSync(join(cwd, name), rows.join(""));
    await using _running = await review(cwd, LOG, "--transcript", name);
  };
  await keep("run.jsonl", lines.slice(0, 21));
  await keep("run.jsonl", lines);
  await expect(keep("run.jsonl", lines.slice(0, 5))).rejects.toThrow("differs");
  await expect(keep("other.jsonl", lines)).rejects.toThrow("already holds");
  expect((await scored(cwd)).rows[0].iterations).toBe(3);
});

test("a log that another server wrote is judged by a scenario's outcomes, and left as it is", async () => {
  const log = '{"evt":"docs_request","mode":"html","path":"/docs/webhooks/","status":200,"ts":1}\n';
  const cwd = folder({ "tail.log": log });
  await using running = await review(cwd, "tail.log");
  expect(await pdesk(["review", "tail.log"], { cwd })).toMatchObject({ code: 3 });
  await using receiver = await start([
    "listen",
    "--scheme",
    "standard",
    "--secret",
    SECRET,
    "--port",
    "0",
    "--json",
  ]);
  const page = await open(running.url);
  await choose(page, "Outcome 5", "Fail");
  await page.getByText("Probe an address that you type").click();
  await page.getByLabel("Scheme").selectOption("standard");
  await page.getByLabel("Receiver's URL").fill(receiver.lines()[0].url);
  await page.getByLabel("Secret").fill(SECRET);
  await page.getByRole("button", { name: "Send the probes there" }).click();
  const stored = () => readFileSync(join(cwd, "tail.trial/review.json"), "utf8");
  await saved(page);
  expect((await until(() => JSON.parse(stored()).probes)).status).toBe("pass");
  expect(stored()).not.toContain(SECRET);
  expect((await scored(cwd, "tail.log")).pagesToFix).toMatchObject([
    { path: "/docs/webhooks", state: "read" },
  ]);
  expect(readFileSync(join(cwd, "tail.log"), "utf8")).toBe(log);
});
