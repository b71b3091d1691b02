import { expect, test } from "bun:test";
import { join } from "node:path";
import { copyOf } from "../support/builtin-copies.ts";
import { CHECK_MS, referenceApp } from "../support/parts-desk-apps.ts";
import { pdesk, start } from "../support/pdesk.ts";
import { attemptsIn, puppet, unpacking } from "../support/puppet.ts";
import { bundledControl } from "../support/team-room.ts";

const verdictsOf = ({ checks }) => checks.map(({ status }) => status[0]).join("");

test(
  "an edited copy of Parts Desk is graded by run and by check, and its app can be reviewed",
  async () => {
    const cwd = copyOf("parts-desk");
    await using agent = puppet(() => unpacking(referenceApp()));
    const ran = await pdesk(["run", "mine", ...agent.flag, "--arms", "html", "--out", "out"], { cwd });
    const [attempt] = attemptsIn(cwd);
    expect([attempt.status, verdictsOf(attempt)], ran.stderr).toEqual(["pass", "pppppp"]);

    const log = join("out", attempt.log);
    const broken = referenceApp({ broken: "drops-parts" });
    const checked = await pdesk(["check", "mine", broken, "--trial", log, "--json"], { cwd });
    expect([checked.code, checked.json().scenario, verdictsOf(checked.json())]).toEqual([
      1,
      "mine",
      "pfpppp",
    ]);

    await using review = await start(["review", log, "--app", referenceApp(), "--json"], { cwd });
    const [{ url, app }] = review.lines();
    expect((await fetch(app)).status).toBe(200);
    expect(await (await fetch(url)).text()).toContain("Clicks in the page take an order");
  },
  CHECK_MS,
);

test(
  "a copy of the team room has its one arm, its grader, its review page and its oracle",
  async () => {
    const cwd = copyOf("team-room");
    const app = await bundledControl();
    await using agent = puppet(() => unpacking(app));
    const ran = await pdesk(["run", "mine", ...agent.flag, "--out", "out"], { cwd });
    const [attempt] = attemptsIn(cwd);
    expect([attempt.arm, verdictsOf(attempt)], ran.stderr).toEqual(["unassigned", "ppppppppp"]);
    await using review = await start(["review", join("out", attempt.log), "--json"], { cwd });
    expect(await (await fetch(review.lines()[0].url)).text()).toContain("Start the app");
    const exported = await pdesk(["export", "harbor", "mine", "--out", "tasks", "--json"], { cwd });
    expect(exported.json(), exported.stderr).toMatchObject({ oracle: true, tasks: [{ arm: "unassigned" }] });
  },
  CHECK_MS,
);
