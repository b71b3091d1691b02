import { describe, expect, test } from "bun:test";
import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { docsRepository, PARCELS, WITHOUT_SPEC } from "./support/docs-repository.ts";
import { counts, gate } from "./support/gate.ts";
import { pdesk } from "./support/pdesk.ts";
import { postSuite } from "./support/suite.ts";

const BROKEN = PARCELS.replace("sort_by", "sortby");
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

  test("an old fault stays old when what would be right changes, its link climbs, or a lead joins its line", async () => {
    const repo = docsRepository({ "docs/about.md": "# About\n\nSee [us](gone.md).\n" });
    repo.edit("openapi.json", '"type":"string"', '"type":"string","enum":["date"]');
    repo.commit();
    repo.edit("openapi.json", '"date"', '"date","price"');
    repo.write("docs/about.md", "# About\n");
    repo.write("docs/more/us.md", "# Us\n\nSee [us](../gone.md) and [prices](/pricing).\n");
    const result = await gate(repo, "--no-send");
    expect([result.code, result.old, places(result)]).toEqual([0, 2, ["more/us.md:3 lead"]]);
    expect(JSON.stringify(result.findings[0].evidence)).not.toContain("gone.md");
  });

  test("a refused request that is mended does not make up for another that is added", async () => {
    const api = `require("node:http").createServer((request, response) => {
      const [name] = /bad\\w+/.exec(request.url) ?? [];
      response.writeHead(name ? 400 : 200).end(JSON.stringify(name ? { error: "Unknown parameter: " + name } : []));
    }).listen(process.env.PORT, "127.0.0.1");`;
    const repo = docsRepository(
      { "api.js": api, "docs/parcels.md": PARCELS.replace("sort_by", "badone") },
      WITHOUT_SPEC,
    );
    repo.write("docs/parcels.md", PARCELS);
    repo.write("docs/about.md", PARCELS.replace("sort_by", "badtwo"));
    expect(places(await gate(repo))).toEqual(["about.md:6 confirmed"]);
  });

  test("docs that move are compared with where they were, and new skills with none", async () => {
    const repo = docsRepository({ "docs/about.md": "# About\n\nSee [us](gone.md).\n" });
    repo.git("mv", "post/docs", "post/guide");
    repo.git("mv", "post/openapi.json", "post/api.json");
    repo.edit("scenario.yaml", '"docs","openapi":"openapi.json"', '"guide","openapi":"api.json"');
    expect(await gate(repo, "--no-send")).toMatchObject({ code: 0, changed: [], old: 1 });
    repo.edit("scenario.yaml", '"guide"', '"guide","skills":"skills"');
    repo.write("skills/post/SKILL.md", `---\nname: post\ndescription: Use it.\n---\n${PARCELS}`);
    repo.edit("api.json", "sort_by", "order");
    const found = ["../skills/post/SKILL.md:10 confirmed", "parcels.md:6 confirmed"];
    expect(places(await gate(repo, "--no-send")).sort()).toEqual(found);
    repo.git("mv", "post", "api");
    const moved = await repo.pdesk("gate", "api", "--base", "main", "--json", "--no-send");
    expect(places(moved.json()).sort()).toEqual(found);
  });

  test("a page that scenario.yaml newly excludes breaks the links to it", async () => {
    const repo = docsRepository({
      "docs/about.md": "# About\n\nSee [us](team.md).\n",
      "docs/team.md": "# Team\n",
    });
    repo.edit("scenario.yaml", '"folder":"docs"', '"folder":"docs","exclude":["team.md"]');
    const judged = await gate(repo, "--no-send");
    expect(judged.changed).toContain("/docs/team");
    expect(places(judged)).toEqual([expect.stringMatching(/^about\.md:3 /)]);
  });

  test.each([
    ['"openapi.json"', "openapi.json"],
    ['"folder":"docs"', "docs/parcels.md"],
  ])("a change to %s in a submodule is judged", async (named, file) => {
    const repo = docsRepository();
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", docsRepository().root, "vendor");
    repo.edit("scenario.yaml", named, named.replace(/[\w.]+"$/, "../vendor/post/$&"));
    repo.commit();
    repo.edit(`../vendor/post/${file}`, "sort_by", "sortby");
    repo.git("-C", "vendor", "commit", "--all", "--message", "Edit");
    expect(places(await gate(repo, "--no-send"))).toEqual(["parcels.md:6 confirmed"]);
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
  test("a change to a description in an arm's edits is named, and touches the page's task", async () => {
    const page = `---\ndescription: How to sort\n---\n${PARCELS}`;
    const repo = docsRepository(
      { "edits/parcels.md": page },
      { arms: [{ name: "edited", mode: "html", edits: "edits" }] },
    );
    repo.edit("edits/parcels.md", "How to sort", "Sorting");
    const result = await gate(repo, ...repo.agent, "--no-send");
    expect(result).toMatchObject({
      changed: ["/docs/parcels"],
      tasks: [{ task: "sort" }],
      untouched: ["count"],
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
