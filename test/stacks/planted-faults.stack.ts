import { beforeAll, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { folder, pdesk } from "../support/pdesk.ts";
import { PLANTS, READER, withArms, withPlant } from "../support/plants.ts";

const cwd = folder();
// npx needs the user's own npm settings and cache.
const options = { cwd, env: { ...process.env, XDG_CONFIG_HOME: folder() } };
const runs = {};
const report = (...args) => pdesk(["report", ...args], options);

beforeAll(async () => {
  const setUps = {
    healthy: [withPlant(join(cwd, "a")), "html"],
    missing: [withPlant(join(cwd, "b"), PLANTS["missing-check"]), "html"],
    unlinked: [withPlant(join(cwd, "c"), PLANTS["unlinked-searching"]), "html"],
    wrong: [withArms(join(cwd, "d"), ["wrong-fields"]), "wrong-fields"],
  };
  await Promise.all(
    Object.entries(setUps).map(async ([name, [scenario, arm]]) => {
      const args = ["run", scenario, "--agent", READER, "--arms", arm, "--out", name, "--json"];
      runs[name] = await pdesk(args, options);
    }),
  );
}, 300_000);

test("healthy docs give a working app, and no page is named", async () => {
  expect(runs.healthy.json()).toMatchObject({
    arms: [{ passes: 1 }],
    findings: [],
    pagesToFix: [],
    trialsWithDocs: 1,
  });
  expect((await report("healthy")).stdout).toContain("Findings\n  The evidence names no line");
});

test("a missing fact is to be added", async () => {
  expect(runs.missing.stderr).toContain("fail `pdesk trace`");
  expect(runs.missing.json().pagesToFix).toMatchObject([
    { source: "guides/loans.mdx", advice: "add", basis: "defect", state: "read" },
  ]);
  expect((await report("missing")).stdout).toMatch(
    /1\. guides\/loans.mdx \(confirmed, missing\)\n.*does not stop a second loan/,
  );
});

test("a page that only llms.txt leads to is to be linked", async () => {
  expect(runs.unlinked.json().pagesToFix).toMatchObject([
    { source: "guides/searching.mdx", advice: "link", basis: "defect", state: "never_fetched" },
  ]);
  const { pages } = (await pdesk(["trace", "./c", "--json"], options)).json();
  expect(pages.filter(({ fromHtml }) => !fromHtml)).toMatchObject([
    { source: "guides/searching.mdx", fromLlms: true },
  ]);
  await report("unlinked", "--html", "unlinked.html");
  expect(readFileSync(join(cwd, "unlinked.html"), "utf8")).toMatch(
    /Findings.*\/docs\/guides\/searching.*Did not reach the agent.*No HTML link leads to it from the home page/s,
  );
});

test("a wrong field that the trace cannot see is found on its line, and the healthy docs add to the evidence", async () => {
  const line = {
    source: "guides/members.md",
    line: 7,
    status: "confirmed",
    wrong: "fullName",
    instead: "name",
  };
  const sources = ({ evidence }) => evidence.map(({ by }) => by);
  expect(runs.wrong.stderr).not.toContain("pdesk trace");
  const [alone] = runs.wrong.json().findings;
  expect(alone).toMatchObject(line);
  // The reader makes no call while it works, so its log has no traffic to go by.
  expect(runs.wrong.json().arms).toMatchObject([{ passes: 0 }]);
  expect(sources(alone)).toEqual(["spec"]);
  const [beside] = (await report("healthy", "wrong", "--json")).json().findings;
  expect(sources(beside)).toContain("rerun");
});
