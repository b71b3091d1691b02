import { describe, expect, test } from "bun:test";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { lockTrial } from "../../src/record/trial-lock.ts";
import { docsRepository } from "../support/docs-repository.ts";
import { counts, gate } from "../support/gate.ts";

describe("with an agent", () => {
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

    repo.edit("scenario.yaml", '"name":"post"', '"name":"other"');
    for (const words of [
      ["gate", "--base", "main"],
      ["fix", "--out", join(repo.home, "fix")],
    ]) {
      const { code, stderr } = await repo.pdesk(
        ...words,
        "post",
        ...repo.agent,
        "--results",
        join(repo.home, "results"),
      );
      expect([code, stderr]).toEqual([2, expect.stringContaining("a trial of post, not of other")]);
    }
  });

  test("stale folders are deleted from the default cache alone, and a damaged one is passed over", async () => {
    const repo = docsRepository();
    repo.edit("docs/parcels.md", "Each", "Every");
    const { results } = (await gate(repo, ...repo.agent, "--no-send")).tasks[0].after;
    const experiment = JSON.parse(readFileSync(join(results, "experiment.json"), "utf8"));
    const aged = (folder, days) => {
      mkdirSync(folder, { recursive: true });
      const createdAt = Date.now() - days * 86_400_000;
      writeFileSync(join(folder, "experiment.json"), JSON.stringify({ ...experiment, createdAt }));
      writeFileSync(join(folder, "attempts.jsonl"), "");
      return folder;
    };
    const key = "0123456789abcdef";
    const [other, out] = [join(results, "../..", key), join(repo.home, "kept")];
    const stale = aged(join(other, `a-${key}-1`), 8);
    const kept = [
      aged(join(other, `held-${key}-1`), 8),
      aged(join(other, `young-${key}-1`), 6),
      aged(join(other, "saved-by-hand"), 8),
      aged(join(out, `a-${key}-1`), 8),
    ];
    symlinkSync(out, join(results, "../..", "f".repeat(16)));
    using _lock = lockTrial(kept[0], "", "");
    writeFileSync(join(results, "attempts.jsonl"), "{\n");
    writeFileSync(join(aged(join(results, `../b-${key}-1`), 0), "experiment.json"), "{");
    expect(await gate(repo, ...repo.agent, "--no-send")).toMatchObject({ code: 0, spent: { attempts: 2 } });
    await gate(repo, "--agent", "cmd:no-such-program", "--no-send", "--out", out);
    expect([stale, ...kept].map((each) => existsSync(each))).toEqual([false, true, true, true, true]);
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
});
