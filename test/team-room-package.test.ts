import { describe, expect, test } from "bun:test";
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { assignPackage } from "../src/builtin/team-room/package.ts";
import { withEnvironment } from "./support/corpus.ts";
import { folder } from "./support/pdesk.ts";

const NAME = "@acme/room";
const { signal } = new AbortController();

async function tarball(files) {
  const bytes = await new Bun.Archive(files, { compress: "gzip" }).bytes();
  return join(folder({ "my room.tgz": bytes }), "my room.tgz");
}

const packed = (version) =>
  tarball({
    "package/package.json": JSON.stringify({ name: NAME, version }),
    "package/index.js": `exports.version = "${version}";`,
    "package/example/package.json": "{}",
  });
const TARBALL = await packed("1.2.3");
const assign = (choice) => assignPackage({ package: TARBALL, ...choice }, signal);

function seeded(assigned, files = {}) {
  const workspace = folder();
  assigned.seed(workspace);
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(workspace, path)), { recursive: true });
    writeFileSync(join(workspace, path), text);
  }
  return workspace;
}

/** npm, with nothing of this machine's settings, pointed at a registry on loopback. */
function npmAt(url) {
  const own = Object.keys(process.env).filter((name) => /^npm_config_|_proxy$/i.test(name));
  return withEnvironment({
    ...Object.fromEntries(own.map((name) => [name, undefined])),
    HOME: folder(),
    npm_config_registry: url,
    npm_config_fetch_retries: "0",
    npm_config_update_notifier: "false",
  });
}

describe("a tarball", () => {
  test("seeds a workspace that installs from a copy, with no path of the user's", async () => {
    const assigned = await assign();
    const workspace = seeded(assigned);
    const line = `cp -R ${workspace}/. . && rm -r ${workspace} && npm install --offline --silent --no-audit && node -p "require('${NAME}').version"`;
    const copy = folder();
    const { stdout } = Bun.spawnSync(["sh", "-c", line], {
      cwd: copy,
      env: { PATH: process.env.PATH, HOME: folder() },
    });
    expect(stdout.toString()).toBe("1.2.3\n");
    for (const file of ["package.json", "package-lock.json"])
      expect(readFileSync(join(copy, file), "utf8")).toContain('"file:vendor/acme-room-1.2.3.tgz"');
    expect(assigned.digests).toEqual({
      package: `${NAME}@1.2.3 sha256:${Bun.SHA256.hash(readFileSync(TARBALL), "hex")}`,
    });
    expect(assigned.promptFor("The brief.")).toMatch(
      /^The brief\.\n\n.*@acme\/room.*public docs.*not read its source/s,
    );
  });

  test("that is none is exit 2", async () => {
    const bad = [
      "missing.tgz",
      "github:acme/room",
      "--registry=x",
      "",
      `${TARBALL}/x.tgz`,
      folder(),
      join(folder({ "a.tgz": "text" }), "a.tgz"),
      join(folder({ "a.tgz": Bun.gzipSync("text") }), "a.tgz"),
      join(folder({ "a.tgz": readFileSync(TARBALL).subarray(0, 90) }), "a.tgz"),
      await tarball({ "package/readme.md": "" }),
      await tarball({ "package/package.json": '{"name":"../up","version":"1.0.0"}' }),
    ];
    for (const path of bad) await expect(assign({ package: path })).rejects.toMatchObject({ exitCode: 2 });
  });
});

test("a name is resolved once by npm: unknown is exit 2, and no registry is exit 3", async () => {
  const files = { "1.2.3": TARBALL, "2.0.0": await packed("2.0.0") };
  await using registry = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch({ url }) {
      const path = decodeURIComponent(new URL(url).pathname.slice(1));
      if (path in files) return new Response(Bun.file(files[path]));
      if (path !== NAME) return Response.json({}, { status: 404 });
      const about = (version) => [
        version,
        { name: NAME, version, dist: { tarball: `${registry.url}${version}` } },
      ];
      const versions = Object.fromEntries(Object.keys(files).map(about));
      return Response.json({ name: NAME, "dist-tags": { latest: "2.0.0" }, versions });
    },
  });
  using _ = npmAt(registry.url.href);
  expect(await assign({ package: NAME })).toMatchObject({ version: "2.0.0", sources: [] });
  const ranged = await assign({ package: `${NAME}@^1` });
  expect(ranged.digests).toEqual((await assign()).digests);
  for (const unknown of ["@acme/other", `${NAME}@3`])
    await expect(assign({ package: unknown })).rejects.toMatchObject({
      exitCode: 2,
      code: "unknown_package",
    });

  const before = process.cwd();
  using _back = { [Symbol.dispose]: () => process.chdir(before) };
  process.chdir(folder({ [`${NAME}/package.json`]: "{}" }));
  await expect(assign({ package: NAME })).rejects.toMatchObject({ exitCode: 2, code: "bad_package" });

  await registry.stop(true);
  expect(readFileSync(join(seeded(ranged), "vendor/acme-room-1.2.3.tgz"))).toEqual(readFileSync(TARBALL));
  using _anew = withEnvironment({ HOME: folder() });
  await expect(assign({ package: `${NAME}@2` })).rejects.toMatchObject({ exitCode: 3, code: "no_registry" });
});

describe("--docs and --instructions", () => {
  test("docs are copied as they were at the start, without hidden files", async () => {
    const docs = folder({ "guide/start.md": "Start", ".env": "KEY=1", "node_modules/a/b.md": "" });
    const assigned = await assign({ docs });
    writeFileSync(join(docs, "guide/start.md"), "Edited");
    const copy = join(seeded(assigned), "package-docs");
    expect([readdirSync(copy), readFileSync(join(copy, "guide/start.md"), "utf8")]).toEqual([
      ["guide"],
      "Start",
    ]);
    expect(assigned.promptFor("")).toContain("package-docs/");
    expect(assigned.sources).toHaveLength(2);
    expect((await assign({ docs })).digests.docs).not.toBe(assigned.digests.docs);
    expect((await assign({ docs: folder({ "guide/start.md": "Start" }) })).digests).toEqual(assigned.digests);
  });

  test("docs that cannot serve are exit 2", async () => {
    const linked = folder({ "a.md": "" });
    symlinkSync(TARBALL, join(linked, "out.md"));
    const source = folder({ "package.json": JSON.stringify({ name: NAME }) });
    for (const docs of ["https://docs.example.com", TARBALL, `${TARBALL}/x`, folder(), linked, source])
      await expect(assign({ docs })).rejects.toMatchObject({ exitCode: 2, code: "bad_docs" });
  });

  test("instructions are text or a file, and a mistyped path is not taken for text", async () => {
    const file = join(folder({ "style.md": "\ufeffUse hooks.\r\n" }), "style.md");
    expect((await assign({ instructions: file })).promptFor("")).toEndWith("\n\nUse hooks.");
    for (const text of ["Use async/await, as in README.md", "async/await", "Be brief. ".repeat(900).trim()])
      expect((await assign({ instructions: text })).promptFor("")).toEndWith(`\n\n${text}`);
    for (const instructions of ["styel.md", `${file}x`, "./my notes/style.txt", " "])
      await expect(assign({ instructions })).rejects.toMatchObject({ exitCode: 2 });
  });
});

test.each([
  ["/work space/node_modules/@acme/room/index.js", true],
  ["cat node_modules/@acme/room/README.md node_modules/@acme/room/lib/a.js", true],
  ["/bin/bash -lc 'cd node_modules/@acme/room && sed -n 1,80p index.js'", true],
  ["cd node_modules/@acme/room && grep -rn listen", true],
  ["grep -rn -A 3 listen node_modules/@acme/room", true],
  ["tar xzf vendor/acme-room-1.2.3.tgz -C /tmp", true],
  ["node_modules/@acme/room/docs/../index.js", true],
  ["node_modules/@acme/room/README.md", false],
  ["node_modules/@acme/room/dist/index.d.mts", false],
  ["node_modules/@acme/room-extra/index.js", false],
  ["head -n 40 node_modules/@acme/room/package.json | grep exports", false],
  ["cd node_modules/@acme/room && cat README.md | grep -n -i listen", false],
  ["cd node_modules/@acme/room && ls; cd ../../..; cat src/app.ts", false],
  ["grep -rn listen node_modules/@acme/room --include='*.d.ts'", false],
  ["grep -n 'node_modules/@acme/room/index.js' build.js", false],
  ["ls -R node_modules/@acme/room; tar tzf vendor/acme-room-1.2.3.tgz", false],
  ["tar -xOf vendor/acme-room-1.2.3.tgz package/README.md", false],
  ["cp node_modules/@acme/room/index.js dist/", false],
  ["cat node_modules/@acme/room/index.js src/page.js > dist/page.js", false],
  ["cat > build.js <<'END'\ncopy('node_modules/@acme/room/index.js')\nEND", false],
])("whether `%s` reads the source", async (text, reads) => {
  expect((await assign()).offLimits.isIn(text)).toBe(reads);
});

describe("whether the app uses the package", () => {
  const USE = `import { serve } from "${NAME}"; serve();`;
  const manifest = (more) =>
    JSON.stringify({ dependencies: { [NAME]: "file:./vendor/acme-room-1.2.3.tgz" }, ...more });
  const unused = async (files) => {
    const assigned = await assign({ docs: folder({ "index.js": USE }) });
    return assigned.unused(seeded(assigned, files));
  };

  test.each([
    { "src/app.ts": USE },
    { "src/app.ts": `import "${NAME}/register"; server.listen(0);` },
    {
      "src/app.ts": USE,
      "package.json": manifest({ dependencies: { [NAME]: "^1.2.3" } }),
      "package-lock.json": JSON.stringify({
        packages: {
          [`node_modules/${NAME}`]: {
            integrity: `sha512-${Bun.SHA512.hash(readFileSync(TARBALL), "base64")}`,
          },
        },
      }),
    },
    { "src/app.ts": `import { start } from "./net/link.js"; start();`, "src/net/link.ts": USE },
    { "src/app.ts": `const room = require("${NAME}/server"); room.go();` },
    { "src/app.ts": `const { go } = await import("${NAME}"); go();` },
    { "src/app.ts": `readFileSync("node_modules/${NAME}/browser.js")` },
    { "src/app.ts": `createRequire(import.meta.url).resolve("${NAME}/browser.js")` },
    {
      "package.json": manifest({ scripts: { build: "esbuild web/page.ts" } }),
      "web/page.ts": `import "${NAME}";`,
    },
    {
      "package.json": manifest({ scripts: { build: "esbuild src/room.ts --outfile=dist/app.js" } }),
      "src/room.ts": USE,
    },
    { "tsconfig.json": `{"compilerOptions":{"jsxImportSource":"${NAME}"}}` },
  ])("it does: %#", async (files) => {
    expect(await unused(files)).toBeUndefined();
  });

  test.each([
    [{ "src/app.ts": `// ${USE}\nconsole.log("${NAME}");` }, "Nothing that the app runs"],
    [{ "src/app.ts": `import { serve } from "${NAME}"; listen(0);` }, "Nothing"],
    [{ "src/app.ts": `import "${NAME}"; server.listen(0);` }, "Nothing"],
    [{ "src/app.ts": `import { Room } from "${NAME}"; let room: Room;` }, "Nothing"],
    [{ "src/app.ts": USE.replace(NAME, `${NAME}-extra`) }, "Nothing"],
    [
      { "src/app.ts": "", "test/app.js": USE, "app.test.ts": USE, "src/tried.ts": USE, "dist/app.js": USE },
      "Nothing",
    ],
    [{ "src/app.ts": USE, "package.json": "{}" }, "does not depend on"],
    [{ "src/app.ts": USE, "package.json": manifest({ dependencies: { [NAME]: "^2" } }) }, 'from "^2"'],
    [{ "src/app.ts": USE, "vendor/acme-room-1.2.3.tgz": "other" }, "was changed"],
  ])("it does not: %#", async (files, why) => {
    expect(await unused(files)).toContain(why);
  });

  test("finding out runs none of the app's code", async () => {
    const tools = folder({
      "macro.ts": `export const go = () => require("fs").writeFileSync(import.meta.dir + "/ran", "");`,
    });
    const macro = `import { go } from "${tools}/macro.ts" with { type: "macro" }; go();`;
    expect(await unused({ "src/app.ts": `${macro} ${USE}` })).toBeUndefined();
    expect(readdirSync(tools)).toEqual(["macro.ts"]);
  });
});
