import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { once } from "../../src/system/once.ts";
import { folder, PROJECT, pdesk } from "../support/pdesk.ts";

const env = { ...process.env, XDG_CACHE_HOME: join(PROJECT, ".tools/cache") };
const block =
  (language) =>
  (code, label = "") =>
    `\`\`\`${language} ${label}\n${code}\n\`\`\`\n`;
const [js, ts, py] = ["js", "ts", "python"].map(block);

/** Each case is a page. What is expected of it is its findings, as "LINE WRONG > INSTEAD", with a ? before a lead. */
function holds(sdk, cases, unchecked) {
  const nameOf = (title) => `${title.replace(/[^\w/]+/g, "-")}.md`;
  const audit = once(async () => {
    const docs = folder(Object.fromEntries(cases.map(([title, page]) => [nameOf(title), `# Page\n${page}`])));
    const { stdout, stderr } = await pdesk(["audit", "--docs", docs, "--sdk", folder(sdk), "--json"], {
      env,
    });
    if (stdout === "") throw new Error(stderr);
    return JSON.parse(stdout);
  });
  test.each(cases)("%s", async (title, _page, expected) => {
    const found = (await audit()).findings
      .filter(({ source, evidence }) => source === nameOf(title) && evidence[0].by === "sdk")
      .sort((a, b) => a.line - b.line)
      .map(({ status, line, wrong, instead }) =>
        [status === "lead" && "?", line, wrong, instead && `> ${instead}`].filter(Boolean).join(" "),
      );
    expect(found).toEqual(expected);
  });
  if (unchecked)
    test("says what it could not check", async () => {
      const counts = (await audit()).checks.find(({ check }) => check === "sdk").unchecked;
      expect(Object.fromEntries(counts.map(({ code, count }) => [code, count]))).toEqual(unchecked);
    });
}

describe("an npm package with types", () => {
  const MAKE = 'import { Kiln } from "kiln"; const client = new Kiln({ key: "k" })';
  holds(
    {
      "package.json": '{"name":"kiln","exports":{".":{"types":"./index.d.ts","default":"./index.js"}}}',
      "index.js": "export class Kiln { unlisted() {} }",
      "index.d.ts": `import { EventEmitter } from "node:events"; import { Gone } from "not-installed";
        export interface Pot { id: string; glaze: { colour: string } }
        export interface Vase extends Pot { neck: number }
        export type Load = { kind: "pots"; pots: Pot[] } | { kind: "tiles"; area: number };
        export declare class Shelf {
          add(pot: Partial<Pot>): Promise<Pot>; list(): Promise<Pot[]>; empty(): void; tag(tags: Record<string, string>): void;
          fire(options: { heat: number }): Load; fire(options: { cone: string }): Load; note<T extends { id: string }>(note: T): T }
        export declare class Plugin extends Gone { start(): void }
        export declare class Kiln extends EventEmitter {
          constructor(options: { key: string; timeout?: number });
          firings: { waitFor(id: string): Promise<void> }; plugin: Plugin; shelf(name: string): Shelf; raw(): any }`,
    },
    [
      [
        "a method one property away",
        js(`${MAKE}\nawait client.waitFor("1")`),
        ["4 client.waitFor > client.firings.waitFor"],
      ],
      [
        "an export",
        js('import { Klin, Shelf } from "kiln"\nconst { KILN } = require("kiln")'),
        ["3 Klin", "4 KILN > Kiln"],
      ],
      [
        "a class that is imported",
        js('import { KILn } from "kiln"\nnew KILn({})'),
        ["3 KILn > Kiln", "4 KILn > Kiln"],
      ],
      ["a subpath", js('import { Shelf } from "kiln/shelves"'), ["3 kiln/shelves"]],
      [
        "every wrong key, however deep",
        js(
          `${MAKE}\nnew Kiln({\n  kee: 1,\n  timeOut: 2 })\nclient.shelf("a").add({ glaze: { color: "red" } })`,
        ),
        ["5 kee", "6 timeOut > timeout", "7 color > colour"],
      ],
      [
        "what a call returns",
        js(
          `${MAKE}\nconst pots = await client.shelf("a").list()\npots.map((pot) => pot.glazes)\nconst { name } = pots[0]`,
        ),
        ["5 pot.glazes > pot.glaze", "6 name"],
      ],
      [
        "names that are or may be there",
        js(`${MAKE}\nclient.on("x", f); client.plugin.stop(); client.raw().any; client.mine = 1
          const shelf = client.shelf("a"); shelf.tag({ any: "a" }); shelf.note({ id: "1", more: 2 })
          shelf.fire({ cone: "6" }).area; (await shelf.add({})).neck`),
        [],
      ],
      ["a method that only the types lack", js(`${MAKE}\nclient.unlisted()`), ["? 4 client.unlisted"]],
      [
        "a name from an earlier block",
        js(`${MAKE}\nconst top = client.shelf("a"), rack = client.shelf("b")`) + js("rack.emty()"),
        ["7 rack.emty > rack.empty"],
      ],
      ["a client from another page", js('client.shelf("a").sweep()'), ["3 sweep"]],
      ["a class that is not imported", js("new KILN({})"), ["3 KILN > Kiln"]],
      [
        "an object that is made nowhere",
        js("myShelf.add({}); myShelf.list(); myShelf.empty()\nmyShelf.sweep()"),
        ["? 4 myShelf.sweep"],
      ],
      [
        "the client of another library",
        js('import Pg from "pg"; const client = new Pg()') + js("client.query()"),
        [],
      ],
      ["an object of nobody", js("db.query()"), []],
      [
        "gaps and placeholders",
        ts(
          `${MAKE}\n...\nconst a: Kiln = new Kiln({ key: <YOUR_KEY>, ... })\nif (a) {{ oops here\na.shelff("a")`,
        ),
        ["7 a.shelff > a.shelf"],
      ],
      [
        "a name that is declared twice",
        js(`${MAKE}\nconst it = client.shelf("a")\nit.list()\nconst it = client.firings\nit.waitFor("1")\nit.list()
          function f() { const one = client.shelf("a"); const one = client.firings; one.waitFor("1") }`),
        ["8 it.list"],
      ],
      [
        "labelled samples",
        js(`${MAKE}\nclient.first()`, "Before") + js("// Before\nclient.second()\n// After\nclient.third()"),
        ["? 4 client.first", "? 8 client.second", "10 client.third"],
      ],
      ["v1/an older version", js(`${MAKE}\nclient.gone()`), ["? 4 client.gone"]],
      [
        "v2/the latest version",
        `Delete old pots before you fire:\n${js(`${MAKE}\nclient.gone()`)}`,
        ["5 client.gone"],
      ],
      ["a name for one thing", js(`${MAKE}\nconst stack = client.shelf("a")`), []],
      [
        "the same name after another thing",
        js(`${MAKE}\nconst stack = client.firings`) + js("stack.list()"),
        [],
      ],
      ["migrating", js(`${MAKE}\nclient.gone()`), ["? 4 client.gone"]],
      [
        "a key that the API has",
        js(`${MAKE}\nclient.shelf("a").add({ weight: 1 })`) + block("json")('{"weight": 1}'),
        ["? 4 weight"],
      ],
      [
        "a script in a page",
        block("html")(`<p>client.no()</p>\n<script>${MAKE}\nclient.yes()</script>`),
        ["5 client.yes"],
      ],
      ["CRLF", js(`${MAKE}\n\nclient.nope()`).replaceAll("\n", "\r\n"), ["5 client.nope"]],
      ["Python", py("client.nope()"), []],
      ["deep nesting", js(`${MAKE}; ${"[".repeat(20_000)}`), []],
      ...[1, 2, 3, 4, 5].map((page) => [`a plain use ${page}`, js('client.shelf("a").list()'), []]),
      ["a subscript", js(`${MAKE}\nclient["fireings"]`), ["4 fireings > firings"]],
      ["a type", ts('import * as kiln from "kiln"\nlet a: kiln.Pot, b: kiln.Urn'), ["4 Urn"]],
    ],
    { no_sdk: 1, too_large: 1, unknown_object: 2 },
  );
});

describe("an npm package with no types", () => {
  holds(
    {
      "package.json": '{"name":"loom"}',
      "index.js": `function Loom(options) { this.key = options.key }
        Loom.prototype.weave = function ({ width } = {}) {};
        module.exports = { Loom, Shuttle: require("./shuttle.js") };`,
      "shuttle.js": "module.exports = class { constructor(parts) { Object.assign(this, parts) } throw() {} }",
    },
    [
      [
        "a method",
        js(
          'const { Loom } = require("loom")\nconst loom = new Loom({ any: 1 })\nloom.weave({ more: 1 })\nloom.weeve()',
        ),
        ["6 loom.weeve > loom.weave"],
      ],
      ["an export", js('import { Looms } from "loom"'), ["3 Looms > Loom"]],
      [
        "an object that gains names as it runs",
        js('new (require("loom").Shuttle)({ bobbin: 1 }).bobbin'),
        [],
      ],
    ],
  );
});

describe("an npm package that has not been built", () => {
  holds(
    {
      "package.json": '{"name":"@mill/sdk","types":"dist/index.d.ts"}',
      "src/index.ts": "export default class Mill { grind() {} }",
    },
    [["a method", ts('import Mill from "@mill/sdk"\nnew Mill().grinds()'), ["4 grinds > grind"]]],
  );
});

describe("a Python package", () => {
  const MAKE = 'import kiln; client = kiln.Client("k")';
  holds(
    {
      "pyproject.toml": '[project]\nname = "kiln"',
      "src/kiln/extras.py": "def glaze(): ...",
      "src/kiln/__init__.py": `from typing import TypedDict, overload
from not_installed import Gone
class Glaze(TypedDict, total=False):
    colour: str
    shine: int
class Pot:
    id: str
class Vase(Pot):
    neck: int
class Record:
    def __init__(self, fields):
        for key in fields: setattr(self, key, fields[key])
class Plugin(Gone): ...
class Firings:
    def wait_for(self, id): ...
class Shelf:
    def add(self, name, glaze: Glaze | None = None) -> Pot: ...
    def tag(self, **tags): ...
    def glaze(self) -> Glaze: ...
    def record(self): return Record({})
    @overload
    def fire(self, *, heat: int) -> Pot: ...
    @overload
    def fire(self, *, cone: str) -> Pot | Firings: ...
    def fire(self, *, heat=0, cone=""): ...
class Client:
    def __init__(self, key, timeout=1):
        self.firings = Firings()
        self.plugin = Plugin()
    def __enter__(self): return self
    def __exit__(self, *error): ...
    def shelf(self, name): return Shelf()
`,
    },
    [
      [
        "a method one attribute away",
        py(`${MAKE}\nclient.wait_for("1")`),
        ["4 client.wait_for > client.firings.wait_for"],
      ],
      [
        "imports",
        py("from kiln import Clients\nfrom kiln.extra import glaze\nkiln.Shelff()"),
        ["3 Clients > Client", "4 kiln.extra > kiln.extras", "5 kiln.Shelff > kiln.Shelf"],
      ],
      [
        "keyword arguments",
        py(`${MAKE}\nkiln.Client("k",\n  time_out=2)\nclient.shelf("a").fire(heet=1)`),
        ["5 time_out > timeout", "6 heet > heat"],
      ],
      [
        "a key",
        py(`${MAKE}\nclient.shelf("a").add("b", {"shine": 1, "color": "red"})`),
        ["4 color > colour"],
      ],
      [
        "names that are or may be there",
        py(`${MAKE}\nclient.plugin.stop(); client.mine = 1; kiln.extras.glaze(); "text".nope()
shelf = client.shelf("a"); shelf.tag(any=1); shelf.fire(cone="6").id; shelf.add("b").neck
class Mine: ...\nMine().nope`),
        [],
      ],
      ["an object that gains names as it runs", py(`${MAKE}\nclient.shelf("a").record().any`), ["? 4 any"]],
      [
        "a name from an earlier block",
        py('from kiln import Client\nwith Client("k") as oven:\n    ...') +
          py("    await oven.shelf(<NAME>).tags()"),
        ["8 tags > tag"],
      ],
      ["a client from another page", py('client.shelf("a").sweep()'), ["3 sweep"]],
      ["an object that is made nowhere", py("firings.wait_for(1)\nfirings.cancel()"), ["? 4 firings.cancel"]],
      [
        "the client of another library",
        py("import redis\nclient = redis.Redis()\nclient.get()\nredis.nope()"),
        [],
      ],
      [
        "a subscript",
        py(`${MAKE}\nglaze = client.shelf("a").glaze()\nglaze["shine"], glaze["shines"]`),
        ["5 shines > shine"],
      ],
      ["a class that is not imported", py('oven = Client("k")\noven.nope()'), ["4 oven.nope"]],
      ["a session", py(`>>> ${MAKE}\n>>> client.nope()\nclient.printed()`), ["4 client.nope"]],
      ["a syntax error", py(`${MAKE}\nthis is not Python at all\nclient.nope()`), ["5 client.nope"]],
      ...[1, 2, 3].map((page) => [`a plain use ${page}`, py('client.shelf("a").add("b")'), []]),
    ],
  );
});
