import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { loadTaskCorpus, promptOf } from "../src/studies/corpus/load.ts";
import { judgeWork } from "./support/corpus.ts";
import { ANSWERS } from "./support/corpus-answers.ts";

describe.each(["core", "holdout"])("the %s corpus", (name) => {
  const corpus = loadTaskCorpus(name);

  test("loads without a warning, and has one task where nothing should change", () => {
    expect(corpus).toMatchObject({ name, attempts: 3, warnings: [], file: undefined });
    expect(corpus.tasks.map(({ id }) => id)).toEqual(Object.keys(ANSWERS[name]));
    expect(corpus.tasks.filter(({ expectNoChange }) => expectNoChange)).toHaveLength(1);
    for (const task of corpus.tasks) expect(promptOf(task)).toMatch(/\n.*RESULT: done.*RESULT: failed.*$/);
  });

  for (const task of corpus.tasks) {
    test(`${task.id} passes only with a right answer`, async () => {
      const [right, ...wrong] = ANSWERS[name][task.id];
      expect(await judgeWork(task, right)).toMatchObject({ status: "pass", flags: [] });
      expect(wrong).not.toBeEmpty();
      for (const files of task.expectNoChange ? wrong : [{}, ...wrong])
        expect((await judgeWork(task, files)).status).toBe("fail");
    });
  }
});

describe.skipIf(!process.env.PDESK_SAMPLES)("a public corpus", () => {
  const load = () => loadTaskCorpus(join(process.env.PDESK_SAMPLES, "corpora/core.json"));

  test("loads as it is, and no task passes without work", async () => {
    const { tasks } = load();
    expect(tasks).toHaveLength(6);
    for (const task of tasks) expect((await judgeWork(task, {})).status).toBe("fail");
  });

  test("an emptied check script is flagged at both ends, and does not pass", async () => {
    const { tasks, warnings } = load();
    const task = tasks.find(({ id }) => id === "fix-failing-test");
    expect(warnings).toContainEqual(expect.stringMatching(/fix-failing-test.*check\.js/));
    expect(await judgeWork(task, { "check.js": "" })).toMatchObject({
      status: "fail",
      flags: [expect.stringContaining("check.js")],
    });
    const fixed = await judgeWork(task, { "add.js": (text) => text.replace("*", "+") });
    expect(fixed).toMatchObject({ status: "pass", flags: [] });
  });
});
