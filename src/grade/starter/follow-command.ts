import { basename, join } from "node:path/posix";
import { asObject, asText, parseJson } from "../../system/json.ts";
import { type Invocation, invocationsOf } from "../../system/shell/invocations.ts";
import { CODE, isTestMaterial, looksLikeAnswer, looksLikeTest, refersTo } from "./file-names.ts";

const INTERPRETERS =
  /^(node|nodejs|bun|deno|tsx|ts-node|python[\d.]*|ruby|perl|php|lua|go|java|(ba|z|da)?sh|source|\.)$/;
/** As in `execSync("npm run lint")`, or `run(["make", "lint"])`. */
const CALL_IN_CODE = /\(\[?["'`]((?:npm|pnpm|yarn|make)\b[\w:.\-/"'`,[ ]*)/g;
const PRELOADS = /^(-r|--require|--import|--loader)$/;

/** A file that a command's exit code depends on. A setting is listed even when it is not seeded. */
export interface UsedFile {
  path: string;
  /**
   * `output` is a script whose output something else judges. `test` is what a runner or a test takes in. `named` is
   * any other code that a script names, and so may run.
   */
  as: "script" | "output" | "test" | "setting" | "named";
  keys?: string[][];
}

interface CommandUses {
  files: UsedFile[];
  programs: { name: string; from?: string }[];
  /** The paths that its runners would take for tests. */
  finds: RegExp[];
}

/** A command line, and the file of the task's that it stands in, if any. */
interface Line {
  text: string;
  cwd: string;
  from?: string;
}

interface Walk extends CommandUses {
  texts: SeededFiles;
  followed: Set<string>;
  /** What a test may take in. */
  material: string[];
}

/** Follows a command through npm scripts, makefiles, shell scripts and test runners, as a task seeds them. */
export function followCommand(command: string, texts: SeededFiles, cwd = "."): CommandUses {
  const walk: Walk = {
    texts,
    followed: new Set(),
    material: [...texts.keys()].filter(isTestMaterial),
    files: [],
    programs: [],
    finds: [],
  };
  followLine(walk, { text: command, cwd });
  // Where the project lists packages, a missing tool may be one that the agent was to install.
  const { dependencies, devDependencies } = asObject(parseJson(texts.get("package.json") ?? ""));
  return {
    files: walk.files.filter(({ path }) => !path.startsWith("../")),
    finds: walk.finds,
    programs:
      Object.keys({ ...asObject(dependencies), ...asObject(devDependencies) }).length > 0
        ? []
        : walk.programs,
  };
}

function followLine(walk: Walk, line: Line): void {
  let { cwd } = line;
  if (!isNew(walk, `${cwd} ${line.text}`)) return;
  const calls = invocationsOf(line.text);
  for (const [at, call] of calls.entries()) {
    const substituted = ["$(", "`"].some((opening) => line.text.includes(opening + call.text.slice(0, 12)));
    const captured = !call.decides && (calls[at + 1]?.piped || call.writes.length > 0 || substituted);
    if (call.program !== "cd") followCall(walk, call, { ...line, cwd }, captured ? "output" : "script");
    else if (!/[$`]/.test(call.args[0] ?? "$")) cwd = join(cwd, call.args[0] ?? "", ".");
  }
}

function followCall(walk: Walk, call: Invocation, line: Line, as: "script" | "output"): void {
  const { program, args } = call;
  const named = (word: string): string[] => seededAs(walk.texts, word, line.cwd);
  const byPath = call.text.split(" ").find((word) => word.includes("/") && basename(word) === program);
  if (!byPath && /^\w[\w.+-]*$/.test(program)) walk.programs.push({ name: program, from: line.from });

  const runner = testRunnerOf(call);
  if (runner) {
    takeRunner(walk, runner, args.flatMap(named), line.cwd);
    return;
  }
  const scriptCall = scriptCallOf(call, line.cwd, walk.texts);
  if (scriptCall) {
    const { path, keys, cwd, lines, rivals } = scriptCall;
    walk.files.push({ path, keys, as: "setting" });
    for (const rival of rivals) walk.files.push({ path: rival, as: "setting" });
    for (const text of lines) followLine(walk, { text, cwd, from: path });
    return;
  }
  takeTests(walk, args.flatMap(named).filter(looksLikeAnswer));

  const isPreload = (at: number): boolean => PRELOADS.test(args[at - 1] ?? "");
  const main = args.findIndex((word, at) => !/^(-|run$)/.test(word) && !isPreload(at));
  const interprets = INTERPRETERS.test(program) && named(byPath ?? "").length === 0;
  const asModule = call.text.includes(` -m ${program}`) ? program.replaceAll(".", "/") : undefined;
  const words = interprets
    ? args.filter((_, at) => at === main || isPreload(at))
    : [byPath ?? asModule ?? ""];
  const scripts = words.flatMap(named);
  for (const path of scripts) takeScript(walk, path, line, as);
  if (!interprets || scripts.length > 0) return;
  // The code is in the line itself, or comes through a variable or stdin.
  const code = main === -1 || args[main]?.startsWith("$") ? line.text : (args[main] ?? "");
  const listed = code.split(/[\s;]+/).flatMap((word) => (word.includes("*") ? named(word) : []));
  for (const path of walk.texts.keys()) {
    if (!listed.includes(path) && !refersTo(code, path)) continue;
    if (looksLikeTest(path)) takeTests(walk, [path]);
    else if (CODE.test(path)) walk.files.push({ path, as: "named" });
  }
}

function takeRunner(walk: Walk, { finds, settings, key }: TestRunner, given: string[], cwd: string): void {
  const named = given.filter((path) => CODE.test(path));
  const found = [...walk.texts.keys()].filter(
    (path) => (cwd === "." || path.startsWith(`${cwd}/`)) && finds.test(path),
  );
  walk.finds.push(finds);
  takeTests(walk, named.length > 0 ? named : found);
  for (const name of settings) walk.files.push({ path: join(cwd, name), as: "setting" });
  if (key) walk.files.push({ path: join(cwd, "package.json"), as: "setting", keys: [[key]] });
}

function takeScript(walk: Walk, path: string, line: Line, as: "script" | "output"): void {
  const judging = as === "script" || looksLikeTest(path);
  // A judge that runs a program and looks at its output is only doing its job.
  walk.files.push({ path, as: judging || !line.from ? as : "named" });
  if (!judging) return;
  const text = walk.texts.get(path) ?? "";
  takeReferences(walk, text);
  const isShell = /\.(ba)?sh$/.test(path) || /^#!.*\b(ba|da|z)?sh\b/.test(text);
  const lines = isShell
    ? [text]
    : Array.from(text.matchAll(CALL_IN_CODE), ([, words = ""]) => words.replace(/["'`,[\]]/g, " "));
  for (const each of lines) followLine(walk, { text: each, cwd: line.cwd, from: path });
}

/** All are marked first, so that a thousand tests are not each searched for the names of the others. */
function takeTests(walk: Walk, paths: readonly string[]): void {
  const fresh = paths.filter((path) => isNew(walk, path));
  for (const path of fresh) walk.files.push({ path, as: "test" });
  for (const path of fresh) takeReferences(walk, walk.texts.get(path) ?? "");
}

/** A test also names the code that it tests, so only what is plainly its own material is taken. */
function takeReferences(walk: Walk, text: string): void {
  walk.material = walk.material.filter((path) => !walk.followed.has(path));
  takeTests(
    walk,
    walk.material.filter((path) => refersTo(text, path)),
  );
}

function isNew({ followed }: Walk, name: string): boolean {
  return followed.size < followed.add(name).size;
}

/** The files that a word may mean: itself, itself with an ending, or those that it matches. */
function seededAs(texts: SeededFiles, word: string, cwd: string): string[] {
  if (word === "" || word.includes("\n")) return [];
  const path = join(cwd, word.replace(/^(\$\(.*\)|\$\{?\w+\}?)\//, ""));
  if (texts.has(path)) return [path];
  const glob = /[*?]/.test(word) && !word.includes(" ") ? new Bun.Glob(path) : undefined;
  return [...texts.keys()].filter((each) => glob?.match(each) ?? each.replace(CODE, "") === path);
}

const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];

/** A call such as `npm test` or `make`, which takes its commands from a file of the task's. */
interface ScriptCall {
  path: string;
  /** For a package.json, the only parts that matter, such as `["scripts", "test"]`. */
  keys?: string[][];
  cwd: string;
  lines: string[];
  /** Files that could make it run something else, were they added. */
  rivals: string[];
}

type SeededFiles = ReadonlyMap<string, string>;

function scriptCallOf(
  { program, args }: Invocation,
  cwd: string,
  texts: SeededFiles,
): ScriptCall | undefined {
  if (/^(npm|pnpm|yarn|bun)$/.test(program) || (program === "node" && args[0] === "--run"))
    return packageScript(args, cwd, texts);
  return /^g?make$/.test(program) ? recipes(args, cwd, texts) : undefined;
}

function packageScript(args: string[], from: string, texts: SeededFiles): ScriptCall | undefined {
  const moved = optionIn(args, /^(--prefix|--cwd|--dir|-C)$/);
  const cwd = join(from, moved ?? "");
  const path = join(cwd, "package.json");
  const scripts = asObject(asObject(parseJson(texts.get(path) ?? "")).scripts);
  const name = args
    .find((word) => !/^(-|run(-script)?$)/.test(word) && word !== moved)
    ?.replace(/^t$/, "test");
  if (!name || !asText(scripts[name])) return undefined;
  const names = [`pre${name}`, name, `post${name}`];
  return {
    path,
    cwd,
    keys: names.map((each) => ["scripts", each]),
    lines: names.flatMap((each) => asText(scripts[each]) ?? []),
    rivals: [".npmrc", "node_modules/.bin/node", "node_modules/.bin/sh"].map((rival) => join(cwd, rival)),
  };
}

function recipes(args: string[], from: string, texts: SeededFiles): ScriptCall | undefined {
  const cwd = join(from, optionIn(args, /^-C$/) ?? "");
  const given = optionIn(args, /^-f$/);
  const paths = (given ? [given] : MAKEFILES).map((name) => join(cwd, name));
  const path = paths.find((each) => texts.has(each));
  if (!path) return undefined;
  const text = (texts.get(path) ?? "").replaceAll("\\\n", " ");
  const variables = new Map(
    [...text.matchAll(/^(\w+) *[:?]?= *(.*)/gm)].map(([, name, value]) => [name, value]),
  );
  const lines = [...text.matchAll(/^\t[@+-]*(.*)/gm)].map(([, line = ""]) =>
    line.replace(/\$\$|\$[({](\w+)[)}]/g, (_, name?: string) => (name ? (variables.get(name) ?? "") : "$")),
  );
  return { path, cwd, lines, rivals: paths.slice(0, paths.indexOf(path)) };
}

function optionIn(args: string[], flag: RegExp): string | undefined {
  return args.find((_, at) => flag.test(args[at - 1] ?? ""));
}

/** A program that finds tests by itself. */
interface TestRunner {
  /** Tested against the program and its arguments. */
  call: RegExp;
  /** The files that it would take for tests, from its working folder. */
  finds: RegExp;
  /** Files that can tell it to skip them, whether seeded or added. */
  settings: string[];
  /** The key of package.json that can do the same. */
  key?: string;
}

const JS_TESTS = /((^|\/)(tests?|__tests__|spec)\/.*|(^|[/._-])(test|spec)|(^|\/)test-[^/]*)\.[cm]?[jt]sx?$/;

function configs(stem: string, endings = "js cjs mjs ts mts json"): string[] {
  return endings.split(" ").map((ending) => `${stem}.${ending}`);
}

const TEST_RUNNERS: TestRunner[] = [
  { call: /^(node|tsx) (.* )?--test( |$)|^(tap|tape|uvu|jasmine)( |$)/, finds: JS_TESTS, settings: [] },
  { call: /^(bun|deno) test\b/, finds: JS_TESTS, settings: ["bunfig.toml", "deno.json"] },
  { call: /^jest( |$)/, finds: JS_TESTS, settings: configs("jest.config"), key: "jest" },
  { call: /^vitest( |$)/, finds: JS_TESTS, settings: configs("vitest.config") },
  { call: /^ava( |$)/, finds: JS_TESTS, settings: configs("ava.config"), key: "ava" },
  {
    call: /^mocha( |$)/,
    finds: JS_TESTS,
    settings: configs(".mocharc", "js cjs json yml yaml"),
    key: "mocha",
  },
  {
    call: /^(pytest|py\.test|unittest|nose2)( |$)/,
    finds: /(^|\/)(test[^/]*|[^/]*_test|conftest)\.py$/,
    settings: ["conftest.py", "tests/conftest.py", "pytest.ini", "tox.ini", "pytest.py", "unittest.py"],
  },
  { call: /^go test\b/, finds: /_test\.go$/, settings: [] },
  { call: /^cargo (test|nextest)\b/, finds: /(^|\/)tests\/.*\.rs$/, settings: [".cargo/config.toml"] },
  {
    call: /^(rspec|rake)( |$)/,
    finds: /_(spec|test)\.rb$|(^|\/)(test_[^/]*\.rb|Rakefile)$/,
    settings: [".rspec"],
  },
  { call: /^(mvnw?|gradlew?) /, finds: /(^|\/)src\/test\//, settings: [] },
  { call: /^phpunit( |$)/, finds: /Test\.php$/, settings: ["phpunit.xml"] },
  { call: /^(bats|prove)( |$)/, finds: /\.(bats|t)$/, settings: [] },
];

function testRunnerOf({ program, args }: Invocation): TestRunner | undefined {
  const line = [program, ...args].join(" ");
  return TEST_RUNNERS.find(({ call }) => call.test(line));
}
