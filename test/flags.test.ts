import { expect, test } from "bun:test";
import { COMMANDS } from "../src/cli/catalogue.ts";
import { pdesk } from "./support/pdesk.ts";

const REPEATABLE = {
  run: ["agent", "model", "price", "debrief", "estimate-from", "arms", "env", "only", "allow"],
  live: ["env", "useful", "allow-host", "allow"],
  audit: ["sdk"],
  fix: ["results", "env", "allow"],
  gate: ["results", "env", "allow"],
  check: ["allow"],
  review: ["transcript", "allow"],
  compare: ["repeat"],
  serve: ["allow-host"],
  score: ["transcript"],
  verify: ["key"],
  export: ["arms", "env", "only"],
  init: ["operations", "env", "allow"],
  probe: ["header"],
};

test.each(Object.keys(COMMANDS))("%s refuses a second value for each flag that takes one", async (name) => {
  const { default: command } = await COMMANDS[name].load();
  const flags = Array.from((await command.help()).matchAll(/^ +--([\w-]+)=/gm), ([, flag]) => flag);
  const taken = [];
  for (const flag of flags) {
    // A mistake follows it, so that no command gets as far as running.
    const single = flags.find((each) => !REPEATABLE[name]?.includes(each));
    const words = [
      `--${flag}`,
      "a",
      `--${flag}=b`,
      ...(single ? [`--${single}=a`, `--${single}=b`] : ["1", "2"]),
    ];
    const error = await command.run(words).catch((thrown) => thrown);
    expect(error.exitCode).toBe(2);
    if (!error.message.startsWith(`--${flag} takes one value`)) taken.push(flag);
  }
  expect(taken.sort()).toEqual((REPEATABLE[name] ?? []).toSorted());
});

test("a second --model is a usage error, and a switch may be given twice", async () => {
  const run = ["run", "--corpus", "core", "--dry-run", "--dry-run", "--agent", "cmd:true"];
  expect((await pdesk(run)).code).toBe(0);
  expect(await pdesk([...run, "--model", "a", "--model", "b"])).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining("--model takes one value, and was given 2."),
  });
});
