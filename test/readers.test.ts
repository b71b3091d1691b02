import { describe, expect, test } from "bun:test";
import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { stringify } from "yaml";
import { BUILTINS } from "../src/builtin/index.ts";
import { findMode, SURFACES } from "../src/record/formats/mode.ts";
import { readHarborTrial } from "../src/record/harbor/trial.ts";
import { readReview } from "../src/record/review-file.ts";
import { readAttemptsFile } from "../src/record/runs/attempts-file.ts";
import { readPublicKey } from "../src/record/seals/keys.ts";
import { loadOpenApi } from "../src/serve/docs/openapi/load.ts";
import { readPromptFile } from "../src/serve/sandbox/prompt-file.ts";
import { resolveArms } from "../src/serve/scenario/arms.ts";
import { loadScenario } from "../src/serve/scenario/load.ts";
import { readScenarioFile } from "../src/serve/scenario/scenario-file.ts";
import { readPayload } from "../src/serve/webhooks/probe/inputs.ts";
import { loadTaskCorpus } from "../src/studies/corpus/load.ts";
import { loadQuestions } from "../src/studies/live/questions.ts";
import { folder, pdesk } from "./support/pdesk.ts";
import { holds, refusalOf } from "./support/seeded.ts";

const home = folder({ "split.yaml": "openapi: 3.1.0\npaths: { $ref: ./a part.yaml }", "w.csv": "name\n" });
const READERS = {
  "scenario.yaml": async (path) => (await readScenarioFile(path)).config,
  "corpus.yaml": (path) => loadTaskCorpus(path).tasks,
  "corpus.json": (path) => loadTaskCorpus(path).tasks,
  "questions.yaml": (path) => loadQuestions(path, {}).questions,
  "warehouse.csv": (path) => loadQuestions("starter", { warehouse: path }).warehouse,
  "openapi.yaml": loadOpenApi,
  "openapi.json": loadOpenApi,
  "a part.yaml": () => loadOpenApi(join(home, "split.yaml")),
  "attempts.jsonl": (path) => readAttemptsFile(path).rows.map(({ attempt }) => attempt),
  "prompt.txt": readPromptFile,
  "payload.json": readPayload,
  "review.json": () => readReview(home),
  "result.json": () => readHarborTrial(home),
  "key.pem": readPublicKey,
};

function read(name, content, size) {
  const path = join(home, name);
  writeFileSync(path, content);
  if (size) truncateSync(path, size);
  return READERS[name](path);
}

const lines = (count, line) => Array.from({ length: count }, (_, index) => `${line(index)}\n`).join("");
const nested = (levels) => "[".repeat(levels) + "]".repeat(levels);
const doubling = (first, next) =>
  `a0: &a0 ${first}\n${lines(40, (n) => `a${n + 1}: &a${n + 1} ${next(`*a${n}`)}`)}`;
const taskOf = (prompt) => ({ id: "t", title: "T", prompt, checks: [{ type: "file-exists", path: "a" }] });

describe("limits", () => {
  test.each([
    ["scenario.yaml", 1],
    ["questions.yaml", 1],
    ["prompt.txt", 1],
    ["payload.json", 1],
    ["key.pem", 1],
    ["corpus.json", 16],
    ["openapi.yaml", 50],
    ["a part.yaml", 50],
    ["warehouse.csv", 64],
    ["review.json", 64],
    ["attempts.jsonl", 256],
    ["result.json", 256],
  ])("%s is refused past %d MiB", async (name, mib) => {
    expect(await refusalOf(() => read(name, "", mib * 2 ** 20 + 1))).toContain(
      `over the limit of ${mib} MiB`,
    );
  });

  test.each([
    "scenario.yaml",
    "questions.yaml",
    "corpus.yaml",
    "corpus.json",
    "attempts.jsonl",
    "payload.json",
  ])("%s is refused past 100 levels", async (name) => {
    const refusal = (levels) => refusalOf(() => read(name, `{"task": ${nested(levels)}}\n`));
    expect((await refusal(100)) ?? "").not.toContain("levels");
    for (const levels of [101, 10_000]) expect(await refusal(levels)).toContain("limit of 100 levels");
  });

  test.each([
    ["lists", doubling("[x]", (alias) => `[${alias}, ${alias}]`), "1,000,000 values"],
    ["empty lists", doubling("[]", (alias) => `[${alias}, ${alias}]`), "1,000,000 values"],
    ["merges", doubling("{ x: 1 }", (alias) => `{ <<: [${alias}, ${alias}] }`), "1,000,000 values"],
    ["themselves", "a: &a [*a]", "inside its own anchor"],
    ["long text", `a: &a ${"x".repeat(1e5)}\nb: [${"*a,".repeat(700)}]`, "64,000,000 characters"],
    ["depth", `a: &a ${nested(60)}\nb: ${nested(60).replace("[]", "[*a]")}`, "100 levels"],
    ["one word", `a: &a x\nb: [${"*a,".repeat(10_001)}]`, "10,000 aliases"],
  ])("YAML aliases that multiply %s are refused with a line", async (_, text, limit) => {
    expect(await refusalOf(() => read("corpus.yaml", text))).toMatch(new RegExp(`line \\d+: .*${limit}`));
  });

  test.each(["openapi.yaml", "a part.yaml"])(
    "%s is refused where it is endless or too deep",
    async (name) => {
      for (const text of ["a: &a [*a]", `a: ${nested(100_000)}`])
        expect(await refusalOf(() => read(name, `openapi: 3.1.0\n${text}`))).toContain(
          "more than 200 levels",
        );
    },
  );

  test.each([
    ["openapi.yaml", "openapi: 3.1.0\ninfo:\n  title: Acme: the API\npaths: {}\n", "YAML at line 3"],
    ["a part.yaml", "/a:\n  get:\n    tags: []\n\tsummary: x\n", "YAML at line 4"],
    ["openapi.json", '{\r\n"openapi": "3.1.0"\r\n"paths": {}\r\n}', "JSON at line 3"],
  ])("a slip in %s is refused with its line", async (name, text, words) => {
    expect(await refusalOf(() => read(name, text))).toContain(`${name} is not valid ${words}`);
  });

  test("hundreds of tasks may share one anchor", () => {
    const first = "- &task { id: t, title: T, prompt: P, expectNoChange: true }\n";
    const text = `name: n\ntasks:\n${first}${lines(300, (n) => `- { <<: *task, id: t${n} }`)}`;
    expect(read("corpus.yaml", text)).toHaveLength(301);
  });

  test("a setup command that prints over 1 MiB is refused, as its variables could be cut", async () => {
    const scenario = "name: a\nprompt: b\ndocs: { folder: docs }\nsetup: yes | head -c 1048576; echo KEY=1";
    const cwd = folder({ "scenario.yaml": scenario, "docs/index.md": "# A" });
    const { code, stderr } = await pdesk(["serve", ".", "--docs-mode", "html", "--port", "0"], { cwd });
    expect([code, stderr]).toEqual([3, expect.stringContaining("over the limit of 1 MiB")]);
  });
});

const evidence = (text) => [{ fill: { name: text }, calls: { operation: "POST /a", with: { name: text } } }];
const SAMPLES = {
  "scenario.yaml": (text) =>
    stringify({
      ...{ name: "acme", prompt: text, docs: { folder: "docs" } },
      arms: ["html", { name: "told", hint: text, env: { A: 1 } }],
      outcomes: [{ title: text, pages: ["a.md"], evidence: evidence(text) }],
    }),
  "corpus.yaml": (text) => stringify({ name: "n", tasks: [taskOf(text)] }),
  "corpus.json": (text) => JSON.stringify({ name: "n", tasks: [taskOf(text)] }, null, 2),
  "questions.yaml": (text) =>
    stringify({
      warehouse: "w.csv",
      questions: [
        { ask: text, lift: true },
        { ask: "None?", control: true },
      ],
    }),
  "warehouse.csv": (text) => `name,notes\nAcme,"${text.replaceAll('"', '""')}"\n`,
  "a part.yaml": (text) => stringify({ "/a": { summary: text } }),
  "attempts.jsonl": (text) => `${JSON.stringify({ task: text, attempt: 1, status: "pass" })}\n`,
  "prompt.txt": (text) => text,
};

describe.each(Object.entries(SAMPLES))("%s", (name, sampleOf) => {
  test("gives the text that was written, however Windows saves it", () => {
    const texts = fc
      .string({ unit: fc.constantFrom(..."aé漢😀 :#\"',\\") })
      .map((text) => `x${text}x`.replace(/ +/g, " "));
    const saves = fc.constantFrom(
      (text) => text,
      (text) => `\ufeff${text}`,
      (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
      (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
    );
    return holds(texts, saves, fc.constantFrom("\n", "\r\n"), async (text, save, end) => {
      const got = await read(name, save(sampleOf(text).replaceAll("\n", end)));
      expect(JSON.stringify(got)).toContain(JSON.stringify(text).slice(1, -1));
    });
  });

  test("is read or refused, and never crashes, after any slip of the hand", () => {
    const whole = [...sampleOf("Say hello")];
    const typed = fc.string({ unit: fc.constantFrom(..."-:,[]{}\"'*&!#| \t\n0x"), maxLength: 3 });
    return holds(fc.nat(whole.length), fc.nat(12), typed, async (at, dropped, added) => {
      const refusal = await refusalOf(() => read(name, whole.toSpliced(at, dropped, added).join("")));
      if (refusal !== undefined) expect(refusal).toContain(home);
    });
  });
});

test.each(["scenario.yaml", "corpus.yaml", "questions.yaml", "warehouse.csv", "prompt.txt"])(
  "%s in a Windows code page is refused with the line",
  async (name) => {
    const refusal = await refusalOf(() => read(name, Buffer.from(SAMPLES[name]("café"), "latin1")));
    expect(refusal).toMatch(/line \d+: .*not UTF-8/);
  },
);

test.each(["review.json", "result.json"])("%s with a stray comma is said to be no JSON", async (name) => {
  expect(await refusalOf(() => read(name, '{"format": 1,}'))).toContain("it is not valid JSON");
});

test("a set of surfaces is one arm with one name, however it is typed", async () => {
  const scenario = await loadScenario("parts-desk", { builtins: BUILTINS });
  // Parts Desk has no skills, and a pointer needs something to lead to.
  const surfaces = fc
    .shuffledSubarray(
      SURFACES.filter((each) => each !== "skills"),
      { minLength: 1 },
    )
    .filter((on) => !on.includes("pointer") || (on.includes("html") && on.includes("llms")));
  await holds(surfaces, fc.constantFrom("+", " + ", ","), fc.boolean(), async (on, join, loud) => {
    const word = loud ? on.join(join).toUpperCase() : on.join(join);
    const [arm] = await resolveArms(scenario, [word]);
    expect(arm.mode.surfaces).toEqual(new Set(on));
    expect(findMode(arm.name)).toEqual(arm.mode);
    expect(await refusalOf(() => resolveArms(scenario, [word, on.toReversed().join("+")]))).toContain(
      "twice",
    );
  });
});
