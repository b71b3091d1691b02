import { describe, expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { version } from "../package.json";
import { ACTION } from "./support/action-runner.ts";
import { FORK, HARM, HARMLESS, marking, team } from "./support/action-team.ts";
import { PARCELS } from "./support/docs-repository.ts";
import { TOKEN } from "./support/github.ts";
import { folder, PROJECT } from "./support/pdesk.ts";

const MANUAL = readFileSync(join(PROJECT, "docs/reference/github-action.md"), "utf8");

describe("a pull request", () => {
  test("gets one comment, which follows it from harm to a pass to an error", async () => {
    await using hub = team();
    const harmful = await hub.run(hub.propose(HARM));
    expect(harmful, harmful.log).toMatchObject({
      code: 1,
      outputs: { verdict: "harm", "exit-code": "1", attempts: "" },
    });
    expect(hub.comments).toHaveLength(1);
    expect(hub.comments[0].body).toMatch(/^<!-- pdesk gate \w+ -->\n\n## Harm found[\s\S]*parcels\.md:6/);
    expect(hub.comments[0].body).toEndWith(harmful.summary);
    expect(harmful.summary).toStartWith(readFileSync(harmful.outputs.report, "utf8"));
    expect(harmful.outputs["comment-url"]).toEndWith("#issuecomment-1");
    expect([harmful.noted, hub.caches, await harmful.git("status", "--porcelain", "--ignored")]).toEqual([
      [],
      [],
      "",
    ]);
    expect(await harmful.git("rev-list", "--count", "HEAD")).toBe("1");

    const mended = hub.propose({ "docs/parcels.md": PARCELS, ...HARMLESS });
    const passed = await hub.run(mended, { inputs: { scenario: "./post/" }, persistCredentials: true });
    expect(passed, passed.log).toMatchObject({ code: 0, outputs: { verdict: "pass" }, commands: [] });
    expect(hub.comments).toEqual([
      expect.objectContaining({ body: expect.stringContaining("## No harm found.") }),
    ]);

    const refused = await hub.run(hub.propose({ "scenario.yaml": "name: [" }));
    expect(refused).toMatchObject({ code: 2, outputs: { verdict: "error", "exit-code": "2" } });
    expect(hub.comments).toHaveLength(1);
    expect(hub.comments[0].body).toMatch(
      /## Error: this change has not been judged\.\n\n {4}.*scenario\.yaml/,
    );
  });
});

describe("who is trusted", () => {
  test.each([
    ["a fork", FORK, {}],
    ["a deleted fork", { from: null }, {}],
    ["Dependabot's pull request", { author: "dependabot[bot]" }, {}],
    ["a run that Dependabot started", {}, { env: { GITHUB_ACTOR: "dependabot[bot]" } }],
    ["pull_request_target", {}, { name: "pull_request_target" }],
  ])("%s gets the audit, and no agent, command, secret or cache", async (_, source, more) => {
    const mark = join(folder(), "ran");
    await using hub = team({}, marking(mark));
    hub.mayWrite = false;
    const ran = await hub.run(hub.propose(HARM, source), {
      ...more,
      inputs: { agent: "claude", env: "KEY=made-up-secret" },
      env: { ANTHROPIC_API_KEY: "made-up-secret", ...more.env },
    });
    expect(ran, ran.log).toMatchObject({ code: 1, noted: [], outputs: { verdict: "harm", attempts: "" } });
    expect(ran.summary).toMatch(/parcels\.md:6[\s\S]*only the free audit/);
    expect([existsSync(mark), hub.caches]).toEqual([false, []]);
    expect(hub.note("words")).toEndWith("--markdown\n--no-send\n");
    expect(hub.note("surroundings")).toContain("HOME=");
    for (const text of ["made-up-secret", TOKEN, "GITHUB_", `\n${ran.workspace}\n`])
      expect(hub.note("surroundings")).not.toContain(text);
  });
});

describe("text stays text", () => {
  test("no script of action.yml holds an expression", () => {
    expect(ACTION.runs.steps.filter(({ run }) => run?.includes("${{"))).toEqual([]);
  });
});

test("the manual has every input and output, and names this version", () => {
  const names = Object.keys({ ...ACTION.inputs, ...ACTION.outputs });
  expect(names.filter((name) => !new RegExp(`^\\| [^|]*\`${name}\``, "m").test(MANUAL))).toEqual([]);
  expect(MANUAL).toContain(`uses: OWNER/pdesk@v${version}\n`);
});
