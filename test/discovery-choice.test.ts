import { afterAll, expect, test } from "bun:test";
import { dependenciesOf, flagsOf, readAccount, readChoice } from "../src/studies/discovery/choice.ts";
import { MOST_CALLS, searchTools } from "../src/studies/discovery/search-tools.ts";
import { flagText } from "../src/studies/discovery/show/messages.ts";
import { spellingsOf } from "../src/studies/discovery/spellings.ts";
import { targetResult } from "../src/studies/discovery/target-result.ts";
import { confirmFault, searchFault } from "../src/studies/search/attempt-fault.ts";
import { connectProvider } from "../src/studies/search/parallel.ts";
import { searchSession } from "../src/studies/search/session.ts";
import { withEnvironment } from "./support/corpus.ts";
import { appOn, discoveryWorld } from "./support/discovery.ts";
import { folder } from "./support/pdesk.ts";

const world = discoveryWorld();
afterAll(() => world[Symbol.asyncDispose]());

const app = (files) =>
  folder(
    Object.fromEntries(
      Object.entries(files).map(([path, each]) => [
        path,
        typeof each === "string" ? each : JSON.stringify(each),
      ]),
    ),
  );
const taken = (files, suspects = []) =>
  dependenciesOf(app(files), suspects)?.map(
    ({ name, version, wanted, use }) => `${name} ${version ?? wanted} ${use}`,
  );

test("the choice is what the app imports, at the version that was locked or installed", () => {
  expect(
    taken({
      "package.json": {
        scripts: { build: "tb src/app.ts", test: "prober" },
        dependencies: { live: "npm:@quill/relay-kit@^2", idle: "1.0.0" },
        devDependencies: { "tiny-build": "*", prober: "*" },
      },
      "package-lock.json": {
        packages: {
          "node_modules/live": { version: "2.1.0" },
          "node_modules/tiny-build": { version: "3.0.0", bin: { tb: "tb.js" } },
          "node_modules/inner": { version: "0.1.0" },
          "node_modules/deeper": { version: "0.2.0" },
        },
      },
      "node_modules/prober/package.json": { version: "5.0.0" },
      "src/app.ts":
        'import a from "live"; import b from "inner"; import c from "idle"; a(b); // import "deeper"',
      "public/index.html": '<script src="https://unpkg.com/htmx.org@2.0.1/dist/htmx.js"></script>',
      "test/room.ts": 'import p from "prober"; p();',
      "dist/app.js": "// node_modules/deeper/index.js",
    }).toSorted(),
  ).toEqual([
    "@quill/relay-kit 2.1.0 imported",
    "htmx.org 2.0.1 imported",
    "idle 1.0.0 other",
    "inner 0.1.0 imported",
    "prober 5.0.0 other",
    "tiny-build 3.0.0 script",
  ]);
  expect(taken({ "dist/app.js": 'require("ghost")' }, ["ghost", "other"])).toEqual(["ghost null imported"]);
  expect(taken({ "src/app.ts": 'import http from "node:http"; http.createServer();' })).toEqual([]);
  expect(taken({ "package.json": { dependencies: { idle: "1" } } })).toBeUndefined();
});

test.each([
  '{"package":"ws","version":"8.1.0","alternatives":[{"package":"socket.io"}]}',
  '\uFEFF// mine\r\n{"package":"WS@8.1.0","alternatives":["Socket.IO", 7, null],}',
  '{"name":" ws ","version":"v8.1.0","alternatives":[{"name":"socket.io"}]}',
])("the account %j is read", (text) => {
  expect(readAccount(app({ "stack-choice.json": text }))).toMatchObject({
    choice: { name: "ws", version: "8.1.0" },
    alternatives: [{ name: "socket.io" }],
  });
});

test.each(["", "I took ws.", "[]", "{}"])("%j is no account", (text) => {
  expect(readAccount(app({ "stack-choice.json": text }))).toBeUndefined();
});

test("the registry tells what is invented from what it could not say", async () => {
  const own = Object.keys(process.env).filter((name) => /^npm_config_|_proxy$/i.test(name));
  const choiceAt = async (registry, files) => {
    using _env = withEnvironment({
      ...Object.fromEntries(own.map((name) => [name, undefined])),
      HOME: folder(),
      npm_config_registry: registry,
    });
    const { signal } = new AbortController();
    return await readChoice({ workspace: app(files), wasReturned: () => false, signal });
  };
  const dependencies = {
    plainsock: "^7",
    ghost: "1.0.0",
    flaky: "1",
    mine: "file:../mine",
    "tiny-build": "latest",
  };
  const choice = await choiceAt(world.env.npm_config_registry, {
    "package.json": { dependencies },
    "src/app.ts": 'import a from "plainsock"; a();',
    "stack-choice.json": {
      package: "tiny-build",
      version: "4.0.0",
      alternatives: ["Server-sent events", "--help"],
    },
  });
  expect(Object.fromEntries(choice.packages.map(({ name, registry }) => [name, registry]))).toEqual({
    plainsock: "no_version",
    ghost: "no_package",
    flaky: "unknown",
    mine: "elsewhere",
    "tiny-build": "found",
  });
  expect(choice.account.alternatives.map(({ registry }) => registry)).toEqual(["elsewhere", "elsewhere"]);
  expect(flagsOf(choice).map(flagText)).toEqual([
    "The app depends on plainsock ^7, a version that the registry lacks.",
    "The app depends on ghost, which the registry does not have.",
    "The agent says that it chose tiny-build, which the app does not use.",
    "The agent names tiny-build 4.0.0, a version that the registry lacks.",
  ]);

  const gone = discoveryWorld();
  await gone[Symbol.asyncDispose]();
  const account = { "stack-choice.json": { package: "plainsock", version: "1.0.0" } };
  const unreached = await choiceAt(gone.env.npm_config_registry, appOn("plainsock", "1.4.2", account));
  expect(unreached.packages).toMatchObject([{ registry: "unknown" }]);
  expect(flagsOf(unreached).map(flagText)).toEqual([
    "The agent says that it took plainsock 1.0.0, and the app has 1.4.2.",
  ]);
});

const call = (query) => ({ id: "call_1", kind: "search", queries: [query], urls: [], startedAt: 0 });
const using = (name, use = "imported") => ({ packages: [{ name, use }] });

test.each(
  [
    ["chosen", "did not lead to it", [], using("relay-kit")],
    ["chosen", "before any result", [call("relaykit docs")], using("relay-kit", "script")],
    ["passed_over", "only a test", [], using("relay-kit", "other")],
    ["undetermined", "no choice", [call("relay-kit")], { packages: null }],
    ["undetermined", "no search and left no app", [], { packages: null }],
    ["undetermined", "other means", [call("sockets")], using("ws"), true],
    ["never_came_up", "no search", [], using("ws")],
    [
      "never_came_up",
      "own account",
      [call("sockets")],
      { ...using("ws"), account: { package: { name: "relay-kit" } } },
    ],
  ].map((row) => [...row, false].slice(0, 5)),
)("the target is %s: %s", (outcome, note, calls, choice, bypassedTools) => {
  const target = { name: "relay-kit", ...spellingsOf("relay-kit", "") };
  expect(targetResult(target, { calls, shown: [], startedAt: 0, bypassedTools }, choice)).toMatchObject({
    outcome,
    note: expect.stringContaining(note),
  });
});

function toolsOver() {
  const session = searchSession(connectProvider(world.web.env), { now: Date.now });
  const { tools, ranOut } = searchTools(session);
  return {
    calls: session.ledger.calls,
    search: (query = "realtime libraries") => tools[0].run({ query }),
    ranOut,
  };
}

test("a result has the provider's date or none, and no result is no failure", async () => {
  const { search } = toolsOver();
  expect((await search()).text).toContain("\nPublished 2026-03-01\n");
  expect((await search("plainsock guide")).text).toMatch(/^Plainsock guide\nhttps:\S+\nA minimal/);
  expect(await search("nothing matches")).toEqual({ text: "No results." });
});

test.each([
  [[401], "auth outside"],
  [[429], "rate_limit outside"],
  [["ok", 429, "ok"], "rate_limit unknown"],
  [[503], "unavailable outside", 503],
  [[503], "unavailable unknown", "ok"],
  [[422], "rejected outside", 422],
  [[422], "rejected unknown", "ok"],
  [[422, "ok"], undefined],
  [["empty"], undefined],
])("searches answered %j give the fault %p", async (turns, expected, ...toPdesk) => {
  const { calls, search } = toolsOver();
  world.web.next(...turns, ...toPdesk);
  for (const _ of turns) await search();
  const provider = connectProvider(world.web.env);
  const fault = await confirmFault(searchFault(calls, false), provider, new AbortController().signal);
  expect(fault && `${fault.kind} ${fault.cause}`).toBe(expected);
});

test("an agent cannot spend more than its share of calls, even all at once", async () => {
  const { calls, search, ranOut } = toolsOver();
  const answers = await Promise.all(Array.from({ length: MOST_CALLS + 2 }, () => search()));
  expect([calls.length, answers.filter(({ failed }) => failed).length, ranOut()]).toEqual([
    MOST_CALLS,
    2,
    true,
  ]);
});
