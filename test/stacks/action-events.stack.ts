import { describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { HARM, HARMLESS, scripted, team } from "../support/action-team.ts";
import { PARCELS } from "../support/docs-repository.ts";
import { TOKEN } from "../support/github.ts";
import { CONFINES, until } from "../support/pdesk.ts";

describe("a pull request", () => {
  test("is unfinished if its test server does not start, unless send is false", async () => {
    await using hub = team({ "api.js": "process.exit(1)" });
    const job = hub.propose(HARMLESS);
    expect(await hub.run(job)).toMatchObject({ code: 3, outputs: { verdict: "unfinished" } });
    expect((await hub.run(job, { inputs: { send: "False" } })).code).toBe(0);
  });

  test("is not blamed or credited for later work on its base, whatever is checked out", async () => {
    await using hub = team(HARM);
    const { base } = hub.propose(HARMLESS).event.pull_request;
    hub.push({ "docs/parcels.md": PARCELS, "docs/limits.md": "# Limits\n\n[Gone](gone.md)\n" });
    const about = (text) => ({ "docs/about.md": `# About\n\n${text}\n` });
    const job = hub.propose(about("One."), { base: base.sha });
    const later = hub.propose(about("Two."));
    for (const each of [
      job,
      { ...later, commit: hub.head },
      { ...later, commit: hub.head, depth: 0 },
      { ...later, commit: hub.head, inputs: { base: "origin/main" } },
    ]) {
      const { code, summary, log } = await hub.run(each);
      expect([code, summary], log).toEqual([
        0,
        expect.stringMatching(/Changed since [\da-f]{7}\b[^:]*: \/docs\/about\./),
      ]);
    }
  });

  test("is not passed when its base was checked out in its place", async () => {
    await using hub = team();
    const job = hub.propose(HARM);
    const ran = await hub.run(job, { name: "pull_request_target", commit: job.event.pull_request.base.sha });
    expect([ran.code, hub.comments[0].body]).toEqual([
      2,
      expect.stringContaining("does not hold this pull request"),
    ]);
  });
});

test("a push is judged against what its branch adds, and gets no comment", async () => {
  await using hub = team();
  hub.push(HARM, "side");
  expect((await hub.run(hub.push(HARMLESS, "side"))).code).toBe(1);
  const harmful = hub.push(HARM);
  expect((await hub.run(harmful)).summary).toStartWith("## Harm found");
  const queued = { name: "merge_group", event: { merge_group: { base_sha: harmful.event.before } } };
  expect((await hub.run(harmful, queued)).code).toBe(1);
  expect((await hub.run(hub.push(HARMLESS))).code).toBe(0);
  const byHand = await hub.run(harmful, { name: "workflow_dispatch" });
  expect([byHand.code, byHand.summary]).toEqual([2, expect.stringContaining("Name one in the input base")]);
  expect(hub.requests.filter(({ path }) => path.startsWith("/api/"))).toEqual([]);
});

test.skipIf(!CONFINES)(
  "attempts of the default branch serve a pull request, and are saved when the gate fails too",
  async () => {
    await using hub = team();
    const inputs = {
      agent: hub.repo.agent[1],
      budget: "$5",
      price: "transcript",
      jobs: "2",
      env: "A=b c\r\n\r\n  D=e\r\n",
    };
    const reworded = (word) => ({ "docs/parcels.md": PARCELS.replace("lightest", word) });
    const pushed = await hub.run(hub.push(reworded("least heavy")), { inputs });
    expect([pushed.code, hub.caches.length], pushed.log).toEqual([0, 1]);
    expect(hub.note("words")).toEndWith(
      "--budget=$5\n--price=transcript\n--jobs=2\n--env=A=b c\n--env=D=e\n",
    );
    expect(hub.note("surroundings")).not.toContain(TOKEN);
    expect(pushed.outputs.attempts).not.toStartWith(pushed.workspace);

    const createdAt = Date.now() - 8 * 86_400_000;
    await Bun.write(join(hub.caches[0].copy, "stale/experiment.json"), JSON.stringify({ createdAt }));
    const job = hub.propose(reworded("heaviest"));
    const harmful = await hub.run(job, { inputs });
    expect([harmful.code, hub.caches.length], harmful.log).toEqual([1, 2]);
    expect(existsSync(join(hub.caches[1].copy, "stale"))).toBe(false);
    expect(hub.comments[0].body).toMatch(/\| sort +\| 4 of 4 \(2 reused\) +\| 0 of 4 /);

    expect([(await hub.run(job, { inputs })).code, hub.caches.length]).toEqual([1, 2]);
    expect(hub.comments[0].body).toContain("Cost: nothing.");
  },
  180_000,
);

test("a cancelled job stops pdesk, and waits for it", async () => {
  await using hub = team();
  const [begun, ended] = ["begun", "ended"].map((name) => join(hub.notes, name));
  hub.release = scripted(
    `trap 'sleep 0.2; touch ${ended}; exit 143' TERM; touch ${begun}; while :; do sleep 0.05; done`,
  );
  const onStep = (id, child) =>
    id === "gate" && until(() => existsSync(begun)).then(() => child.kill("SIGINT"));
  const { outputs } = await hub.run(hub.push(HARMLESS), { onStep });
  expect([existsSync(ended), outputs.verdict]).toEqual([true, "error"]);
});
