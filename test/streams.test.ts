import { describe, expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { specWith } from "./support/acme.ts";
import { BINARY, folder, SCRATCH } from "./support/pdesk.ts";

const ROWS = ["a", "b"].map((arm) => `${JSON.stringify({ task: "t", arm, attempt: 1, status: "pass" })}\n`);
const CHECKS = [{ type: "file-exists", path: "made" }];
const FILES = {
  "rows.jsonl": ROWS.join(""),
  "a.log": '{"evt":"docs_request","path":"/docs/a","format":"html","status":200}\n',
  "corpus.json": JSON.stringify({ name: "c", tasks: [{ id: "t", title: "T", prompt: "P", checks: CHECKS }] }),
  "session.jsonl": `${JSON.stringify({ type: "result", session_id: "s", subtype: "success", usage: { input_tokens: 40, output_tokens: 2 } })}\n`,
  "openapi.json": JSON.stringify(specWith("/v1", {})),
  "docs/index.md": "# Acme\n\nList orders with GET /v1/orders.\n",
  "app/package.json": JSON.stringify({ scripts: { start: "true" } }),
};

/** Runs a line of bash in which `pdesk` is the binary. */
async function shell(line, cwd = folder(FILES)) {
  const child = Bun.spawn(["bash", "-o", "pipefail", "-c", `pdesk() { "$BINARY" "$@"; }; ${line}`], {
    cwd,
    env: { PATH: process.env.PATH, HOME: folder(), TMPDIR: SCRATCH.path, BINARY },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  return { stdout, stderr, code, cwd };
}

describe.skipIf(!existsSync("/dev/full"))("a full disk", () => {
  test.each([
    "report rows.jsonl --json > /dev/full",
    "report rows.jsonl > /dev/full",
    "compare rows.jsonl > /dev/full",
    "score a.log --csv > /dev/full",
    "--help > /dev/full",
    "serve --docs-mode html --port 0 > /dev/full",
    "report rows.jsonl --html /dev/full",
    "score a.log --html /dev/full",
  ])("is exit 3 for %s", async (line) => {
    const { code, stderr } = await shell(`pdesk ${line}`);
    expect([code, stderr]).toEqual([3, expect.stringMatching(/Cannot write .*: the disk is full/)]);
  });

  test("under stderr loses no result", async () => {
    const { code, stdout } = await shell("pdesk report rows.jsonl --json --html a.html 2> /dev/full");
    expect([code, JSON.parse(stdout).arms.length]).toEqual([0, 2]);
  });
});

test("a reader that leaves early is no error, and a slow one gets everything", async () => {
  const row = (n) => `{"evt":"docs_request","path":"/docs/page-${n}","format":"html","status":200}\n`;
  const cwd = folder({ "a.log": Array.from({ length: 9000 }, (_, n) => row(n)).join("") });
  expect(await shell("pdesk score a.log --json | head -c 1", cwd)).toMatchObject({ code: 0, stdout: "{" });
  const slow = await shell("pdesk score a.log --json | (sleep 1; cat)", cwd);
  expect(JSON.parse(slow.stdout).rows[0].docs.pages).toHaveLength(9000);
});

test("a run whose progress nobody reads goes on to its end", async () => {
  const line = "pdesk run --corpus corpus.json --agent 'cmd:touch made' --k 2 --out out 2>&1 | true";
  const { code, cwd } = await shell(line);
  expect([code, readFileSync(join(cwd, "out/attempts.jsonl"), "utf8").match(/^\{/gm).length]).toEqual([0, 2]);
});

describe.each(["<(yes)", "/dev/zero"])("%s is refused at the limit", (endless) => {
  test.each([
    ["report @", 256],
    ["run parts-desk --agent cmd:true --dry-run --prompt-file @", 1],
    ["run --agent cmd:true --dry-run --corpus @", 16],
    ["run team-room --agent cmd:true --dry-run --package @", 200],
    ["init made --docs docs --openapi @", 50],
    ["score a.log --transcript @", 256],
  ])("by %s", async (line, mib) => {
    const { code, stderr } = await shell(`pdesk ${line.replace("@", endless)}`);
    expect([code, stderr]).toEqual([2, expect.stringContaining(`over the limit of ${mib} MiB`)]);
  });
});

test.each([
  ["report <(cat rows.jsonl) --json", '"scored":1'],
  ["report /dev/stdin --json < <(cat rows.jsonl)", '"scored":1'],
  ["score <(cat a.log) --json", '"fetches":1'],
  ["score a.log --transcript <(cat session.jsonl) --json", '"total":42'],
  ["run --corpus <(cat corpus.json) --agent 'cmd:touch made' --out out --json", '"passes":3'],
  [
    "run parts-desk --agent 'cmd:cat' --arms html --prompt-file <(echo Piped words) --out out; cat out/trials/*/transcript/1/stdout.txt",
    "Piped words",
  ],
  [
    'run team-room --agent cmd:true --dry-run --package <(echo \'{"name":"p","version":"1.0.0"}\' > app/package.json; tar -cz app) --instructions <(echo Be brief)',
    "attempt",
  ],
  [
    "init made --docs docs --openapi <(cat openapi.json) >&2; pdesk trace made; cat made/openapi.yaml",
    "/orders",
  ],
])("a small input comes through a pipe: %s", async (line, expected) => {
  const { code, stdout, stderr } = await shell(`pdesk ${line}`);
  expect([code, stdout], stderr).toEqual([0, expect.stringContaining(expected)]);
});
