import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { draft, initFrom } from "../support/drafts.ts";
import { pdesk } from "../support/pdesk.ts";
import { puppet, unpacking } from "../support/puppet.ts";
import { COUNT_TASK, postSuite, SORTED } from "../support/suite.ts";

test("an agent hears why its draft does not hold, and the one that does is added and passes check", async () => {
  const cwd = postSuite({ starter: undefined, tasks: [COUNT_TASK] });
  const drafts = [
    draft({ prompt: "Call listParcels in `node sort.js`." }),
    draft({}, { "wrong/unsorted/sort.js": SORTED }),
    draft(),
  ];
  await using agent = puppet(
    (_, tries) => `${unpacking(drafts[tries])}\ncurl -fs $POST_URL/v1/parcels >starter/seen.json`,
  );
  const { code, stderr, json } = await initFrom(cwd, agent, "--json");
  expect(code, stderr).toBe(0);
  expect(json()).toMatchObject({
    kept: true,
    tries: 3,
    task: { id: "lightest", folder: "post/tasks/lightest" },
  });
  const [first, second, third] = agent.heard.map(({ prompt }) => prompt);
  expect(first).toMatch(/guide at http:\S+\/docs\/parcels\n.*documentation are at \{url\}/s);
  expect(second).toContain('gives away the operation "listParcels"');
  expect(third).toContain("The wrong app wrong/unsorted passes, and must fail.");
  expect(readdirSync(join(cwd, "post/tasks/lightest")).sort()).toEqual(["reference", "starter", "wrong"]);
  expect(readFileSync(join(cwd, "post/tasks/lightest/starter/seen.json"), "utf8")).toContain("Oslo");
  expect((await pdesk(["check", "post", "--task", "lightest"], { cwd })).code).toBe(0);
});
