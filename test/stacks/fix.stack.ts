import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { docsRepository, PARCELS, WITHOUT_SPEC } from "../support/docs-repository.ts";
import { fix, verdicts, writing } from "../support/fix.ts";

describe("with an agent", () => {
  test("a path that the agent got past is mended from its traffic, and proven though every attempt passes", async () => {
    const repo = docsRepository(
      { "docs/parcels.md": "# Parcels\n\nSend `GET /v1/parcel?sort_by=weight`.\n" },
      WITHOUT_SPEC,
    );
    const [flags, results] = [[...repo.agent, "--env", "RECOVER=1"], join(repo.home, "results")];
    await repo.pdesk("run", "post", "--out", results, ...flags);
    const reported = async () => (await repo.pdesk("report", results, "--json")).json().findings[0];
    expect(await reported()).toMatchObject({
      excerpt: { firstLine: 1, at: 2, lines: ["# Parcels", "", "Send `GET /v1/parcel?sort_by=weight`."] },
      calls: {
        failed: { route: "GET /v1/parcel", status: 404, sent: [{ part: "parameter", name: "sort_by" }] },
        worked: { route: "GET /v1/parcels", status: 200, replaces: true },
      },
    });

    // A patch for docs that have changed since the run is not the run's.
    repo.edit("docs/parcels.md", "# Parcels\n", "# Parcels\n\nA new first line.\n");
    expect(await fix(repo, "--results", results)).toMatchObject({
      inReport: false,
      changes: [{ edits: [{ line: 5 }] }],
    });
    expect((await reported()).patch).toBeUndefined();
    repo.git("checkout", ".");
    const result = await fix(repo, "--results", results, "--apply", ...flags);
    expect(verdicts(result)).toEqual([["evidence", "proven", null]]);
    expect(result.tasks).toMatchObject([{ before: { passed: 4 }, after: { passed: 4 } }]);
    expect(repo.read("docs/parcels.md")).toContain("GET /v1/parcels?sort_by=weight");
    expect(verdicts(await fix(repo, "--results", results))).toEqual([
      [null, "not_patched", "already_changed"],
    ]);
    expect((await reported()).patch).toMatchObject({
      proven: true,
      edits: [{ line: 3, added: ["Send `GET /v1/parcels?sort_by=weight`."] }],
    });
    const page = join(repo.home, "report.html");
    await repo.pdesk("report", results, "--html", page);
    expect(readFileSync(page, "utf8")).toMatch(
      /at-fault.*The call that failed.*The call that worked.*Proven\..*<del.*<ins/s,
    );
  }, 120_000);

  test("a change that makes a task fail is left out", async () => {
    const repo = docsRepository({ "docs/parcels.md": `${PARCELS}\nSee [our team](nowhere-near.md).\n` });
    const result = await fix(
      repo,
      "--apply",
      ...writing(repo, "sed -i.x 's/See .*/The heaviest comes first./' parcels.md"),
    );
    expect([result.code, result.diff, result.applied, verdicts(result)]).toEqual([
      1,
      "",
      false,
      [["agent", "not_helpful", "harm"]],
    ]);
  }, 120_000);
});
