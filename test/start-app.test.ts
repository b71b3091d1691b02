import { describe, expect, test } from "bun:test";
import { chmodSync, existsSync, readdirSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { build, textAt } from "./support/built-app.ts";
import { folder } from "./support/pdesk.ts";

/** JavaScript for a server whose every answer is the value of `body`. */
const server = (body, { type = "text/html", status = 200, listen = '0, "127.0.0.1"' } = {}) =>
  `require("http").createServer((q, s) => s.writeHead(${status}, { "content-type": "${type}" }).end(${body})).listen(${listen});`;

describe.concurrent("finds the page", () => {
  const hasIpv6 = Object.values(networkInterfaces())
    .flat()
    .some(({ address }) => address === "::1");
  const receiver = server('"{}"', { type: "application/json" });
  const page = server('"page"');

  test.each([
    [
      "behind a webhook receiver that is up first",
      { "server.js": `${receiver} setTimeout(() => { ${page} }, 800)` },
    ],
    [
      "of a launcher that backgrounds its server and exits",
      { "start.sh": "nohup node a.js >/dev/null 2>&1 &", "a.js": page },
    ],
    [
      "on the port of a Procfile's $PORT",
      {
        Procfile: "web: node a.js $PORT",
        "a.js": server('"page"', { listen: 'process.argv[2], "127.0.0.1"' }),
      },
    ],
    ["one folder down", { "desk/server.js": page }],
    ...(hasIpv6 ? [["on IPv6 alone", { "server.js": server('"page"', { listen: '0, "::1"' }) }]] : []),
  ])("%s", async (_, files) => {
    await using app = await build(files);
    await using running = await app.start();
    expect(await textAt(running.url)).toBe("page");
  });

  test("at the path that the app prints", async () => {
    await using app = await build({
      "server.js": `const s = require("http").createServer((q, r) => r.writeHead(q.url === "/desk" ? 200 : 404).end())
        .listen(0, "127.0.0.1", () => console.log("Open http://localhost:" + s.address().port + "/desk."))`,
    });
    await using running = await app.start();
    expect(running.url).toEndWith("/desk");
  });
});

describe.concurrent("the app's own failure is a result", () => {
  test.each([
    ["a crash", "throw new Error('no key')", "exit code 1 before it served a page", /no key/],
    [
      "silence",
      "console.log('thinking'); setInterval(() => {}, 99)",
      "listened on no port within 4 s",
      /thinking/,
    ],
    [
      "a clash with itself",
      `const s = ${server("''").replace(/\);$/, `, () => { ${server("''", { listen: 's.address().port, "127.0.0.1"' })} });`)}`,
      "exit code 1",
      /EADDRINUSE/,
    ],
  ])("%s", async (name, source, observed, output) => {
    await using app = await build({ "server.js": source }, name === "silence" ? { timeoutSeconds: 4 } : {});
    const { started, step } = await app.start();
    expect([started, step.status]).toEqual([false, "fail"]);
    expect(step.observed).toContain(observed);
    expect(step.output.join("\n")).toMatch(output);
  });

  test("a test that never ends, with its flood of output cut short", async () => {
    const scripts = {
      test: "node -e \"for (let i = 0; i < 999; i++) console.log('x'.repeat(9999)); setInterval(() => {}, 99)\"",
    };
    await using app = await build({ "package.json": JSON.stringify({ scripts }) }, { timeoutSeconds: 4 });
    const step = await app.test();
    expect([step.status, step.observed]).toEqual(["fail", "It did not end within 4 s."]);
    expect(step.output.join("").length).toBeLessThanOrEqual(6000);
  });
});

describe.concurrent("the machine's fault is thrown", () => {
  test.each([
    ["Node", (port) => ({ "server.js": server("''", { listen: `${port}, "127.0.0.1"` }) })],
    [
      "Python, which names no port",
      (port) => ({ "app.py": `import socket\nsocket.socket().bind(("127.0.0.1", ${port}))` }),
    ],
    [
      "a server that swallows the error",
      (port) => ({
        "server.js": `require("net").createServer().on("error", () => console.log("Listening on port ${port}")).listen(${port}, "127.0.0.1")`,
      }),
    ],
    [
      "one of two servers",
      (port) => ({
        "start.sh": "node a.js; node b.js",
        "a.js": server("''", { listen: `${port}, "127.0.0.1"` }),
        "b.js": server("''"),
      }),
    ],
  ])("a port that is taken, with %s", async (_, files) => {
    using other = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      reusePort: false,
      fetch: () => new Response(),
    });
    await using app = await build(files(other.port));
    expect(await app.start().catch((error) => error)).toMatchObject({ code: "app_port_busy", exitCode: 3 });
  });

  test("a runtime that a launcher calls for", async () => {
    await using app = await build({ "start.sh": "python2.1 desk.py" });
    expect(await app.start().catch((error) => error)).toMatchObject({ code: "no_runtime", exitCode: 3 });
  });
});

describe.concurrent("a start that does not work", () => {
  const manifest = (scripts) => ({ "package.json": JSON.stringify({ scripts }) });
  const crash = { "server.js": "throw 1" };

  test.each([
    ["a guessed entry that is no server", { "index.js": "console.log('seeded')" }, true],
    ["a guessed entry that crashes", crash, true],
    ["a guessed entry with no page", { "server.js": server("''", { status: 404 }) }, true],
    ["the app's own start script", { ...crash, ...manifest({ start: "node server.js" }) }, false],
    ["the app's own launcher", { ...crash, "run.sh": "node server.js" }, false],
    ["a guess at an app that does not build", { ...crash, ...manifest({ build: "false" }) }, false],
  ])("%s", async (_, files, doubted) => {
    await using app = await build(files);
    await using _started = await app.start();
    expect(app.startDoubt()).toEqual(doubted ? expect.stringContaining("was a guess") : undefined);
  });

  test("is the app's once the same guess has worked", async () => {
    await using app = await build({ "key.js": "", "server.js": `require("./key"); ${server("''")}` });
    expect((await app.copy({ without: ["key.js"] }).start()).started).toBe(false);
    await using _running = await app.start();
    expect(app.startDoubt()).toBeUndefined();
  });
});

test("copies share one build, and see neither each other's writes nor withheld files", async () => {
  const source = folder({
    "package.json": JSON.stringify({ scripts: { build: "echo once >> built.txt" } }),
    "server.js": `const fs = require("fs"); const seen = fs.readdirSync(".").join() + fs.readFileSync("built.txt");
      fs.writeFileSync("written", ""); ${server("seen")}`,
    "key.json": "{}",
  });
  chmodSync(join(source, "server.js"), 0o444);
  const app = await build(source);
  for (const [without, files] of [
    [["key.json"], "built.txt,package.json,server.js"],
    [[], "built.txt,key.json,package.json,server.js"],
  ]) {
    await using running = await app.copy({ without }).start();
    expect(await textAt(running.url)).toBe(`${files}once\n`);
  }
  await app[Symbol.asyncDispose]();
  expect(existsSync(app.folder)).toBe(false);
  expect(readdirSync(source).sort()).toEqual(["key.json", "package.json", "server.js"]);
});
