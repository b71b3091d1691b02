import { afterAll, beforeAll, expect, test } from "bun:test";
import { realpathSync } from "node:fs";
import { folder } from "../../../../test/support/pdesk.ts";
import { anchorCommand } from "./named-files.ts";

const [before, here] = [
  process.cwd(),
  realpathSync(folder({ "a.js": "", "a.sh": "", "answers/x": "", "notes.md": "" })),
];
beforeAll(() => process.chdir(here));
afterAll(() => process.chdir(before));

test.each([
  ["./a.sh --fast", "HERE/a.sh --fast"],
  ["node a.js notes.md", "node HERE/a.js notes.md"],
  ["A=1 timeout 60 env B=2 node --import tsx a.js", "A=1 timeout 60 env B=2 node --import tsx HERE/a.js"],
  ["cat | sh a.sh > ./notes.md", "cat | sh HERE/a.sh > ./notes.md"],
  ["cp -r ./answers/. ./answers", "cp -r HERE/answers/. ./answers"],
  ["sed -i s/a/b/ ./a.js && cat notes.md ./missing ./", null],
  ["sh -c a.sh; python3 -m a.js", null],
  ["true\n./a.sh", null],
])("%j is run as %j", (line, anchored) => {
  expect(anchorCommand(line, [], false).line).toBe(anchored?.replaceAll("HERE", here) ?? line);
});

test("a server's command names any file from here", () => {
  expect(anchorCommand("runner --config notes.md answers", [], true).line).toBe(
    `runner --config ${here}/notes.md answers`,
  );
});

test("of a hidden folder, only the script is shown", () => {
  expect(new Set(anchorCommand("sh a.sh ./answers", [here], false).readable)).toEqual(
    new Set([`${here}/a.sh`]),
  );
});
