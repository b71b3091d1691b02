import { expect, test } from "bun:test";
import { join } from "node:path";
import { CHECK_MS, referenceApp } from "./support/parts-desk-apps.ts";
import { folder, pdesk } from "./support/pdesk.ts";
import { attemptsIn, puppet, unpacking } from "./support/puppet.ts";
import { eventsOf, urlIn } from "./support/run-scenario.ts";
import { localServer } from "./support/webhooks.ts";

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

test.concurrent("with no grader an attempt waits for a review, and an API that stays down voids those that follow", async () => {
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
