import { describe, expect, test } from "bun:test";
import { HARM, HARMLESS, PASSING, scripted, team } from "../support/action-team.ts";
import { BOT } from "../support/github.ts";

describe("the comment", () => {
  test("is found on a later page, apart from a stranger's copy and from the bot's other comments", async () => {
    await using hub = team();
    hub.release = scripted("echo '## Before'");
    const job = hub.propose(HARMLESS);
    await hub.run(job);
    const { body } = hub.comments[0];
    const others = [
      { user: { login: "visitor" }, body },
      { user: null, body },
      { user: { login: BOT }, body: `Another tool quotes:\n${body}` },
      ...Array.from({ length: 197 }, () => ({ user: { login: "writer" }, body: "Fine." })),
    ].map((each, at) => ({ ...each, id: 1000 + at }));
    hub.comments.unshift(...structuredClone(others));
    hub.release = PASSING;
    await hub.run(job);
    expect(hub.comments).toEqual([
      ...others,
      { id: 1, user: { login: BOT }, body: expect.stringContaining("No harm") },
    ]);

    await hub.run(job, { inputs: { label: "`@team" } });
    await hub.run(job, { inputs: { scenario: "post/docs" } });
    await hub.run(job, { inputs: { label: "quiet", comment: "false" } });
    expect(hub.comments).toHaveLength(203);
    expect(Bun.markdown.html(hub.comments[201].body)).toContain("<code> @team</code>");
  });

  test("is not written by the run of an older commit, nor when the others cannot be listed", async () => {
    await using hub = team();
    hub.release = PASSING;
    const [older, newer] = [hub.propose(HARMLESS), hub.propose(HARM)];
    expect((await hub.run(older)).code).toBe(0);
    hub.outage = { path: /comments$/, status: 403 };
    expect((await hub.run(newer)).commands).toEqual([expect.stringMatching(/^::warning/)]);
    expect(hub.requests.filter(({ verb, path }) => verb !== "GET" && path.includes("comments"))).toEqual([]);
  });

  test("is cut to GitHub's limit at the end of a line, and so is the summary", async () => {
    await using hub = team();
    hub.release = scripted("yes -- '- é and so on' | head -n 100000; exit 1");
    const { summary, code } = await hub.run(hub.propose(HARMLESS));
    expect([code, Buffer.byteLength(summary) < 2 ** 20]).toEqual([1, true]);
    for (const text of [hub.comments[0].body, summary])
      expect(text).toContain("so on\n\nThe rest does not fit");
  });

  test.each([
    ["exit 0", 3],
    ["exit 1", 1],
    ["echo '## No harm found.'; kill -9 $$", 137],
  ])("is an error after a pdesk that does only this: %s", async (script, code) => {
    await using hub = team();
    hub.release = scripted(script);
    expect(await hub.run(hub.propose(HARMLESS))).toMatchObject({ code, outputs: { verdict: "error" } });
    expect(hub.comments[0].body).toContain("## Error");
  });
});
