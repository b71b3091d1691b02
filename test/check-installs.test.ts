import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { buildAs } from "./support/built-app.ts";
import { folder } from "./support/pdesk.ts";

const TOKEN = "made-up-registry-token";

/** An npm registry that has one package, `kit`, and wants a token. */
async function registry() {
  const files = {
    "package/package.json": '{"name":"kit","version":"1.0.0"}',
    "package/index.js": 'module.exports = "from kit"',
  };
  const tarball = await new Bun.Archive(files, { compress: "gzip" }).bytes();
  return Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch({ url, headers }) {
      if (headers.get("authorization") !== `Bearer ${TOKEN}`) return new Response("{}", { status: 401 });
      if (url.endsWith(".tgz")) return new Response(tarball);
      const version = { name: "kit", version: "1.0.0", dist: { tarball: `${url}.tgz` } };
      return url.endsWith("/kit")
        ? Response.json({ name: "kit", versions: { "1.0.0": version } })
        : new Response("{}", { status: 404 });
    },
  });
}
const homeFor = ({ url }) =>
  folder({ ".npmrc": `registry=${url}\n//${url.host}/:_authToken=\${TEAM_TOKEN}\nfetch-retries=0\n` });
const nodeApp = (name) =>
  folder({
    "package.json": JSON.stringify({ dependencies: { [name]: "1.0.0" } }),
    "server.js": `const seen = JSON.stringify({ kit: require("kit"), env: process.env, home: require("fs").readdirSync(process.env.HOME) });
      require("http").createServer((q, s) => s.end(seen)).listen(0, "127.0.0.1")`,
  });

test.concurrent("the install has the user's registry and token, and the app has neither", async () => {
  using server = await registry();
  const HOME = homeFor(server);
  const secrets = {
    TEAM_TOKEN: TOKEN,
    ANTHROPIC_API_KEY: TOKEN,
    PIP_INDEX_URL: `http://me:${TOKEN}@127.0.0.1/`,
  };
  const { page, steps } = await buildAs({ HOME, ...secrets }, nodeApp("kit"));
  expect(steps.map(({ status }) => status)).toEqual(["pass", "skipped", "pass"]);
  expect(JSON.parse(page)).toMatchObject({ kit: "from kit", home: ["tmp"] });
  expect(page).not.toContain(TOKEN);
  expect(JSON.parse(page).env.HOME).not.toBe(HOME);
  expect(readdirSync(HOME)).toContain(".npmrc");
});

test.concurrent("a package that does not exist is the app's failure", async () => {
  using server = await registry();
  const { steps } = await buildAs({ HOME: homeFor(server), TEAM_TOKEN: TOKEN }, nodeApp("made-up"));
  expect(steps[0]).toMatchObject({ name: "install", status: "fail" });
});

test.concurrent("a registry that refuses the user, or is down, is the machine's fault", async () => {
  using server = await registry();
  const HOME = homeFor(server);
  expect(await buildAs({ HOME, TEAM_TOKEN: "expired" }, nodeApp("kit"))).toMatchObject({
    code: "no_registry",
    exitCode: 3,
  });
  await server.stop(true);
  expect(await buildAs({ HOME, TEAM_TOKEN: TOKEN }, nodeApp("kit"))).toMatchObject({
    code: "no_registry",
    exitCode: 3,
  });
});
