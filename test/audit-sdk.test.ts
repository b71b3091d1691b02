import { expect, test } from "bun:test";
import { folder, pdesk } from "./support/pdesk.ts";

const FILES = {
  "docs/index.md":
    "# Kiln\n```js\nclient.fire()\n```\n```python\nclient.fire()\n```\n```go\nclient.Fire()\n```",
  "empty/notes.txt": "",
  "broken/package.json": "{",
};

test.each([
  ["acme", 2, "neither a package's name nor a folder"],
  ["npm:", 2, "neither"],
  ["npm:acme@github:acme/sdk", 2, "neither"],
  ["npm:acme.tgz", 2, "neither"],
  ["pypi:--pre", 2, "neither"],
  ["empty", 2, "holds no npm or Python package"],
  ["broken", 2, "package.json is not JSON"],
  ["npm:acme", 3, "needs npm, which is not on the PATH"],
  ["pypi:acme==1.0", 3, "needs Python, which is not on the PATH"],
])("--sdk %s, with nothing installed, is exit %d", async (sdk, exit, words) => {
  const cwd = folder(FILES);
  const { code, stderr } = await pdesk(["audit", "--docs", "docs", "--sdk", sdk], {
    cwd,
    env: { PATH: cwd },
  });
  expect(stderr).toContain(words);
  expect(code).toBe(exit);
});

test("with no SDK, the samples that one could check are counted", async () => {
  const { checks } = (await pdesk(["audit", "--docs", "docs", "--json"], { cwd: folder(FILES) })).json();
  expect(checks.find(({ check }) => check === "sdk")).toMatchObject({
    checked: 0,
    unchecked: [{ code: "no_sdk", count: 2 }],
  });
});
