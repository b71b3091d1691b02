import { describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { FORK, HARM, HARMLESS, marking, scripted, team } from "../support/action-team.ts";
import { folder } from "../support/pdesk.ts";

describe("who is trusted", () => {
  test("the team's own pull request does run the scenario's command", async () => {
    const mark = join(folder(), "ran");
    await using hub = team({}, marking(mark));
    await hub.run(hub.propose(HARM));
    expect(existsSync(mark)).toBe(true);
  });

  test("a read-only token fails no step", async () => {
    await using hub = team();
    hub.mayWrite = false;
    const forked = await hub.run(hub.propose(HARMLESS, FORK));
    expect(forked).toMatchObject({
      code: 0,
      commands: [expect.stringMatching(/^::notice/)],
      outputs: { "comment-url": "" },
    });
    const own = await hub.run(hub.propose({ "docs/limits.md": "# Limits\n" }));
    expect(own).toMatchObject({
      code: 0,
      commands: [expect.stringMatching(/^::warning.*pull-requests: write/)],
    });
  });

  test("an error about a fork's files stays in the log", async () => {
    await using hub = team();
    const ran = await hub.run(hub.propose({ "scenario.yaml": "name: [" }, FORK));
    expect([ran.code, ran.log]).toEqual([2, expect.stringContaining("scenario.yaml")]);
    expect(hub.comments[0].body).not.toContain("scenario.yaml");
  });

  test("a folder that is dressed as a repository is not taken for one", async () => {
    await using hub = team();
    const dress = {
      HEAD: "ref: refs/heads/main\n",
      "objects/a": "",
      "refs/a": "",
      config: "[core]\nbare = false\n",
    };
    const ran = await hub.run(hub.propose(dress, FORK));
    expect([ran.code, ran.log]).toEqual([2, expect.stringContaining("safe.bareRepository")]);
  });
});

describe("text stays text", () => {
  test("what pdesk prints is no workflow command, and its error is no markup", async () => {
    await using hub = team();
    const lines = ["::error::a", "b ##[error]c", "```", "<img src=x>\r<b>@team"];
    hub.release = scripted(
      `printf '%s\\n' ${lines.map((line) => `'${line}'`).join(" ")} >&2; printf ::warning::d; exit 2`,
    );
    const { commands, log } = await hub.run(hub.propose(HARMLESS));
    expect(log).toContain("::error::a");
    expect(commands).toEqual([expect.stringMatching(/^::error title=pdesk::The gate has not judged/)]);
    expect(Bun.markdown.html(hub.comments[0].body)).toContain(
      "&lt;img src=x&gt;&lt;b&gt;@team\n</code></pre>",
    );
  });

  test.each([
    [{ scenario: "$(touch ran)\n::error::a" }, 2, "which is no folder"],
    [{ scenario: "" }, 2, "which is no folder"],
    [{ send: "no" }, 2, "take true or false"],
    [{ base: "--upload-pack=true" }, 2, "no name to fetch"],
    [{ base: "main:refs/heads/made" }, 2, "no name to fetch"],
    [{ base: "nowhere" }, 3, "could not be fetched"],
    [{ token: "expired" }, 3, "could not be fetched"],
    [{ agent: "cmd:true", budget: "$(touch ran) --json" }, 2, "--budget"],
  ])("the input %j is refused", async (inputs, code, words) => {
    await using hub = team();
    const ran = await hub.run(hub.push(HARMLESS), { inputs });
    expect([ran.code, ran.summary, ran.commands.length]).toEqual([code, expect.stringContaining(words), 1]);
    expect(await ran.git("status", "--porcelain")).toBe("");
  });
});
