import { expect, test } from "bun:test";
import { CHECK_MS, referenceApp } from "../support/parts-desk-apps.ts";
import { folder, pdesk } from "../support/pdesk.ts";
import { attemptsIn, puppet, unpacking } from "../support/puppet.ts";
import { eventsOf, urlIn } from "../support/run-scenario.ts";
import { bundledControl } from "../support/team-room.ts";

test.concurrent(
  "a repair meets the same world again, and what it fetches counts",
  async () => {
    const cwd = folder();
    await using agent = puppet(
      ({ prompt }, index) =>
        `curl -s ${urlIn(prompt)}/docs/lifecycle >/dev/null\n${unpacking(referenceApp(index === 0 ? { broken: "drops-parts" } : {}))}`,
    );
    await pdesk(["run", "parts-desk", ...agent.flag, "--arms", "html", "--repairs", "3", "--out", "out"], {
      cwd,
    });
    const [attempt] = attemptsIn(cwd);
    expect(attempt).toMatchObject({
      status: "pass",
      repairs: { firstPass: "fail", rounds: 1, ownAttempts: null, final: "pass" },
    });
    const [request, repair] = agent.heard.map(({ prompt }) => prompt);
    expect([urlIn(repair), ...repair.match(/^- .*/gm)]).toEqual([
      urlIn(request),
      expect.stringContaining("removed 5 of the job's 5 parts"),
    ]);
    expect(eventsOf(cwd, attempt).filter((evt) => /docs_request|build_end/.test(evt))).toEqual([
      "docs_request",
      "docs_request",
      "build_end",
    ]);
  },
  2 * CHECK_MS,
);

test.concurrent(
  "a team room is graded with no docs or URL, and its four figures stand apart",
  async () => {
    const [cwd, control] = [folder(), await bundledControl()];
    await using agent = puppet(() => unpacking(control));
    await pdesk(["run", "team-room", ...agent.flag, "--out", "out"], { cwd });
    expect(attemptsIn(cwd)).toMatchObject([
      { arm: "unassigned", status: "pass", checks: { length: 9 }, repairs: { firstPass: "pass", rounds: 0 } },
    ]);
    expect(agent.heard[0].prompt).not.toContain("The docs are at");
  },
  CHECK_MS,
);
