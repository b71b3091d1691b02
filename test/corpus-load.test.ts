import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { loadTaskCorpus } from "../src/studies/corpus/load.ts";
import { judgeWork, loadTask, loadText } from "./support/corpus.ts";
import { PROJECT } from "./support/pdesk.ts";

const EXISTS = [{ type: "file-exists", path: "a.txt" }];
const TASK = { id: "café", title: "One", prompt: "Do it.", files: { "b/c.txt": "é\r\n" }, checks: EXISTS };
const TEXT = JSON.stringify({ name: "mine", tasks: [TASK] }, null, 2);

function refusal(load) {
  try {
    load();
  } catch (error) {
    expect(error.exitCode).toBe(2);
    return `${error.message} ${error.remedy}`;
  }
  throw new Error("It loaded.");
}

describe("a corpus as people save it", () => {
  const plain = loadText(TEXT);

  test("gets the defaults, and keeps its files byte for byte", () => {
    expect(plain).toMatchObject({ name: "mine", attempts: 3, warnings: [] });
    expect(plain.tasks).toMatchObject([{ ...TASK, timeoutMs: 180_000, tags: [], expectNoChange: false }]);
    expect(plain.file).toEndWith("/corpus.json");
  });

  test.each([
    ["CRLF", TEXT.replaceAll("\n", "\r\n")],
    ["a BOM", `\ufeff${TEXT}`],
    ["UTF-16", Buffer.from(`\ufeff${TEXT}`, "utf16le")],
    ["UTF-16, big end first", Buffer.from(`\ufeff${TEXT}`, "utf16le").swap16()],
    ["comments", `// mine\n${TEXT.replace('"tasks"', '/* all */ "tasks"')}`],
    ["a trailing comma", TEXT.replace(/\n}$/, ",\n}")],
    ["a Windows path", TEXT.replace("b/c.txt", String.raw`.\\b\\c.txt`)],
    [
      "other order, and a default",
      JSON.stringify({ tasks: [{ tags: [], ...TASK }], attempts: 3, name: "mine" }),
    ],
    ["YAML", Bun.YAML.stringify(JSON.parse(TEXT), null, 2), "corpus.yml"],
  ])("has the same digest with %s", (...[, text, name]) => {
    expect(loadText(text, name).digest).toBe(plain.digest);
  });

  test("has another digest when a file's text differs", () => {
    expect(loadText(TEXT.replace(String.raw`\r`, "")).digest).not.toBe(plain.digest);
  });
});

test("the manual's example loads without a warning, and tells work from none", async () => {
  const manual = readFileSync(join(PROJECT, "docs/reference/corpus.md"), "utf8");
  const { tasks, warnings } = loadText(/```json(.*?)```/s.exec(manual)[1]);
  expect(warnings).toEqual([]);
  expect((await judgeWork(tasks[0], {})).status).toBe("fail");
  expect((await judgeWork(tasks[0], { "shipping.js": (text) => text.replace("> 50", ">= 50") })).status).toBe(
    "pass",
  );
});

describe("a bad corpus is exit 2", () => {
  test.each([
    [{ check: EXISTS }, "check is not a known key. Use one of: id, title"],
    [{ checks: [{ type: "exists", path: "a" }] }, 'checks[0].type is "exists", which is no type of check'],
    [{ checks: [{ path: "a" }] }, "checks[0].type is missing"],
    [{ checks: ["a"] }, 'checks[0] should be a set of keys, not "a"'],
    [{ checks: [{ ...EXISTS[0], text: "x" }] }, "checks[0].text is not a known key. Use one of: type, path."],
    [{ checks: [{ type: "file-contains", path: "a" }] }, "checks[0].text is missing"],
    [{ checks: [{ type: "file-contains", path: "a", text: "" }] }, "checks[0].text is empty"],
    [{ checks: [{ type: "command", command: " " }] }, "checks[0].command is empty"],
    [{ checks: [{ type: "command", command: "echo 'open" }] }, "checks[0].command is not valid sh"],
    [
      { checks: [{ type: "file-unchanged", path: "toString" }] },
      "checks[0].path names toString, which is not seeded",
    ],
    [{ checks: [] }, "checks is missing or empty"],
    [{ checks: Array(101).fill(EXISTS[0]) }, "checks is over the limit"],
    [{ checks: [{ type: "file-missing", path: "a/../../b" }] }, "checks[0].path leaves the workspace"],
    [{ checks: [{ type: "file-exists", path: "/etc/hosts" }] }, "checks[0].path leaves the workspace"],
    [{ checks: [{ type: "file-exists", path: "./" }] }, "checks[0].path names no file"],
    [{ files: { "C:\\a": "" } }, String.raw`files["C:\\a"] leaves the workspace`],
    [{ files: { "sub/.GIT/config": "" } }, 'files["sub/.GIT/config"] reaches into .git'],
    [{ files: { "src\tools.js": "" } }, String.raw`files["src\tools.js"] holds a control character`],
    [{ files: { a: "", "a/b": "" } }, "files.a is a file, and also the folder of another"],
    [{ files: { a: "", "./a": "" } }, "files names one file twice"],
    [{ files: { A: "", a: "" } }, "files.a is given twice"],
    [{ files: { a: "" }, checkFiles: { a: "" } }, "checkFiles.a is given twice"],
    [{ files: { "a/": "" } }, 'files["a/"] names a folder'],
    [{ files: { a: { b: "" } } }, "files.a should be text, not a set of keys"],
    [{ files: ["a"] }, "files should be a set of paths"],
    [{ files: { constructor: "" } }, "files has a file named"],
    [{ files: { [`${"d/".repeat(21)}a`]: "" } }, `files["${"d/".repeat(21)}a"] is more than 20 folders deep`],
    [
      { files: Object.fromEntries(Array.from({ length: 1001 }, (_, n) => [n, ""])) },
      "files is over the limit",
    ],
    [{ editable: ["typo.js"] }, "editable[0] names typo.js, which is not seeded"],
    [{ timeoutMs: "60" }, 'timeoutMs should be a number, not "60"'],
    [{ timeoutMs: 2 ** 31 }, "timeoutMs is not a whole number from 1"],
    [{ prompt: undefined }, "prompt is missing"],
  ])("naming the task and field: %#", (fields, message) => {
    expect(refusal(() => loadTask({ checks: EXISTS, ...fields }))).toContain(`task "one": ${message}`);
  });

  test.each([
    [TEXT.replace('"One",', '"One"'), "line 7: not valid JSON: comma expected"],
    [
      TEXT.replace('"title"', '"checks": [],\n"title"'),
      'line 12: not valid JSON: the key "checks" is given twice',
    ],
    [TEXT.replace("file-exists", "file-exist"), 'line 13: task "café": checks[0].type'],
    [TEXT.replace('"café"', '"../up"'), 'task "../up": id should be letters'],
    [TEXT.replace('"id": "café",', ""), "task 1: id is missing"],
    [
      JSON.stringify({ name: "n", tasks: [TASK, { ...TASK, id: "CAFÉ" }] }),
      "id is also that of an earlier task",
    ],
    [JSON.stringify({ name: "n", attempts: 0, tasks: [TASK] }), "attempts is not a whole number"],
    ['{"name":"n","tasks":[]}', "tasks is empty"],
    [JSON.stringify([TASK]), "the file is not a corpus"],
    [Buffer.from(TEXT, "latin1"), "line 5: the text is not UTF-8"],
    ["", "the file is empty"],
    ["[".repeat(200_000), "nested too deeply"],
    [" ".repeat(17 * 2 ** 20), "over the limit of 16 MiB"],
  ])("saying where: %#", (text, message) => {
    expect(refusal(() => loadText(text))).toContain(message);
  });

  test("in YAML, and where there is no such file", () => {
    expect(refusal(() => loadText("name: a\nname: b\n", "c.yaml"))).toContain("line 2: not valid YAML");
    expect(refusal(() => loadText("name: a\ntasks: &all [*all]\n", "c.yaml"))).toContain(
      "line 2: the alias *all",
    );
    expect(refusal(() => loadTaskCorpus("cor"))).toContain("one of: core, holdout");
  });
});

test.each([
  [{ files: { "a.txt": "" }, checks: EXISTS }, "passes with no work"],
  [{ checks: [{ type: "file-missing", path: "a" }] }, "passes with no work"],
  [{ checks: EXISTS, expectNoChange: true }, "cannot pass"],
  [{ checks: EXISTS, timeoutMs: 180 }, "under a second"],
])("a doubtful task loads with a warning: %#", (fields, warning) => {
  expect(loadTask(fields).warnings).toEqual([expect.stringContaining(warning)]);
});
