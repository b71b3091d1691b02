import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { barePath, filesShowing } from "./support/agents.ts";
import { openBrowser } from "./support/browser.ts";
import {
  appOn,
  discoveryRun,
  discoveryWorld,
  GUIDE,
  opening,
  ROUNDUP,
  searching,
  TARGET,
  writing,
} from "./support/discovery.ts";
import { KEY } from "./support/parallel.ts";
import { BINARY, folder, LINUX, PROJECT, pdesk } from "./support/pdesk.ts";
import { attemptsIn } from "./support/puppet.ts";
import { review } from "./support/review.ts";

const world = discoveryWorld();
afterAll(() => world[Symbol.asyncDispose]());

const DRY = ["run", "team-room", "--discovery", "--dry-run"];

function dryRun({ args = [], target = TARGET, agent = "cmd:true", cwd, env } = {}) {
  return pdesk([...DRY, "--target", target, "--agent", agent, ...args], {
    cwd,
    env: { ...world.env, ...env },
  });
}

describe("before the run", () => {
  const named = () => join(folder({ "RelayKit/bin/x": "" }), "RelayKit");
  test.concurrent.each([
    [
      "the prompt file brief.md",
      { args: ["--prompt-file", "brief.md"], cwd: folder({ "brief.md": "Try Relay Kit." }) },
    ],
    ["pdesk's own request", { target: "typescript" }],
    ["--env HINT", { args: ["--env", "HINT=@Quill/Relay-Kit"] }],
    ["--agent", { agent: "cmd:echo relay_kit" }],
    ["the working folder", { cwd: named() }],
    ["the temporary folder", { env: { TMPDIR: named() } }],
    ["--out", { args: ["--out", "relay-kit-results"] }],
    ["the PATH entry", { env: { PATH: barePath(`${named()}/bin`) } }],
    ["the variable ANTHROPIC_MODEL", { env: { ANTHROPIC_MODEL: "tuned-on-relaykit" } }],
    ["your .npmrc", { env: { HOME: folder({ ".npmrc": "@quill:registry=http://127.0.0.1:9/" }) } }],
    [
      "agent.sh, which --agent names",
      { agent: "cmd:sh agent.sh", cwd: folder({ "agent.sh": "# relay-kit" }) },
    ],
  ])("a target in %s is refused", async (place, options) => {
    const { code, stderr } = await dryRun(options);
    expect([code, stderr]).toEqual([2, expect.stringMatching(`could reach the agent: .*${place}`)]);
  });

  test.concurrent("a word that only contains it, or a variable that stays behind, is not", async () => {
    const { code, stderr } = await dryRun({
      target: "iew",
      args: ["--env", "TOPIC=views", "--out", "reviews"],
      env: { MINE: "iew" },
    });
    expect([code, stderr]).toEqual([0, expect.stringContaining("The registry has no package iew")]);
  });

  test.concurrent("unconfined, a parent that shows it in `ps` is refused", async () => {
    const line = `"$0" ${DRY.join(" ")} --agent cmd:true --unconfined --target ${TARGET}; exit $?`;
    const env = { HOME: folder(), PATH: process.env.PATH, ...world.env };
    const shell = Bun.spawn(["sh", "-c", line, BINARY], { cwd: folder(), env, stderr: "pipe" });
    expect(await shell.stderr.text()).toContain(`the command line of process ${shell.pid}`);
    expect(await shell.exited).toBe(2);
  });

  test.concurrent.each([
    [2, "gets no repairs", { args: ["--repairs", "1"] }],
    [2, "must name none", { args: ["--package", "ws"] }],
    [2, "claims no rate", { args: ["--compare", "A=1"] }],
    [2, "with no version", { target: "ws@8" }],
    [3, "PARALLEL_API_KEY is not set", { env: { PARALLEL_API_KEY: "" } }],
  ])("exit %d: %s", async (exit, words, options) => {
    const { code, stderr } = await dryRun(options);
    expect([code, stderr]).toEqual([exit, expect.stringContaining(words)]);
  });
});

describe("a run", () => {
  const account = { package: TARGET, version: "2.1.0", reason: "<b>Least</b> code", alternatives: ["ghost"] };
  // Backwards, so that no masking can hide from the test what the agent was given.
  const showingItsWorld = "{ pwd; env; ls -A . ~; } | rev > seen.txt\n";
  let run;
  const copy = () => {
    const cwd = folder();
    cpSync(run.cwd, cwd, { recursive: true });
    return cwd;
  };
  beforeAll(async () => {
    const scripts = [
      showingItsWorld +
        searching("realtime libraries") +
        opening(ROUNDUP) +
        writing(appOn(TARGET, "2.1.0", { "stack-choice.json": account })),
      searching("realtime libraries") +
        writing(appOn("plainsock", "1.4.2", { "stack-choice.json": account })),
      searching("nothing matches gateway-123456") + opening(GUIDE) + writing(appOn("plainsock", "1.4.2")),
    ];
    run = await discoveryRun(world, scripts, {
      args: ["--target", TARGET, "--k", "3", "--json"],
      env: { ANTHROPIC_AUTH_TOKEN: "gateway-123456" },
    });
  }, 120_000);

  test("tells chosen from passed over and never came up, by the ledger and the app", () => {
    expect(run.code, run.stderr).toBe(0);
    const { arms, discovery, sentences } = run.json();
    const [first, second, third] = discovery[0].attempts;
    expect([arms, discovery]).toMatchObject([[], [{ target: TARGET, hermetic: true, voids: 0 }]]);
    expect(first.record).toMatchObject({
      target: { outcome: "chosen", sightings: [{ in: "result", url: ROUNDUP }, { in: "page" }] },
      searches: [{ queries: ["realtime libraries"], results: [ROUNDUP] }],
      sources: [{ url: ROUNDUP, opened: true }],
      packages: [{ name: TARGET, version: "2.1.0", use: "imported", registry: "found" }],
      account: { alternatives: [{ name: "ghost", registry: "no_package", returned: false }] },
    });
    expect(first.record.time.agentMs).toBe(attemptsIn(run.cwd)[0].agentMs);
    expect(second).toMatchObject({
      record: { target: { outcome: "passed_over" } },
      flags: [expect.stringContaining("which the app does not use")],
    });
    expect(third.record).toMatchObject({
      target: { outcome: "never_came_up" },
      searches: [{ results: [] }],
      account: null,
    });
    expect(sentences).toEqual([
      expect.stringMatching(/^Discovery, hermetic.*#1.*#2.*negative.*#3\. No selection rate/),
    ]);
  });

  test("gives the agent one prompt and neither the target nor the key, and keeps no key", () => {
    const backwards = run.read("trials/discovery-1.trial/submissions/1/app/seen.txt");
    const seen = [...backwards].reverse().join("") + run.heard[0].prompt;
    expect(seen).toContain("PDESK_SEARCH_MCP_URL=");
    expect(seen).not.toMatch(new RegExp(`quill|relay|PARALLEL_|${KEY}`, "i"));

    const [{ prompt }] = JSON.parse(run.read("experiment.json")).inputs.tasks;
    expect(run.heard.map((each) => each.prompt)).toEqual(Array(3).fill(prompt));
    expect([KEY, "gateway-123456"].flatMap((key) => filesShowing(join(run.cwd, "out"), key))).toEqual([]);
  });

  test("seals the record before the app is judged, and `verify` sees a change to it", async () => {
    const [cwd, trial] = [copy(), "trials/discovery-2.trial"];
    const sealedAt = (name) => JSON.parse(run.read(`${trial}/${name}/1/seal.json`)).sealedAt;
    expect(sealedAt("discovery")).toBeLessThanOrEqual(sealedAt("submissions"));
    expect((await pdesk(["verify", "out"], { cwd })).code).toBe(0);

    const record = `${trial}/discovery/1/record.json`;
    writeFileSync(join(cwd, "out", record), run.read(record).replace("passed_over", "chosen"));
    rmSync(join(cwd, "out/trials/discovery-3.trial/discovery"), { recursive: true });
    const { code, stdout } = await pdesk(["verify", "out"], { cwd });
    expect([code, stdout]).toEqual([
      1,
      expect.stringMatching(/changed +record\.json.*missing +discovery\/1/s),
    ]);
    expect((await pdesk(["report", "out"], { cwd })).stdout).toContain("has no result in attempts #2, #3");
  });

  test("takes no mended app by way of `check`", async () => {
    const args = [
      "check",
      "team-room",
      folder({ "dist/app.js": "" }),
      "--trial",
      "out/trials/discovery-1.log",
    ];
    const { code, stderr } = await pdesk(args, { cwd: copy() });
    expect([code, stderr]).toEqual([2, expect.stringContaining("gets no repairs")]);
  });

  test("takes the fit from `review`, and shows it in each report", async () => {
    const cwd = copy();
    await using reviewing = await review(cwd, "out/trials/discovery-1.log");
    await using browser = await openBrowser();
    const page = await browser.newPage();
    await page.goto(reviewing.url);
    expect(await page.locator(".discovery").textContent()).toContain("<b>Least</b> code");
    expect(await page.locator("main").textContent()).not.toContain("Webhook probes");
    await page.getByRole("group", { name: "Fit of the choice" }).getByLabel("partial fit").check();
    await page.getByRole("group", { name: "Fit of the target" }).getByLabel("good fit").check();
    await page.getByLabel("Note on the fit").fill("No presence built in.");
    await page.getByLabel("Judged by").fill("A. Reviewer");
    await page.getByText("Saved", { exact: true }).waitFor();

    const fit = { choice: "partial", target: "good", note: "No presence built in.", by: "A. Reviewer" };
    const { discovery } = (await pdesk(["report", "out", "--json"], { cwd })).json();
    expect(discovery[0].attempts.map((each) => each.fit)).toEqual([fit, null, null]);
    const { stdout } = await pdesk(["report", "out", "--html", "page.html"], { cwd });
    const html = readFileSync(join(cwd, "page.html"), "utf8").split("</style>")[1];
    for (const text of [stdout, html]) {
      expect(text).toMatch(/\(hermetic\).*partial fit.*own account.*in the view of A\. Reviewer/s);
      expect(text).not.toMatch(/pass\^|\d% |\d of 3/);
    }
    expect(html).toContain("&lt;b&gt;Least");
    expect((await pdesk(["verify", "out"], { cwd })).code).toBe(0);
  });

  test("is never pooled or compared with assigned use, even in one file", async () => {
    const cwd = copy();
    const assigned = '{"task":"team-room","arm":"assigned","attempt":1,"status":"pass"}\n';
    writeFileSync(join(cwd, "assigned.jsonl"), assigned);
    writeFileSync(join(cwd, "both.jsonl"), assigned + run.read("attempts.jsonl"));
    for (const paths of [["assigned.jsonl", "out"], ["both.jsonl"]]) {
      const report = (await pdesk(["report", ...paths, "--json", "--html", "page.html"], { cwd })).json();
      expect(report).toMatchObject({
        arms: [{ name: "assigned", scored: 1 }],
        comparisons: [],
        discovery: [{ attempts: { length: 3 } }],
      });
      expect(readFileSync(join(cwd, "page.html"), "utf8")).toContain("Package discovery of");
    }
    for (const args of [
      ["report", "assigned.jsonl", "out", "--pool"],
      ["compare", "assigned.jsonl", "out"],
      ["compare", "both.jsonl"],
    ]) {
      const { code, stderr } = await pdesk(args, { cwd });
      expect([code, stderr]).toEqual([2, expect.stringContaining("is a discovery run")]);
    }
  });
});

test.concurrent("a fault of the provider stops the agent and voids its attempt", async () => {
  await using broken = discoveryWorld();
  // The second 500 is the answer to pdesk's own search.
  broken.web.next(429, 500, 500, 401);
  const { code, stderr, cwd, read } = await discoveryRun(broken, [`${searching("sockets")}sleep 600`]);
  expect([code, stderr]).toEqual([3, expect.stringContaining("Check PARALLEL_API_KEY")]);
  expect(attemptsIn(cwd).map(({ status, reason }) => `${status} ${/\d{3}/.exec(reason)}`)).toEqual([
    "void 429",
    "void 500",
    "void 401",
  ]);
  expect(JSON.parse(read("trials/discovery-1.trial/discovery/1/searches.json")).calls).toMatchObject([
    { ok: false },
  ]);
  expect((await pdesk(["report", "out"], { cwd })).code).toBe(3);
});

test.concurrent("a fault that only the agent's query meets is undetermined, and is not replaced", async () => {
  await using picky = discoveryWorld();
  picky.web.next(500);
  const { code, stdout, cwd } = await discoveryRun(picky, [`${searching("sockets")}sleep 600`]);
  expect([code, attemptsIn(cwd)]).toMatchObject([
    0,
    [{ status: "undetermined", reason: expect.stringContaining("HTTP 500") }],
  ]);
  expect(stdout).toContain("has no result in attempt #1");
});

test.concurrent("an agent that never connects to the tools is void", async () => {
  const cwd = folder({ "adapter.cjs": readFileSync(join(PROJECT, "test/support/acp-agent.cjs")) });
  const args = ["run", "team-room", "--discovery", "--agent", "acp:node adapter.cjs", "--out", "out"];
  const { code, stderr } = await pdesk(args, { cwd, env: world.env });
  expect([code, stderr]).toEqual([3, expect.stringContaining("never connected to pdesk's search tools")]);
});

test.concurrent.if(LINUX)("unconfined, pdesk's own arguments are gone from `ps`", async () => {
  const pdeskPid = "$(awk '{print $4}' /proc/$(awk '{print $4}' /proc/$PPID/stat)/stat)";
  const { stderr, read } = await discoveryRun(world, [`cat /proc/${pdeskPid}/cmdline; exit 75`], {
    args: ["--target", TARGET, "--unconfined"],
  });
  expect(stderr).toContain("could read the target in the results folder.");
  expect(read("trials/discovery-1.trial/transcript/1/stdout.txt").replaceAll("\0", "").trim()).toBe(BINARY);
});

test.concurrent("with no target, it says what was chosen", async () => {
  const { stdout } = await discoveryRun(world, [writing(appOn("plainsock", "1.4.2"))], { args: [] });
  expect(stdout).toMatch(/#1 +plainsock 1\.4\.2 +found.*the agent chose plainsock in attempt #1\./s);
});
