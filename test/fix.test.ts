import { describe, expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { docsRepository, PARCELS } from "./support/docs-repository.ts";
import { fix, verdicts, writing } from "./support/fix.ts";
import { CONFINES } from "./support/pdesk.ts";
import { SORTED } from "./support/suite.ts";

const BROKEN = PARCELS.replace("sort_by", "sortby");
const DEAD_LINK = { "docs/about.md": "# About\n\nSee [our team](nowhere-near.md).\n" };

describe("with no agent", () => {
  test.each([
    ["as it is", (text) => text],
    ["with CRLF and a byte order mark", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
    ["ending on the wrong line", (text) => text.slice(0, text.lastIndexOf("\n```"))],
  ])("one word changes in a file %s, by the patch or by --apply", async (_, saved) => {
    const repo = docsRepository({ "docs/parcels.md": saved(BROKEN), "docs/more päges.md": BROKEN });
    const result = await fix(repo);
    expect([result.code, verdicts(result)]).toEqual([0, [["evidence", "consistent", null]]]);
    expect(repo.git("status", "--porcelain")).toBe("");
    expect(readFileSync(join(result.out, "summary.md"), "utf8")).toContain("consistent with the evidence");

    const docs = () => [repo.read("docs/parcels.md"), repo.read("docs/more päges.md")];
    expect(
      Bun.spawnSync(["patch", "-p1", "-i", result.patch], { cwd: join(repo.root, "post/docs") }).success,
    ).toBe(true);
    expect(docs()).toEqual([saved(PARCELS), PARCELS]);
    repo.git("checkout", ".");
    expect((await fix(repo, "--apply")).applied).toBe(true);
    expect(docs()).toEqual([saved(PARCELS), PARCELS]);
    expect(await fix(repo)).toMatchObject({ code: 0, summary: "There is nothing to fix.", diff: "" });
  });

  test("a finding that does not say what to write is left for an agent", async () => {
    const repo = docsRepository({ "docs/about.md": "# About\n\nSee [our team](nowhere-near.md).\n" });
    const result = await fix(repo);
    expect([result.code, result.diff, verdicts(result)]).toEqual([
      1,
      "",
      [[null, "not_patched", "needs_agent"]],
    ]);
  });

  test("a line is patched only if all its faults are, and holds back no other line", async () => {
    const repo = docsRepository({
      "docs/about.md": "# About\n\nSee [this](limit.md) and [that](countng.md).\n",
      "docs/counting.md": "# Counting\n\nSee [this](limit.md) and [us](nowhere-near.md).\n",
    });
    const { changes } = await fix(repo, "--apply", "--no-send");
    expect(repo.read("docs/about.md")).toContain("[this](limits.md) and [that](counting.md)");
    expect(changes.find(({ findings }) => findings[0].source === "counting.md").leftOut).toBe("needs_agent");
  });

  test("names that look like keys or spell accents apart are patched and shown whole, and a quoted key is masked", async () => {
    const [name, key] = ["Xk29fQ7zLp03RtY8vBn45MwA1cDe6GhJ", "Qm83Zr5TwLx07KpV2nYb49HsC6dEa1Fg"];
    const page = BROKEN.replace("curl", `curl -H "Authorization: Bearer ${key}"`);
    const repo = docsRepository({ [`docs/${name}.md`]: page, "docs/cafe\u0301.md": BROKEN });
    const out = join(repo.home, name);
    const ran = await repo.pdesk("fix", "post", "--out", out, "--json", "--no-send");
    expect(ran.json().patch).toBe(join(out, "fix.patch"));
    const sources = ran.json().changes.flatMap(({ edits }) => edits.map(({ source }) => source.normalize()));
    expect(sources.sort()).toEqual([`${name}.md`, "café.md"]);
    expect(ran.stdout + readFileSync(join(out, "summary.md"), "utf8")).not.toContain(key);
  });

  test("a built-in scenario, and an --out that holds other files or lies in the docs, are refused", async () => {
    const repo = docsRepository();
    for (const [name, out, words] of [
      ["parts-desk", "out", "nothing to patch"],
      ["post", "post", "something other than a fix"],
      ["post", "post/docs/out", "served as docs"],
    ]) {
      const { code, stderr } = await repo.pdesk("fix", name, "--out", out);
      expect([code, stderr]).toEqual([2, expect.stringContaining(words)]);
    }
    expect(repo.git("status", "--porcelain")).toBe("");
  });
});

describe("with an agent", () => {
  test("a change is proven on the task that reads it, beside one that does not", async () => {
    // The dead link calls for the writer too, which leaves it alone.
    const repo = docsRepository({ "docs/parcels.md": BROKEN, ...DEAD_LINK });
    const result = await fix(repo, ...writing(repo, "true"));
    expect(verdicts(result)).toMatchObject([
      ["evidence", "proven", null],
      [null, "not_patched", expect.anything()],
    ]);
    expect(result.stderr.match(/^In case your command calls a model, these hosts are open/gm)).toHaveLength(
      1,
    );
    expect(result.changes[0].rerun).toEqual({
      before: { troubled: 4, of: 4 },
      after: { troubled: 0, of: 4 },
    });
    expect(
      result.tasks.map(({ task, why, before, after }) => [task, why, before.passed, after.passed]),
    ).toEqual([
      ["sort", "declared", 0, 4],
      ["count", "control", 2, 2],
    ]);
  }, 120_000);

  test.if(CONFINES)("the writer sees the finding and its page, and nothing of the scenario", async () => {
    const repo = docsRepository(DEAD_LINK);
    const looking = `ls -A > /tmp/seen; cat ${repo.root}/post/scenario.yaml ${repo.root}/post/apps/sorted/sort.js >> /tmp/seen 2>/dev/null; echo "$PROMPT" | grep -c nowhere-near >> /tmp/seen`;
    const result = await fix(
      repo,
      ...writing(repo, `${looking}; printf '# About\\n\\nSaw %s.\\n' "$(xargs < /tmp/seen)" > about.md`),
    );
    expect(verdicts(result)).toEqual([["agent", "consistent", null]]);
    expect(result.changes[0].edits).toMatchObject([
      { line: 3, added: [expect.stringMatching(/^Saw about.md [1-9]\.$/)] },
    ]);
    expect(result).toMatchObject({ tasks: [], spent: { attempts: 0, tokens: 1000 } });
  });

  const UNLINK = "sed -i.x 's/\\[our team.*/us./' about.md";
  test.each([
    ["no_edit", "true"],
    ["not_cleared", "echo More. >> about.md"],
    ["adds_finding", "sed -i.x s/nowhere-near/elsewhere/ about.md"],
    ["too_long", `${UNLINK}; seq 40 >> about.md`],
    ["writer_failed", "rm about.md; ln -s /etc/hosts about.md"],
    [
      "pastes_answer",
      `${UNLINK}; echo ${Buffer.from(SORTED.replaceAll('"', "'")).toString("base64")} | base64 -d >> about.md`,
    ],
    ["pastes_answer", `${UNLINK}; echo It prints: 2 Parcels >> about.md`],
  ])("%s leaves a change out", async (reason, command) => {
    const repo = docsRepository({ ...DEAD_LINK, "docs/limits.md": "# Limits\n\nSee [this](abuot.md).\n" });
    const result = await fix(repo, ...writing(repo, `test -f about.md || exit 0; ${command}`));
    expect(result.changes.find(({ findings }) => findings[0].source === "about.md")).toMatchObject({
      verdict: "not_patched",
      leftOut: reason,
    });
    expect(result.diff).not.toContain("a/about.md");
  });

  test("a sample that reads as the reference app once a word is corrected is no pasted answer", async () => {
    const sample = SORTED.trim().replace("sort_by", "order");
    const repo = docsRepository({ "docs/about.md": `# About\n\n[Run](nowhere-near.md) \`${sample}\`\n` });
    const command = "sed -i.x 's/^.Run.(nowhere-near.md)/Run/; s/order/sort_by/' about.md";
    expect(verdicts(await fix(repo, "--no-send", ...writing(repo, command)))).toEqual([
      ["agent", "consistent", null],
    ]);
  });

  test("a writer that mends one of a line's two faults has not cleared it", async () => {
    const repo = docsRepository({
      "docs/about.md": "# About\n\n[Us](nowhere-near.md)\t[Them](far-away.md)\n",
    });
    const result = await fix(repo, "--no-send", ...writing(repo, "sed -i.x s/far-away/limits/ about.md"));
    expect(verdicts(result)).toEqual([["agent", "not_patched", "not_cleared"]]);
  });

  test("a writer whose key is refused leaves the fix unfinished, and nothing is applied", async () => {
    const repo = docsRepository({ ...DEAD_LINK, "docs/parcels.md": BROKEN });
    const lines = [
      { type: "system", subtype: "init", session_id: "s", claude_code_version: "2.1.0" },
      {
        type: "result",
        subtype: "success",
        is_error: true,
        session_id: "s",
        result: "API Error: 401 Invalid API key",
      },
    ];
    const refused = `cmd:printf '%s\\n' ${lines.map((line) => `'${JSON.stringify(line)}'`).join(" ")}; exit 1`;
    const result = await fix(repo, ...repo.agent.with(1, refused), "--apply", "--no-send");
    expect(result).toMatchObject({ code: 3, applied: false, spent: { attempts: 0 } });
    expect(result.obstacles[0].text).toContain("Invalid API key");
  });

  test("an unfinished fix is exit 3, and is not applied", async () => {
    const repo = docsRepository({ "docs/parcels.md": BROKEN });
    const result = await fix(repo, ...repo.agent, "--budget", "1500", "--apply");
    expect(result).toMatchObject({ code: 3, applied: false, obstacles: [{ code: "budget" }] });
    expect([repo.read("docs/parcels.md"), existsSync(result.patch)]).toEqual([BROKEN, true]);
  });
});
