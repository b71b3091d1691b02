import { describe, expect, test } from "bun:test";
import { existsSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { docsRepository, PARCELS, WITHOUT_SPEC } from "./support/docs-repository.ts";
import { pdesk } from "./support/pdesk.ts";
import { postSuite } from "./support/suite.ts";

const BROKEN = PARCELS.replace("sort_by", "sortby");
const gate = async (repo, ...flags) => {
  const ran = await repo.pdesk("gate", "post", "--base", "main", "--json", ...flags);
  if (ran.stdout === "") throw new Error(ran.stderr);
  return { code: ran.code, stderr: ran.stderr, ...ran.json() };
};
const places = ({ findings }) => findings.map(({ source, line, status }) => `${source}:${line} ${status}`);

describe("with no agent", () => {
  test("a finding that the change adds fails it, committed or not, and the repository is only read", async () => {
    const repo = docsRepository();
    expect(await gate(repo)).toMatchObject({
      code: 0,
      changed: [],
      summary: "No harm found: no page has changed.",
    });
    repo.git("switch", "--quiet", "--create", "topic");
    repo.write("docs/parcels.md", BROKEN);
    const status = repo.git("status", "--porcelain", "--ignored");
    const result = await gate(repo);
    expect(result).toMatchObject({
      code: 1,
      verdict: "harm",
      changed: ["/docs/parcels"],
      spent: { attempts: 0 },
    });
    expect(places(result)).toEqual(["parcels.md:6 confirmed"]);
    expect(repo.git("status", "--porcelain", "--ignored")).toBe(status);
    repo.commit();
    expect(places(await gate(repo))).toEqual(["parcels.md:6 confirmed"]);
  });

  test("an old finding stays old when its line is reworded or its file moves, and is new where it is copied", async () => {
    const repo = docsRepository({ "docs/parcels.md": BROKEN });
    repo.edit("docs/parcels.md", "curl ", "# Lightest first\ncurl --silent ");
    expect(await gate(repo)).toMatchObject({ code: 0, findings: [], old: 1 });
    repo.write("docs/about.md", repo.read("docs/parcels.md"));
    expect(places(await gate(repo))).toEqual(["about.md:7 confirmed"]);
    repo.write("docs/parcels.md", PARCELS);
    expect(await gate(repo)).toMatchObject({ code: 0, findings: [], old: 1, mended: 0 });
    repo.git("checkout", "post/docs/about.md");
    expect(await gate(repo)).toMatchObject({ code: 0, old: 0, mended: 1 });
  });

  test("a deleted page and a change to a part of the OpenAPI file add findings on lines that did not change", async () => {
    const spec = await Bun.file(join(postSuite(), "post/openapi.json")).json();
    const repo = docsRepository({
      "openapi.json": JSON.stringify({ ...spec, paths: { "/parcels": { $ref: "./paths/parcels.json" } } }),
      "paths/parcels.json": JSON.stringify(spec.paths["/parcels"]),
    });
    repo.edit("paths/parcels.json", "sort_by", "sorts_by");
    rmSync(join(repo.root, "post/docs/about.md"));
    expect(places(await gate(repo, "--no-send"))).toEqual(["parcels.md:6 confirmed", "index.md:3 confirmed"]);
  });

  test("later work on the base, ignored files and links are not taken for the change", async () => {
    const repo = docsRepository({
      "docs/parcels.md": BROKEN,
      ".gitignore": "made.md\n",
      "docs/made.md": BROKEN,
    });
    symlinkSync("parcels.md", join(repo.root, "post/docs/alias.md"));
    repo.commit();
    repo.git("branch", "topic");
    repo.write("docs/parcels.md", PARCELS);
    repo.commit();
    repo.git("switch", "--quiet", "topic");
    repo.edit("docs/about.md", "carry", "deliver");
    expect(await gate(repo)).toMatchObject({ code: 0, changed: ["/docs/about"], old: 3 });
  });

  test("a test server that does not start leaves it unfinished", async () => {
    const repo = docsRepository({ "api.js": "process.exit(1)" });
    repo.edit("docs/about.md", "carry", "deliver");
    expect(await gate(repo)).toMatchObject({
      code: 3,
      verdict: "unfinished",
      obstacles: [{ code: "no_test_server" }],
    });
    expect((await gate(repo, "--no-send")).code).toBe(0);
  });

  test("its comment keeps the docs' text as text", async () => {
    const repo = docsRepository();
    repo.edit("docs/about.md", "We carry", "<img src=x> @octocat [gone](gone.md) | **We** carry");
    const { stdout } = await repo.pdesk("gate", "post", "--base", "main", "--markdown");
    expect(stdout).toStartWith("## Harm found");
    const html = Bun.markdown.html(stdout);
    expect(html).toContain("about.md:3");
    expect(html).not.toMatch(/<(img|a|strong)\b|@octocat/);
  });

  test.each([
    [["--base", "nowhere"], 'has no commit "nowhere"'],
    [["--base=--output=x"], "has no commit"],
    [[], "Missing --base"],
    [["--base", "main", "--budget", "1m"], "--budget needs --agent"],
    [["--base", "main", "--out", "post/docs/kept"], "is served as docs"],
  ])("%j is refused", async (flags, words) => {
    const { code, stderr } = await docsRepository().pdesk("gate", "post", ...flags);
    expect([code, stderr]).toEqual([2, expect.stringContaining(words)]);
  });

  test("docs outside a repository are refused", async () => {
    const { code, stderr } = await pdesk(["gate", "post", "--base", "main"], { cwd: postSuite() });
    expect([code, stderr]).toEqual([2, expect.stringContaining("no git repository")]);
  });
});

describe("with an agent", () => {
  const counts = ({ tasks }) =>
    tasks.map(({ task, why, verdict, before, after }) => [
      task,
      why,
      verdict,
      before.passed,
      before.reused,
      after.passed,
      after.failed,
    ]);

  test("only the touched task runs, a fall that no audit sees fails the gate, and the base is reused", async () => {
    const repo = docsRepository();
    repo.edit("docs/parcels.md", "lightest", "heaviest");
    const first = await gate(repo, ...repo.agent);
    expect(first).toMatchObject({
      code: 1,
      findings: [],
      untouched: ["count"],
      spent: { attempts: 8, tokens: 8000, costUsd: 2 },
    });
    expect(counts(first)).toEqual([["sort", "declared", "harm", 4, 0, 0, 4]]);
    expect(first.tasks[0].after.readChange).toBe(4);

    const { stdout, code } = await repo.pdesk("gate", "post", "--base", "main", "--markdown", ...repo.agent);
    expect(code).toBe(1);
    expect(stdout).toMatch(/\| sort +\| 4 of 4 \(4 reused\) +\| 0 of 4 \(4 reused\) +\| 4 of 4 +\| worse/);
    expect(stdout).toContain("Cost: nothing.");

    repo.edit("docs/parcels.md", "heaviest", "least heavy");
    const reworded = await gate(repo, ...repo.agent);
    expect(reworded).toMatchObject({ code: 0, spent: { attempts: 2 } });
    expect(counts(reworded)).toEqual([["sort", "declared", "no_harm", 4, 4, 2, 0]]);

    // What was tried as the change is the base once it has been merged, until the API changes.
    repo.commit();
    repo.edit("docs/parcels.md", "least heavy", "lighter");
    expect(counts(await gate(repo, ...repo.agent))).toEqual([["sort", "declared", "no_harm", 2, 2, 2, 0]]);
    repo.edit("api.js", "const parcels", "\nconst parcels");
    expect(counts(await gate(repo, ...repo.agent))).toEqual([["sort", "declared", "no_harm", 0, 0, 2, 0]]);
  }, 180_000);

  test("a page that no task lists costs nothing, unless earlier trials read it", async () => {
    const repo = docsRepository();
    const made = await repo.pdesk(
      "run",
      "post",
      "--only",
      "count",
      "--out",
      join(repo.home, "results"),
      ...repo.agent,
    );
    expect(made.code).toBe(0);
    repo.edit("docs/limits.md", "none", "few");
    const free = await gate(repo, "--agent", "cmd:no-such-program");
    expect(free).toMatchObject({
      code: 0,
      tasks: [],
      untouched: ["sort", "count"],
      spent: { attempts: 0, costUsd: 0 },
    });
    const result = await gate(repo, ...repo.agent, "--results", join(repo.home, "results"));
    expect(counts(result)).toEqual([["count", "read", "no_harm", 0, 0, 2, 0]]);
  });

  test("a budget that runs out, or an agent that cannot start, is exit 3, and the same command goes on", async () => {
    const repo = docsRepository();
    repo.edit("docs/parcels.md", "Each", "Every");
    const flags = [...repo.agent, "--budget", "1500", "--out", join(repo.home, "kept")];
    const stopped = await gate(repo, ...flags);
    expect(stopped).toMatchObject({
      code: 3,
      obstacles: [{ code: "budget" }],
      tasks: [{ verdict: "unfinished" }],
      spent: { attempts: 1 },
    });
    expect(await gate(repo, ...flags)).toMatchObject({ code: 0, spent: { attempts: 1 } });
    expect(existsSync(join(repo.home, ".cache/pdesk/gate"))).toBe(false);
    expect(await gate(repo, "--agent", "cmd:no-such-program")).toMatchObject({
      code: 3,
      obstacles: [{ code: "error" }],
    });
  });

  test("a wrong line that the agent gets past fails it too, unless it was wrong before", async () => {
    const repo = docsRepository({}, WITHOUT_SPEC);
    repo.edit("docs/parcels.md", "v1/parcels", "v1/packets");
    const flags = [...repo.agent, "--env", "RECOVER=1", "--no-send"];
    const result = await gate(repo, ...flags);
    expect(counts(result)).toEqual([["post", "unknown", "no_harm", 0, 0, 2, 0]]);
    expect([result.code, places(result)]).toEqual([1, ["parcels.md:6 confirmed"]]);
    repo.commit();
    repo.edit("docs/parcels.md", "curl", "curl --silent");
    expect(await gate(repo, ...flags)).toMatchObject({ code: 0, findings: [] });
  });
});
