import { afterAll, expect, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { folder, pdesk } from "../support/pdesk.ts";

const cache = folder();
/** Code of a package that got to run would make this file. */
const RAN = join(folder(), "ran");
const DOCS = {
  "docs/index.md":
    '# Kiln\n```js\nimport { fyre } from "@tiny/kiln"\n```\n```py\nimport tiny_kiln\ntiny_kiln.Kiln().fyre()\n```',
};
const audit = (sdk, env = {}, files = {}) =>
  pdesk(["audit", "--docs", "docs", "--sdk", sdk, "--json"], {
    cwd: folder({ ...DOCS, ...files }),
    env: { ...process.env, XDG_CACHE_HOME: cache, ...env },
  });
const said = (result) => result.json().findings.map(({ evidence }) => evidence[0].text);
const gzipped = (files) => new Bun.Archive(files, { compress: "gzip" }).bytes();

function wheel(name, code, requires = []) {
  const info = `${name}-1.0.dist-info`;
  const cwd = folder({
    [`${name}/__init__.py`]: code,
    [`${info}/METADATA`]: [`Metadata-Version: 2.1\nName: ${name}\nVersion: 1.0`, ...requires].join(
      "\nRequires-Dist: ",
    ),
    [`${info}/WHEEL`]: "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any",
    [`${info}/RECORD`]: `${name}/__init__.py,,`,
  });
  Bun.spawnSync(["python3", "-m", "zipfile", "-c", "it.whl", name, info], { cwd });
  return Bun.file(join(cwd, "it.whl"));
}

const MANIFEST = { name: "@tiny/kiln", version: "1.2.0", scripts: { postinstall: `touch ${RAN}` } };
const files = {};
const registry = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  fetch({ url }) {
    const path = decodeURIComponent(new URL(url).pathname);
    const project = /^\/simple\/(.+)\/$/.exec(path)?.[1].replace("-", "_");
    const listed = Object.keys(files).find((name) => name.startsWith(`/${project}-`));
    if (listed)
      return new Response(`<a href="${listed}">it</a>`, { headers: { "content-type": "text/html" } });
    if (path !== "/@tiny/kiln") return new Response(files[path], { status: files[path] ? 200 : 404 });
    const version = { ...MANIFEST, hasInstallScript: true, dist: { tarball: `${registry.url}kiln.tgz` } };
    return Response.json({
      name: MANIFEST.name,
      "dist-tags": { latest: "1.2.0" },
      versions: { "1.2.0": version },
    });
  },
});
afterAll(() => registry.stop(true));
Object.assign(files, {
  "/kiln.tgz": await gzipped({
    "package/package.json": JSON.stringify(MANIFEST),
    "package/index.js": `require("fs").writeFileSync("${RAN}", ""); exports.fire = () => {}`,
  }),
  "/tiny_source-1.0.tar.gz": await gzipped({ "tiny_source-1.0/setup.py": `open("${RAN}", "w")` }),
  "/tiny_base-1.0-py3-none-any.whl": wheel("tiny_base", "class Base:\n    def fire(self): ..."),
  "/tiny_kiln-1.0-py3-none-any.whl": wheel(
    "tiny_kiln",
    `from tiny_base import Base\nopen("${RAN}", "w")\nclass Kiln(Base): ...`,
    ["tiny-base>=1", "tiny-source", `by-url @ ${registry.url}tiny_source-1.0.tar.gz`],
  ),
});
const NPMRC = { ".npmrc": `@tiny:registry=${registry.url}` };
const PIP = { PIP_INDEX_URL: `${registry.url}simple`, PIP_NO_CACHE_DIR: "1" };

test("installs from the project's npm registry, and runs none of the package", async () => {
  const result = await audit("npm:@tiny/kiln@^1", { npm_config_ignore_scripts: "false" }, NPMRC);
  expect(said(result)).toEqual(["In npm:@tiny/kiln@1.2.0, @tiny/kiln does not export fyre."]);
  expect(result.code).toBe(1);
  expect(existsSync(RAN)).toBe(false);
  expect(readdirSync(join(cache, "pdesk/sdks")).filter((name) => !name.startsWith("checker-"))).toEqual([]);
});

test("keeps an exact version, and reads docs.sdks", async () => {
  const cwd = folder({
    ...DOCS,
    ...NPMRC,
    "scenario.yaml":
      'format: 1\nname: kiln\nprompt: Fire.\ndocs: { folder: docs, sdks: ["npm:@tiny/kiln@1.2.0"] }',
  });
  const again = () =>
    pdesk(["audit", ".", "--json"], { cwd, env: { ...process.env, XDG_CACHE_HOME: cache } });
  const [first, second] = [await again(), await again()];
  expect(first.stderr).toContain("Installing npm:@tiny/kiln@1.2.0");
  expect(second.stderr).not.toContain("Installing");
  expect(second.json().findings).toMatchObject([
    { source: "index.md", line: 3, wrong: "fyre", instead: "fire" },
  ]);
});

test("installs wheels from the user's index with what they need, and builds nothing", async () => {
  const result = await audit("pypi:tiny-kiln", { ...PIP, PIP_NO_BINARY: ":all:" });
  expect(result.json().findings).toMatchObject([
    { line: 7, status: "confirmed", wrong: "fyre", instead: "fire" },
  ]);
  expect(result.stderr).toContain("needs tiny-source, for which pip got no wheel");
  expect(existsSync(RAN)).toBe(false);
});

test.each([
  ["npm:@tiny/none", 2, "npm cannot find @tiny/none"],
  ["npm:@tiny/kiln@9", 2, "npm cannot find @tiny/kiln@9"],
  ["pypi:tiny-none", 2, "pip finds no wheel of tiny-none"],
  ["pypi:tiny-source", 2, "never builds a source distribution"],
])("%s is exit %d", async (sdk, code, words) => {
  const result = await audit(sdk, PIP, NPMRC);
  expect(result.stderr + result.stdout).toContain(words);
  expect(result.code).toBe(code);
  expect(existsSync(RAN)).toBe(false);
});

test("a registry that is down is exit 3", async () => {
  const down = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response("", { status: 503 }) });
  const results = [
    await audit("npm:@tiny/other", {}, { ".npmrc": `@tiny:registry=${down.url}` }),
    await audit("pypi:tiny-other", { ...PIP, PIP_INDEX_URL: down.url.href }),
  ];
  await down.stop(true);
  expect(results.map(({ code }) => code)).toEqual([3, 3]);
  for (const { stderr, stdout } of results) expect(stderr + stdout).toMatch(/could not install.*503/);
});
