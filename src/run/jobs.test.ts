import { expect, test } from "bun:test";
import { availableParallelism } from "node:os";
import { chooseJobs } from "./jobs.ts";

const LINUX = { kind: "bubblewrap", ownPorts: true };
const MACOS = { kind: "seatbelt", ownPorts: false };
const NONE = { kind: "none", ownPorts: false };
const scenario = (upstream) => ({ kind: "scenario", upstream });

test("the default is one job for each core, and four at most", () => {
  const { jobs, warning } = chooseJobs(scenario(), LINUX, undefined);
  expect(jobs).toBeGreaterThanOrEqual(1);
  expect(jobs).toBeLessThanOrEqual(Math.min(4, availableParallelism()));
  expect(warning).toBeUndefined();
});

test.each([
  [scenario(), LINUX, 8, undefined],
  [scenario("shared"), LINUX, 1, { code: "one_at_a_time", because: "shared" }],
  [scenario("shared"), NONE, 1, { code: "one_at_a_time", because: "shared" }],
  [scenario("fixed port"), LINUX, 1, { code: "one_at_a_time", because: "fixed port" }],
  [scenario("calls back"), LINUX, 8, { code: "webhooks_undelivered" }],
  [scenario(), MACOS, 1, { code: "one_at_a_time", because: "no own ports" }],
  [scenario(), NONE, 8, { code: "ports_shared" }],
  [{ kind: "corpus" }, NONE, 8, undefined],
])("--jobs 8 for %j under %j is %d", (plan, confinement, jobs, warning) => {
  expect(chooseJobs(plan, confinement, 8)).toEqual({ jobs, warning });
  if (warning) expect(chooseJobs(plan, confinement, undefined)).toEqual({ jobs: 1 });
});
