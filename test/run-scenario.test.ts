import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CHECK_MS, referenceApp } from "./support/parts-desk-apps.ts";
import { folder, pdesk } from "./support/pdesk.ts";
import { attemptsIn, puppet, unpacking } from "./support/puppet.ts";
import { bundledControl } from "./support/team-room.ts";
import { localServer } from "./support/webhooks.ts";

const urlIn = (prompt) => /http:\/\/127\.0\.0\.1:\d+/.exec(prompt)[0];
const eventsOf = (cwd, { log }) =>
  readFileSync(join(cwd, "out", log), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).evt);

test.concurrent(
  "each arm gets its own sandbox and the same request, and its app is sealed, graded and scored",
  async () => {
    const cwd = folder();
    await using agent = puppet(
      ({ prompt }, index) =>
        `curl -s ${urlIn(prompt)}/llms.txt -o notes.txt\n${index === 1 ? unpacking(referenceApp()) : ""}`,
    );
    const { code, stdout, stderr } = await pdesk(["run", "parts-desk", ...agent.flag, "--out", "out"], {
      cwd,
    });
    expect(code, stderr).toBe(0);
    const [html, full] = attemptsIn(cwd);
    expect([html, full]).toMatchObject([
      {
        arm: "html",
        status: "fail",
        claim: "done",
        confirmedMs: null,
        checks: [{ name: "There is an app" }],
      },
      { arm: "full", status: "pass", confirmedMs: expect.any(Number), checks: { length: 6 } },
    ]);
    const [first, second] = agent.heard.map(({ prompt }) => prompt);
    expect(second).toBe(first.replace(urlIn(first), urlIn(second)));
    expect(eventsOf(cwd, full)).toEqual(["start", "docs_request", "stop", "build_end"]);
    expect(
      (await pdesk(["score", join("out", html.log), join("out", full.log), "--json"], { cwd })).json().rows,
    ).toMatchObject([
      { arm: "html", docs: { fetches: 1, deadEnds: 1 } },
      { arm: "full", docs: { fetches: 1, deadEnds: 0 }, completion: { passed: 6 } },
    ]);
    expect(stdout).toMatch(/inconclusive/i);
    expect((await pdesk(["verify", "out"], { cwd })).code).toBe(0);
  },
  CHECK_MS,
);

test.concurrent(
  "a repair meets the same world again, and what it fetches counts",
  async () => {
    const cwd = folder();
    await using agent = puppet(
      ({ prompt }, index) =>
        `curl -s ${urlIn(prompt)}/docs/lifecycle >/dev/null\n${unpacking(referenceApp(index === 0 ? { broken: "drops-parts" } : {}))}`,
    );
    await pdesk(["run", "parts-desk", ...agent.flag, "--arms", "html", "--repairs", "3", "--out", "out"], {
      cwd,
    });
    const [attempt] = attemptsIn(cwd);
    expect(attempt).toMatchObject({
      status: "pass",
      repairs: { firstPass: "fail", rounds: 1, ownAttempts: null, final: "pass" },
    });
    const [request, repair] = agent.heard.map(({ prompt }) => prompt);
    expect([urlIn(repair), ...repair.match(/^- .*/gm)]).toEqual([
      urlIn(request),
      expect.stringContaining("removed 5 of the job's 5 parts"),
    ]);
    expect(eventsOf(cwd, attempt).filter((evt) => /docs_request|build_end/.test(evt))).toEqual([
      "docs_request",
      "docs_request",
      "build_end",
    ]);
  },
  2 * CHECK_MS,
);

test.concurrent(
  "a team room is graded with no docs or URL, and its four figures stand apart",
  async () => {
    const [cwd, control] = [folder(), await bundledControl()];
    await using agent = puppet(() => unpacking(control));
    await pdesk(["run", "team-room", ...agent.flag, "--out", "out"], { cwd });
    expect(attemptsIn(cwd)).toMatchObject([
      { arm: "unassigned", status: "pass", checks: { length: 9 }, repairs: { firstPass: "pass", rounds: 0 } },
    ]);
    expect(agent.heard[0].prompt).not.toContain("The docs are at");
  },
  CHECK_MS,
);

test("with no grader an attempt waits for a review, and an API that stays down voids those that follow", async () => {
  const upstream = localServer(() => Response.json({}));
  const cwd = folder({
    "shop/docs/index.md": "# Shop",
    "shop/scenario.yaml": `name: shop\nprompt: Build on {url}\ndocs: {folder: docs}\napi: {upstream: "${upstream.url}", paths: [/orders]}`,
  });
  await using agent = puppet(async ({ prompt }, index) => {
    if (index === 1) await upstream[Symbol.asyncDispose]();
    return `curl -s -d {} ${urlIn(prompt)}/orders`;
  });
  const { code, stderr } = await pdesk(["run", "shop", ...agent.flag, "--out", "out", "--k", "3"], { cwd });
  expect([code, stderr]).toEqual([
    3,
    expect.stringMatching(/3 attempts in a row were void.*was down before the agent began.*same command/),
  ]);
  expect(attemptsIn(cwd).map(({ status }) => status)).toEqual([
    "undetermined",
    "undetermined",
    "void",
    "void",
    "void",
  ]);
  expect(attemptsIn(cwd)[1].reason).toContain("was down while the agent worked");
});

test.concurrent("--quiet keeps only warnings, and --verbose adds each request under its trial's name", async () => {
  const stderrWith = async (...flags) => {
    await using agent = puppet(({ prompt }) => `curl -s ${urlIn(prompt)}/docs/quickstart -o notes.txt`);
    const args = ["run", "parts-desk", ...agent.flag, "--arms", "html", "--k", "1", "--out", "out"];
    return (await pdesk([...args, ...flags])).stderr;
  };
  const [quiet, usual, verbose] = await Promise.all([
    stderrWith("--quiet"),
    stderrWith(),
    stderrWith("--verbose"),
  ]);
  expect(quiet).not.toContain("html #1");
  expect(usual).toContain("  html #1: the agent is working");
  expect(usual).not.toContain("/docs/quickstart");
  expect(verbose).toMatch(/^ {2}html #1: .*\/docs\/quickstart/m);
});
