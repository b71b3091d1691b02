import { describe, expect, test } from "bun:test";
import { appendFileSync, existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { requireBrowser } from "../src/grade/browser/find-browser.ts";
import { headersOf, install } from "./support/parts-desk.ts";
import { BINARY, folder, LINUX, PROJECT, pdesk, serve, start, until } from "./support/pdesk.ts";
import { recorder } from "./support/servers.ts";

const HTML = ["--docs-mode", "html"];

async function refused(args, options, code, message) {
  const { stdout, stderr, code: exit } = await pdesk(args, options);
  expect(stderr).toMatch(message);
  expect({ exit, stdout, lines: stderr.trimEnd().split("\n").length }).toEqual({
    exit: code,
    stdout: "",
    lines: 1,
  });
}

test("serve, fetch and score, with nothing but the binary", async () => {
  await using server = await start(["serve", ...HTML, "--port", "0"]);
  await until(() => server.output.stderr.includes("another, empty folder"));
  const url = server.output.stdout.match(/http:\/\/127\.0\.0\.1:\d+/)[0];
  expect(server.output.stdout).toContain(`Our parts platform is at ${url} `);
  expect(server.output.stdout).not.toMatch(/mcp|llms|openapi|\/api|\/docs/i);
  await fetch(`${url}/`);
  await fetch(`${url}/llms.txt`);
  const { stdout } = await pdesk(["score", "html-only.log"], { cwd: server.cwd });
  expect(stdout).toMatch(/html-only +html +n\/a +n\/a +2 \/ 1 +n\/a +n\/a +n\/a/);
  expect(await server.stop("SIGINT")).toBe(0);
});

test("the binary owes nothing to the checkout or to the folder it starts in", async () => {
  expect(readFileSync(BINARY).includes(join(PROJECT, "node_modules"))).toBe(false);
  const cwd = folder({
    ".env": "DOCS_MODE=html",
    "bunfig.toml": 'preload = ["./x.js"]',
    "x.js": "console.log('ran')",
  });
  await refused(["serve"], { cwd }, 2, /No docs mode/);
});

test("with the Docs MCP on, it prints how to connect both agents", async () => {
  await using server = await start(["serve", "--docs-mode", "full", "--port", "0"]);
  await until(() => server.output.stdout.includes("pdesk score docs-mcp.log"));
  expect(server.output.stdout).toMatch(
    /claude .*--mcp-config .*\/mcp"[^\n]*\n.*codex -c 'mcp_servers\.docs\.url=/,
  );
});

test.each([
  [["--docs-mode", "full"], {}, "docs-mcp.log"],
  [["--docs-mode", "MCP, html"], {}, "html+mcp.log"],
  [[], { DOCS_MODE: "none" }, "none.log"],
  [HTML, { DOCS_MODE: "full" }, "html-only.log"],
])("%p with %p logs to %s", async (args, env, name) => {
  await using sandbox = await serve(args, { env });
  expect(basename(sandbox.log)).toBe(name);
  expect(Object.keys(sandbox.info).slice(0, 2)).toEqual(["url", "log"]);
});

test("--prompt-file replaces the request, however it was saved", async () => {
  const cwd = folder({
    "a.txt": Buffer.from("\uFEFFBuild at {url}\r\nCafé\r\n", "utf16le"),
    "b.txt": "Build it",
  });
  await using first = await serve([...HTML, "--prompt-file", "a.txt"], { cwd });
  expect(first.prompt).toBe(`Build at ${first.url}\nCafé`);
  await using second = await serve(["--docs-mode", "full", "--prompt-file", "b.txt"], { cwd });
  expect(second.prompt).toBe(`Build it\n\nThe docs are at ${second.url}`);
});

test("it listens on 127.0.0.1 alone", async () => {
  await using sandbox = await serve(HTML);
  // A port that is bound on every address could not be bound again on another one.
  const { port } = new URL(sandbox.url);
  const beside = Bun.listen({ hostname: "::1", port: Number(port), socket: { data() {} } });
  expect(beside.port).toBe(Number(port));
  beside.stop();
  expect(sandbox.events("start")[0].access).toBe("local");
  if (LINUX) await expect(fetch(`http://127.0.0.2:${port}/`)).rejects.toThrow();
});

describe("one clear line, and nothing left behind", () => {
  test.each([
    [["serve", "--docs-mode", "pdf"], 2, /Unknown docs mode "pdf".*html\+mcp/],
    [["serve", ...HTML, "--prot", "1"], 2, /Unknown option '--prot'/],
    [["serve", ...HTML, "--port", "70000"], 2, /not a port/],
    [["serve", ...HTML, "--log", "no/such/folder.log"], 2, /Cannot write the log/],
    [["serve", ...HTML, "--log", "."], 2, /not a file/],
    [["serve", ...HTML, "--resume"], 2, /no trial/],
    [["serve", "nope", ...HTML], 2, /no scenario "nope".*parts-desk/],
    [["serve", ...HTML, "--tunnel"], 3, /cloudflared/],
    [["sevre"], 2, /Unknown command/],
  ])("%p", async (args, code, message) => {
    const cwd = folder();
    await refused(args, { cwd, env: { PATH: "" } }, code, message);
    expect(readdirSync(cwd)).toEqual([]);
  });

  test("a busy port, also when another pdesk holds it", async () => {
    await using other = await serve(HTML);
    const cwd = folder();
    await refused(["serve", ...HTML, "--port", new URL(other.url).port], { cwd }, 3, /is busy/);
    expect(readdirSync(cwd)).toEqual([]);
  });
});

test("when the log can take no more, the sandbox stops, and gave no page that the log lacks", async () => {
  const cwd = folder({ "s/scenario.yaml": "name: s\nprompt: p\n" });
  const limited = `trap '' XFSZ; ulimit -f 8; exec "$0" serve s --docs-mode html --port 0 --json`;
  await using server = Bun.spawn(["sh", "-c", limited, BINARY], { cwd, stderr: "pipe" });
  const { url, log } = JSON.parse(Buffer.from((await server.stdout.getReader().read()).value).toString());
  let served = 0;
  while (served < 1000 && (await fetch(`${url}/docs/index`).catch(() => ({}))).ok) served++;
  expect(await server.exited).toBe(3);
  expect(await server.stderr.text()).toMatch(/pdesk: Cannot write the log html-only.log/);
  expect(served).toBeGreaterThan(0);
  expect((await pdesk(["score", log, "--json"])).json().rows[0].docs.fetches).toBe(served);
});

describe("a log is never overwritten or shared", () => {
  test("a second server is refused by any name, even with --fresh", async () => {
    await using first = await serve(HTML);
    symlinkSync(first.log, join(first.cwd, "alias.log"));
    for (const more of [[], ["--fresh"], ["--port", "0"], ["--log", "alias.log"]]) {
      await refused(["serve", ...HTML, ...more], { cwd: first.cwd }, 3, /already serving/);
    }
    expect(first.events()).toHaveLength(1);
  });

  test("a file that pdesk did not write is left alone, or moved aside", async () => {
    const cwd = folder({ "html-only.log": "mine\n" });
    await refused(["serve", ...HTML], { cwd }, 2, /exists.*--fresh/);
    expect(readdirSync(cwd)).toEqual(["html-only.log"]);
    await using _sandbox = await serve([...HTML, "--fresh"], { cwd });
    expect(readFileSync(join(cwd, "html-only.1.log"), "utf8")).toBe("mine\n");
  });

  test("--fresh moves the whole trial aside, and that one still opens", async () => {
    const first = await serve(HTML);
    const { key } = await install(first.url);
    await first.stop();
    const old = readFileSync(first.log, "utf8");
    const status = async ({ get }) =>
      (await get("/api/2026-01/businesses.list", { method: "POST", headers: headersOf(key) })).status;

    await using busy = recorder();
    await refused(
      ["serve", ...HTML, "--fresh", "--port", String(busy.port)],
      { cwd: first.cwd },
      3,
      /is busy/,
    );
    expect(readFileSync(first.log, "utf8")).toBe(old);
    await using second = await serve([...HTML, "--fresh"], { cwd: first.cwd });
    expect(await status(second)).toBe(401);
    expect(readFileSync(join(first.cwd, "html-only.1.log"), "utf8")).toBe(old);
    await using moved = await serve(["--log", "html-only.1.log"], { cwd: first.cwd });
    expect(await status(moved)).toBe(200);
  });

  test("a trial is not resumed in another mode, or from a newer format", async () => {
    const first = await serve(HTML);
    await first.stop();
    await refused(["serve", "--docs-mode", "full", "--log", first.log], {}, 2, /in the arm html/);
    writeFileSync(join(first.cwd, "html-only.trial/manifest.json"), '{"format":2}');
    await refused(["serve", ...HTML], { cwd: first.cwd }, 2, /newer pdesk/);
    expect(existsSync(join(first.cwd, "html-only.trial/world.sqlite"))).toBe(true);
  });
});

describe("starting again", () => {
  test("after kill -9 in mid-traffic, every answered request is in the log and the world", async () => {
    const first = await serve(HTML);
    const app = await install(first.url);
    const answered = [];
    const writer = async () => {
      for (;;) answered.push((await app.openJob()).id);
    };
    const writers = Promise.allSettled(Array.from({ length: 8 }, writer));
    await until(() => answered.length > 300);
    await first.stop("SIGKILL");
    await writers;
    appendFileSync(first.log, '{"evt":"docs_request","mo');

    await using second = await start(["serve", ...HTML, "--json"], { cwd: first.cwd });
    expect(second.lines()[0]).toMatchObject({ url: first.url, resumed: true });
    await until(() => second.output.stderr.includes("Resuming"));
    const stored = (await app.call("repairer.jobs.list")).items.map(({ id }) => id);
    expect(stored).toEqual(expect.arrayContaining(answered));
    const logged = readFileSync(first.log, "utf8").match(/"repairer\.jobs\.insert","status":200/g);
    expect(logged.length).toBeGreaterThanOrEqual(answered.length);
    const { warnings } = (await pdesk(["score", first.log, "--json"])).json();
    expect(warnings).toEqual([expect.stringContaining("cut off"), expect.stringContaining("2 starts")]);
  });

  test("once the build has ended it wants --resume, and later traffic is not counted", async () => {
    const first = await serve(HTML);
    await first.get("/docs/index");
    await first.stop();
    appendFileSync(first.log, '{"evt":"build_end","ts":1}\n');
    await refused(["serve", ...HTML], { cwd: first.cwd }, 2, /has ended.*--resume.*--fresh/);

    await using again = await serve([...HTML, "--resume"], { cwd: first.cwd });
    await again.get("/docs/errors");
    expect(again.events().at(-1)).toMatchObject({ evt: "late_docs_request", path: "/docs/errors" });
    const { rows, warnings } = (await pdesk(["score", first.log, "--json"])).json();
    expect([rows[0].docs.fetches, again.events("docs_request").length, warnings]).toEqual([1, 1, []]);
  });
});

test("every command has help with an example", async () => {
  const names = (await pdesk(["--help"])).stdout.match(/(?<=^ {2})(?!pdesk)\w+/gm);
  expect(names.slice(0, 4)).toEqual(["demo", "audit", "serve", "score"]);
  for (const name of names)
    expect((await pdesk([name, "--help"])).stdout).toMatch(new RegExp(`EXAMPLES[^]*pdesk ${name}`));
});

test("the demo runs both configurations, says it is a script, and leaves nothing", async () => {
  const [cwd, temporary] = [folder(), folder()];
  // No Node on the PATH: the binary is the reference app's runtime.
  const env = { TMPDIR: temporary, PATH: "/nowhere", PDESK_BROWSER: requireBrowser() };
  const { stdout, code } = await pdesk(["demo"], { cwd, env });
  expect(stdout).toContain("The reference app passed 6 of 6.");
  expect(code).toBe(0);
  expect(stdout).toContain("This is a script, not an agent's result");
  expect([...readdirSync(cwd), ...readdirSync(temporary)]).toEqual([]);
  expect(stdout).toContain("git is not on the PATH");
  const { runs, rows, reference, loop } = (
    await pdesk(["demo", "--json"], { env: { PDESK_BROWSER: "none" } })
  ).json();
  expect(reference).toEqual({ checks: null, skipped: expect.stringContaining("PDESK_BROWSER") });
  expect(runs.map(({ mode, verifiedWebhooks }) => [mode, verifiedWebhooks])).toEqual([
    ["html", 3],
    ["full", 3],
  ]);
  expect(rows.map(({ docs }) => docs.deadEnds)).toEqual([3, 0]);
  expect(loop.steps).toMatchObject({
    findings: [{ source: "parcels.md", line: 6, status: "confirmed" }],
    fix: { changes: [{ verdict: "proven" }], applied: true },
    plantedAgain: { verdict: "harm", tasks: [{ verdict: "harm" }] },
    reworded: { verdict: "pass", tasks: [{ before: { reused: 4 } }] },
  });
});
