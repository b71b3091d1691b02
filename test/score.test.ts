import { describe, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { folder, pdesk, serve } from "./support/pdesk.ts";

const fetched = (path, status = 200, format = "html", mode = "html") =>
  JSON.stringify({ evt: "docs_request", mode, path, accept: "*/*", format, status, ts: 1 });
const EVENTS = [
  fetched("/docs/a"),
  fetched("/llms.txt", 404, "llms"),
  '{"evt":"api_request","method":"x","status":404,"ts":2}',
  fetched("/docs/é"),
  fetched("/docs/a"),
  fetched("/docs/nope", 404),
];
const PLAIN = `${EVENTS.join("\n")}\n`;
const DOCS = {
  fetches: 5,
  deadEnds: 2,
  pages: [
    { path: "/docs/a", count: 2 },
    { path: "/docs/nope", count: 1 },
    { path: "/docs/é", count: 1 },
    { path: "/llms.txt", count: 1 },
  ],
  deadEndPaths: [
    { path: "/docs/nope", format: "html", count: 1 },
    { path: "/llms.txt", format: "llms", count: 1 },
  ],
  clients: [{ client: "unknown", count: 3 }],
  surfaces: {
    offered: ["html"],
    used: [{ surface: "html", count: 3 }],
    triedWhileOff: [{ surface: "llms", count: 1 }],
  },
};

const record = (message, more = {}) => ({
  outcome: "ok",
  event: { request: { url: "https://w.example/" } },
  logs: [{ level: "log", message: [message] }],
  ...more,
});
const indented = (value) => `${JSON.stringify(value, null, 4)}\n`;
const WRANGLER = EVENTS.map((event) => indented(record(event))).join("");
const score = (content, ...flags) =>
  pdesk(["score", "t.log", ...flags], { cwd: folder({ "t.log": content }) });

test("the JSON result has the documented shape, with null for what has no evidence", async () => {
  const { format, warnings, rows } = (await score(PLAIN, "--json")).json();
  expect([format, warnings, rows.length]).toEqual([1, [], 1]);
  expect(rows[0]).toMatchObject({
    trial: "t",
    arm: "html",
    mode: "html",
    time: null,
    tokens: null,
    docs: DOCS,
    iterations: null,
    errors: null,
    completion: null,
  });
  expect(rows[0].sources).toEqual({
    time: null,
    tokens: null,
    docs: "log",
    iterations: null,
    errors: null,
    completion: null,
  });
});

test.each([
  ["CRLF and a BOM", `\uFEFF${PLAIN.replaceAll("\n", "\r\n")}`],
  ["CR alone", PLAIN.replaceAll("\n", "\r")],
  ["UTF-16, as PowerShell redirects", Buffer.from(`\uFEFF${PLAIN.replaceAll("\n", "\r\n")}`, "utf16le")],
  ["no final newline", PLAIN.trimEnd()],
  ["other output between", `> dev\n\n${EVENTS.join('\n{"evt":"login"}\n{"level":30}\nready {\n}\n')}`],
  ["prefixes with braces", PLAIN.replace(/^(?=.)/gm, "2026-01-01 [web {1}] | ")],
  ["colours and suffixes", PLAIN.replace(/^.+$/gm, "\x1b[32m$&\x1b[0m {took: 1ms}")],
  [
    "spaces and sorted keys",
    EVENTS.map((event) =>
      JSON.stringify(JSON.parse(event), Object.keys(JSON.parse(event)).sort(), 1).replaceAll("\n", ""),
    ).join("\n"),
  ],
  ["jq's pretty print", EVENTS.map((event) => indented(JSON.parse(event))).join("")],
  ["jq -s", indented(EVENTS.map((event) => JSON.parse(event)))],
  [
    "Docker's json-file",
    EVENTS.map((event) => JSON.stringify({ log: `${event}\n`, stream: "stdout" })).join("\n"),
  ],
  ["wrangler's JSON", WRANGLER + indented({ outcome: "ok", event: { cron: "* * * * *" }, logs: [] })],
  ["wrangler's JSON with CRLF", WRANGLER.replaceAll("\n", "\r\n")],
  ["wrangler's JSON with prefixes", WRANGLER.replace(/^(?=.)/gm, "[12:00:00] ")],
  ["wrangler's JSON with objects", EVENTS.map((event) => indented(record(JSON.parse(event)))).join("")],
  ["wrangler's JSON through jq -c", EVENTS.map((event) => JSON.stringify(record(event))).join("\n")],
  [
    "wrangler's pretty form",
    EVENTS.map((event) => `GET https://w.example/ - Ok @ 5/28/2026, 8:26:40 PM\n  (log) ${event}\n`).join(""),
  ],
  [
    "an event in a request header",
    WRANGLER + indented(record("hello", { event: { request: { headers: { x: fetched("/forged") } } } })),
  ],
])("the same counts from %s", async (_name, content) => {
  const { warnings, rows } = (await score(content, "--json")).json();
  expect([warnings, rows.map(({ docs }) => docs)]).toEqual([[], [DOCS]]);
});

test("stdin, across many chunks, with damage named by its line", async () => {
  const stdin = `${PLAIN.repeat(5000)}{"evt":"docs_request","path":"/x"\n${PLAIN.repeat(5000)}`;
  const { warnings, rows } = (await pdesk(["score", "-", "--json"], { stdin })).json();
  expect(rows[0].docs).toMatchObject({ fetches: 50_000, deadEnds: 20_000 });
  expect(rows[0].docs.pages).toContainEqual({ path: "/docs/é", count: 10_000 });
  expect(warnings).toEqual([expect.stringContaining("stdin, line 30001:")]);
});

describe("what is missing is a warning, and the counts become a lower bound", () => {
  const wranglerLines = WRANGLER.split("\n").length;
  test.each([
    ["a cut-off last line", `${PLAIN}{"evt":"docs_re`, "line 7: an event is cut off"],
    ["an event that lacks its start", `${PLAIN}${EVENTS[0].slice(11)}\n`, "line 7: an event is cut off"],
    ["a line cut before its name", `${PLAIN}{"e`, "line 7: an event is cut off"],
    [
      "remains in front of the next event",
      `{"evt":"docs_request","mode":"ht${PLAIN}`,
      "line 1: an event is cut off",
    ],
    [
      "a status that is text",
      `${PLAIN}${fetched("/x", "404")}\n`,
      "line 7: a docs_request event is malformed",
    ],
    [
      "an object as Node prints it",
      `${PLAIN}  (log) { evt: 'docs_request', path: '/x' }\n`,
      "line 7: an event is cut off or malformed",
    ],
    [
      "a cut-off wrangler record",
      `${WRANGLER}{\n    "outcome": "ok",\n`,
      `line ${wranglerLines}: a record is cut off`,
    ],
    [
      "a cut-off wrangler message",
      WRANGLER + indented(record('{"evt":"docs_request","pa')),
      `line ${wranglerLines + 11}: an event is cut off`,
    ],
    [
      "sampling, in JSON",
      WRANGLER + indented({ event: { type: "overload", message: "x" }, logs: [] }),
      "counts are incomplete",
    ],
    [
      "sampling, in the pretty form",
      `${PLAIN}\x1b[31mTail is currently in sampling mode due to the high volume\x1b[0m\n`,
      "counts are incomplete",
    ],
  ])("%s", async (_name, content, warning) => {
    const { warnings, rows } = (await score(content, "--json")).json();
    expect(warnings).toEqual([expect.stringContaining(warning)]);
    expect(rows).toMatchObject([{ docs: DOCS, incomplete: true }]);
    const { stdout, stderr, code } = await score(content);
    expect([code, stdout.includes("at least 5 / 2"), stderr.includes(warning)]).toEqual([0, true, true]);
  });
});

test.each(
  [
    ["", /it is empty/],
    ["hello\n", /another program's output/],
    ['{"evt":"start"}\n{"evt":"login"}\n', /another program's output/],
    ["Connected to sandbox, waiting for logs...\n", /wrangler tail capture/],
    ['{"type":"assistant","sessionId":"s"}\n', /agent's transcript/],
    [Bun.gzipSync(PLAIN), /compressed/],
    ['{"evt":"docs_req', /No readable pdesk event in t.log, line 1/],
    ["x".repeat(17 * 1024 * 1024), /longer than 16 MiB/],
  ].map(([content, cause]) => [cause, content]),
)("no event is exit 2, never zeros: %p", async (cause, content) => {
  const { stdout, stderr, code } = await score(content, "--json");
  expect([code, stdout]).toEqual([2, ""]);
  expect(stderr).toMatch(cause);
});

test("what `serve --json` printed is told from the log that it wrote", async () => {
  await using sandbox = await serve(["--docs-mode", "html"]);
  expect(await score(sandbox.output.stdout)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("it is what `pdesk serve` printed"),
  });
});

test("a missing file, a folder or two output formats is exit 2", async () => {
  for (const args of [["nope.log"], ["."], [], ["-", "--csv", "--json"]])
    expect((await pdesk(["score", ...args])).code).toBe(2);
});

test("several logs stand side by side, and a log with two modes gives two rows", async () => {
  const full = `${fetched("/docs/a.md", 200, "markdown", "full")}\n`;
  const cwd = folder({ "a/t.log": PLAIN + full + PLAIN, "b/t.log": full });
  const { rows } = (await pdesk(["score", "a/t.log", "b/t.log", "--json"], { cwd })).json();
  expect(rows.map(({ trial, mode, docs }) => [trial, mode, docs.fetches])).toEqual([
    ["a/t", "html", 10],
    ["a/t", "full", 1],
    ["b/t", "full", 1],
  ]);
  expect((await pdesk(["score", "a/t.log", "b/t.log"], { cwd })).stdout).toMatch(
    /Path +a\/t \(html\) +a\/t \(full\) +b\/t\n +\/docs\/a +4 +0 +0/,
  );
});

test("a mode that pdesk does not know is a row of its own, and a warning", async () => {
  const { rows, warnings } = (await score(PLAIN + fetched("/docs/a", 200, "html", "hmtl"), "--json")).json();
  expect(rows.map(({ docs }) => docs.surfaces.offered)).toEqual([["html"], null]);
  expect(warnings).toEqual([expect.stringContaining('"hmtl" is not a mode')]);
});

test("a local trial beside a tunnelled one is a warning", async () => {
  const started = (access) => `${JSON.stringify({ evt: "start", mode: "html", arm: "html", access })}\n`;
  const cwd = folder({ "a.log": started("local"), "b.log": started("tunnel") });
  const { rows, warnings } = (await pdesk(["score", "a.log", "b.log", "--json"], { cwd })).json();
  expect(rows.map(({ access }) => access)).toEqual(["local", "tunnel"]);
  expect(warnings).toEqual([expect.stringContaining("different ways")]);
});

test("text from a log stays text in every output", async () => {
  const path = '=cmd|"/c calc";+1\x1b]0;x\x07\x9b31m\u202e\n<img src=x>[a](b)';
  const content = `${fetched(path, 404, "@f", "-2+3")}\n`;
  const outputs = {};
  for (const flag of ["", "--json", "--markdown", "--csv"]) {
    outputs[flag] = (await score(content, ...(flag ? [flag] : []))).stdout;
    expect(outputs[flag].replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
  }
  expect(JSON.parse(outputs["--json"]).rows[0].docs.pages[0].path).toBe(path);
  expect(outputs["--markdown"]).toContain("=cmd\\|");
  expect(Bun.markdown.html(outputs["--markdown"])).not.toMatch(/<img|<a /);
  const [, line, end] = outputs["--csv"].split("\n");
  expect([line.includes("'=cmd"), line.includes("'-2+3"), end]).toEqual([true, true, ""]);
  expect(line).not.toMatch(/(^|[,;])"?[=+\-@]/);
});

describe.skipIf(!process.env.PDESK_SAMPLES)("the public samples", () => {
  test("every log gives its expected figures", async () => {
    const samples = process.env.PDESK_SAMPLES;
    const { logs: expected } = await Bun.file(join(samples, "expected.json")).json();
    const names = readdirSync(join(samples, "logs"));
    expect(names).not.toBeEmpty();
    for (const name of names) {
      const { rows, warnings } = (await pdesk(["score", join(samples, "logs", name), "--json"])).json();
      expect(rows).toMatchObject([{ docs: expected }]);
      expect(rows[0].docs.pages[0]).toEqual({ path: "/docs/quickstart", count: 3 });
      expect(warnings).toHaveLength(name.includes("cut-short") ? 1 : 0);
    }
  });

  test("no transcript is taken for a log", async () => {
    const transcripts = join(process.env.PDESK_SAMPLES, "transcripts");
    for (const name of readdirSync(transcripts)) {
      expect(await pdesk(["score", join(transcripts, name)])).toMatchObject({
        code: 2,
        stderr: expect.stringContaining("agent's transcript"),
      });
    }
  });
});
