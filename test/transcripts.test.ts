import { describe, expect, test } from "bun:test";
import { join, relative } from "node:path";
import { transcriptFiles, transcriptsIn } from "../src/record/transcripts/files.ts";
import { readTranscript } from "../src/record/transcripts/read.ts";
import {
  atif,
  claude,
  codex,
  jsonLines,
  readOne,
  readRun,
  savedFiles,
  turns,
} from "./support/transcripts.ts";

const rows = [
  claude.prompt(0),
  claude.call(1, "Bash", { command: "echo é😀" }, "é😀"),
  claude.reply(3),
].flat();
const text = jsonLines(rows);
const lines = text.trimEnd().split("\n");
const pretty = (value) => JSON.stringify(value, null, 2);
const LONG = "é😀\n".repeat(200_000);

describe("files as people save them", () => {
  test.each([
    ["with a byte-order mark", `\uFEFF${text}`],
    ["as UTF-16", Buffer.from(`\uFEFF${text}`, "utf16le")],
    ["with CRLF and blank lines", lines.join("\r\n\r\n")],
    [
      "among a shell's and a program's chatter",
      `$ claude -p "go"\n[warn] slow\n${lines.join("\n{ code: 1 }\n")}\n$ `,
    ],
    ["behind an unfinished line", `Loading...${text}`],
    ["indented by jq", rows.map(pretty).join("\n")],
    ["as an array", JSON.stringify(rows)],
    ["as an indented array", pretty(rows)],
    ["as an array of lines", `[\n${lines.join(",\n")}\n]`],
    ["with numbers as text", text.replace(/_tokens":(\d+)/g, '_tokens":"$1"')],
    ["with no line breaks", lines.join("")],
    ["among unknown records", jsonLines([{ type: "new" }, ...rows, { type: "user", message: 7 }])],
    ["with a pasted image", jsonLines([claude.prompt(0, "A".repeat(20_000_000)), ...rows])],
  ])("%s", async (_, content) => {
    expect(await readOne(content)).toMatchObject({
      tokens: turns(2),
      warnings: [],
      calls: [{ input: "echo é😀", output: "é😀" }],
    });
  });

  test("a long document gives the same on one line, indented, and with its keys sorted", async () => {
    const whole = atif.document(
      [atif.call(1, "bash", { command: "make" }, { content: LONG }), atif.reply(2)],
      atif.totals(3),
    );
    const sorted = Object.fromEntries(Object.entries(whole).reverse());
    for (const content of [whole, pretty(whole), sorted]) {
      const { tokens, calls, files } = await readOne(content);
      expect([tokens, calls[0].output === LONG, files[0].agent]).toEqual([turns(3), true, "made-up"]);
    }
  });
});

describe("a damaged file is a lower bound", () => {
  const document = pretty(atif.document([atif.reply(1), atif.reply(2), atif.reply(3)]));

  test.each([
    ["a cut last line", `${text}{"type":"assis`, "run:6:"],
    ["a line cut in a string", lines.toSpliced(1, 0, '{"type":"assis').join("\n"), "run:2:"],
    ["a line cut before a value", lines.toSpliced(1, 0, '{"message":').join("\n"), "run:2:"],
    ["a line that lost its start", lines.toSpliced(1, 0, 'x","usage":{"a":1}}}').join("\n"), "run:2:"],
    ["zeros left by a crash", `${text}\0\0\0`, "run:6:"],
    ["a cut document", document.slice(0, document.indexOf('"step_id": 3')), "run:38:"],
  ])("%s", async (_, content, place) => {
    expect(await readOne(content)).toMatchObject({
      tokens: turns(2, true),
      cutOff: true,
      warnings: [expect.stringContaining(place)],
    });
  });

  test("and so is a usage record without its input", async () => {
    const run = await readOne(text.replaceAll('"input_tokens":100', '"input_tokens":null'));
    expect(run).toMatchObject({
      tokens: { total: 1800, lowerBound: true },
      warnings: [expect.stringContaining("run:2:")],
    });
  });

  test("and so are two formats in one file", async () => {
    expect(await readOne([rows, codex.exec("t", [], 1)])).toMatchObject({
      tokens: turns(2, true),
      warnings: [expect.stringContaining("run:6:")],
    });
  });
});

test.each([
  ["", "it is empty"],
  [Bun.gzipSync(text), "compressed"],
  [Bun.zstdCompressSync(text), "compressed"],
  [new Uint8Array([137, 80, 78, 71, 0, 0]), "not a text file"],
  [Buffer.from(text, "utf16le"), "UTF-16"],
  ['{"evt":"docs_request","path":"/"}\n', "pdesk log"],
  ['{"name":"app","messages":[{"role":"user"}]}', "no known format"],
  ["I built the app.\n", "plain text"],
  [`${text}{"a":${"[".repeat(1_000_000)}`, "500 levels of nesting"],
  [
    `{"type":"thread.started","thread_id":"a"}\n{"type":"item.completed","item":{"id":"1","type":"mcp_tool_call","arguments":{"a":${"[".repeat(600)}${"]".repeat(600)}}}}\n`,
    "500 levels of nesting",
  ],
])("what cannot be read is exit 2 with its cause (%#)", async (content, cause) => {
  await expect(readOne(content)).rejects.toMatchObject({
    exitCode: 2,
    message: expect.stringContaining(cause),
  });
});

test("a missing file and a folder with no transcript are exit 2", async () => {
  await expect(readRun({}, ["gone"])).rejects.toMatchObject({
    exitCode: 2,
    message: expect.stringContaining("no such file"),
  });
  await expect(readRun({ "a.json": {} }, ["."])).rejects.toMatchObject({
    exitCode: 2,
    code: "no_transcript",
  });
});

test("a trial's transcript is found among strays, and each file is listed once", () => {
  const side = [claude.reply(5, { isSidechain: true })];
  using saved = savedFiles({
    "manifest.json": rows,
    "notes.json": { a: 1 },
    "broken.jsonl": "{",
    "run.jsonl": rows,
    "s1/subagents/agent-a.jsonl": side,
    "s1/subagents/agent-a.meta.json": {},
    "transcript/deep/out.txt": side,
    "transcript/stderr.txt": "slow",
    "transcript/s1/tool-results/a.txt": rows,
  });
  const names = (files) => files.map((file) => relative(saved.folder, file));
  const found = transcriptsIn(saved.folder);
  expect(names(found)).toEqual(["run.jsonl", "transcript/deep/out.txt"]);
  expect(names(transcriptFiles([...found, ...found]))).toEqual([
    ...names(found),
    "s1/subagents/agent-a.jsonl",
  ]);
  expect(transcriptsIn(join(saved.folder, "gone"))).toEqual([]);
});

test("a file named like a transcript is listed even when it is none", () => {
  using saved = savedFiles({ "transcript.jsonl": "" });
  expect(transcriptsIn(saved.folder)).toHaveLength(1);
});

describe.skipIf(!process.env.PDESK_SAMPLES)("the public samples", () => {
  const read = (...names) =>
    readTranscript(
      names.map((name) => join(process.env.PDESK_SAMPLES, "transcripts", name)),
      (call) => call,
    );

  test("each gives its expected tokens", async () => {
    const { transcripts } = await Bun.file(join(process.env.PDESK_SAMPLES, "expected.json")).json();
    expect(Object.keys(transcripts)).not.toBeEmpty();
    for (const [name, total] of Object.entries(transcripts)) {
      expect(await read(name)).toMatchObject({ tokens: { total, lowerBound: false }, warnings: [] });
    }
  });

  test("the fork pair counts once in either order", async () => {
    const pair = ["codex-rollout-fork-parent.jsonl", "codex-rollout-fork-child.jsonl"];
    for (const names of [pair, pair.toReversed()])
      expect((await read(...names)).tokens.total).toBe(15_309_178);
  });

  test.each([
    ["claude-session-build-with-failures.jsonl", 9, 13],
    ["codex-rollout-repeated-token-count.jsonl", 2, 0],
    ["codex-exec-failed-command.jsonl", 1, 0],
    ["gemini-session-legacy.json", 1, 0],
  ])("%s has %d failed commands and %d refusals", async (name, failed, refused) => {
    const calls = (await read(name)).calls.map(({ kept }) => kept);
    expect(calls.filter(({ kind, result }) => kind === "shell" && result === "failed")).toHaveLength(failed);
    expect(calls.filter(({ result }) => result === "refused")).toHaveLength(refused);
  });
});
