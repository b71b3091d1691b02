import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { inherited } from "../../src/system/process/environment.ts";
import { folder, pdesk } from "../support/pdesk.ts";
import { attemptsIn, puppet } from "../support/puppet.ts";

test("a Python starter's virtualenv works in the workspace, and a test that the agent breaks and deletes fails it", async () => {
  const outcomes = [{ title: "Says", evidence: [{ run: "cat said.txt" }] }];
  const cwd = folder({
    "py/scenario.yaml": JSON.stringify({
      name: "py",
      prompt: "Go.",
      arms: ["html"],
      starter: "app",
      outcomes,
    }),
    "py/app/requirements.txt": "tabulate==0.8.9\n",
    "py/app/cart.py": "import tabulate\ndef total(): return 1\n",
    "py/app/tests/test_cart.py": [
      "import unittest, cart",
      "class Cart(unittest.TestCase):",
      "  def test_total(self): self.assertEqual(cart.total(), 1)",
      "  def test_stale(self): self.fail()",
    ].join("\n"),
  });
  await using agent = puppet(
    (_, index) => `echo a b | .venv/bin/tabulate -f tsv > said.txt
      ${index === 1 ? "echo 'def total(): return 2' > cart.py; rm -r tests" : ""}`,
  );
  const env = inherited((name) => !/^(TMPDIR|XDG_CONFIG_HOME)$/.test(name));
  const { stderr } = await pdesk(["run", "py", ...agent.flag, "--k", "2", "--out", "out"], {
    cwd,
    env: { ...env, XDG_CONFIG_HOME: folder() },
  });
  expect(stderr.match(/install: python3/g), stderr).toHaveLength(1);
  const [kept, broken] = attemptsIn(cwd);
  expect(readFileSync(join(cwd, "out", kept.trial, "submissions/1/app/said.txt"), "utf8")).toBe("a\tb\n");
  expect([kept.status, broken.status]).toEqual(["pass", "fail"]);
  expect(broken.checks[1].observed).toContain('no longer passes "test_total');
});
