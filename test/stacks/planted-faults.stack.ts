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
  expect(runs.healthy.json()).toMatchObject({ arms: [{ passes: 1 }], pagesToFix: [], trialsWithDocs: 1 });
  expect((await report("healthy")).stdout).toContain("Pages to fix\n  The evidence names no page.");
});

test("a missing fact is to be added", async () => {
  expect(runs.missing.stderr).toContain("fail `pdesk trace`");
  expect(runs.missing.json().pagesToFix).toMatchObject([
    { source: "guides/loans.mdx", advice: "add", basis: "defect", state: "read" },
  ]);
  expect((await report("missing")).stdout).toMatch(
    /1\. \/docs\/guides\/loans .*\n +Add "does not stop a second loan"[\s\S]*fix\/guides\/loans.mdx.*--arms html,fix/,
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
    /Pages to fix.*\/docs\/guides\/searching.*>Link<.*No HTML link leads to it from the home page/s,
  );
});

test("a wrong fact that the trace cannot see is to be rewritten, and the healthy docs narrow it to one page", async () => {
  const first = { source: "guides/members.md", advice: "rewrite", state: "read" };
  expect(runs.wrong.stderr).not.toContain("pdesk trace");
  expect(runs.wrong.json().pagesToFix[0]).toMatchObject({
    ...first,
    basis: "reading",
    quote: expect.stringContaining("without name"),
    settle: expect.stringContaining("--arms html,without:/docs/guides/members"),
  });
  expect((await report("healthy", "wrong", "--json")).json().pagesToFix).toMatchObject([
    { ...first, basis: "contrast", settle: expect.stringContaining("--arms html,wrong-fields") },
  ]);
});
