import { basename, join } from "node:path/posix";
import { asObject, parseJson } from "../../../system/json.ts";
import { type Invocation, invocationsOf } from "../../../system/shell/invocations.ts";
import type { Task } from "../format.ts";
import { launchOf, type Texts } from "./launchers.ts";
import { CODE, isTestMaterial, looksLikeAnswer, looksLikeTest, refersTo } from "./names.ts";
import { type Runner, runnerOf } from "./runners.ts";

const INTERPRETERS =
  /^(node|nodejs|bun|deno|tsx|ts-node|python[\d.]*|ruby|perl|php|lua|go|java|(ba|z|da)?sh|source|\.)$/;
const PRELOADS = /^(-r|--require|--import|--loader)$/;

/** A file that a command's exit code depends on. A setting is listed even when it is not seeded. */
export interface Reached {
  path: string;
  /** `output` is a script whose output something else judges. `test` is what a runner or a test takes in. */
  as: "script" | "output" | "test" | "setting";
  keys?: string[][];
}

export interface Reach {
  files: Reached[];
  programs: { name: string; from?: string }[];
}

/** A command line, and the file of the task's that it stands in, if any. */
interface Line {
  text: string;
  cwd: string;
  from?: string;
}

interface Walk extends Reach {
  texts: Texts;
  followed: Set<string>;
}

/** Follows a command through npm scripts, makefiles, shell scripts and test runners, as the task seeds them. */
export function reachOf(command: string, task: Task): Reach {
  const texts = new Map(Object.entries({ ...task.files, ...task.checkFiles }));
  const walk: Walk = { texts, followed: new Set(), files: [], programs: [] };
  followLine(walk, { text: command, cwd: "." });
  // Where the project lists packages, a missing tool may be one that the agent was to install.
  const { dependencies, devDependencies } = asObject(parseJson(texts.get("package.json") ?? ""));
  return {
    files: walk.files.filter(({ path }) => !path.startsWith("../")),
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

  const runner = runnerOf(call);
  if (runner) {
    takeRunner(walk, runner, args.flatMap(named), line.cwd);
    return;
  }
  const launch = launchOf(call, line.cwd, walk.texts);
  if (launch) {
    const { path, keys, cwd, lines, rivals } = launch;
    walk.files.push({ path, keys, as: "setting" });
    for (const rival of rivals) walk.files.push({ path: rival, as: "setting" });
    for (const text of lines) followLine(walk, { text, cwd, from: path });
    return;
  }
  for (const path of args.flatMap(named).filter(looksLikeAnswer)) takeTest(walk, path);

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
  for (const path of walk.texts.keys())
    if (looksLikeTest(path) && (listed.includes(path) || refersTo(code, path))) takeTest(walk, path);
}

function takeRunner(walk: Walk, { finds, settings, key }: Runner, given: string[], cwd: string): void {
  const named = given.filter((path) => CODE.test(path));
  const found = [...walk.texts.keys()].filter(
    (path) => (cwd === "." || path.startsWith(`${cwd}/`)) && finds.test(path),
  );
  for (const path of named.length > 0 ? named : found) takeTest(walk, path);
  for (const name of settings) walk.files.push({ path: join(cwd, name), as: "setting" });
  if (key) walk.files.push({ path: join(cwd, "package.json"), as: "setting", keys: [[key]] });
}

function takeScript(walk: Walk, path: string, line: Line, as: "script" | "output"): void {
  const judging = as === "script" || looksLikeTest(path);
  // A judge that runs a program and looks at its output is only doing its job.
  if (judging || !line.from) walk.files.push({ path, as });
  const text = walk.texts.get(path) ?? "";
  if (judging) takeReferences(walk, text);
  if (judging && (/\.(ba)?sh$/.test(path) || /^#!.*\b(ba|da|z)?sh\b/.test(text)))
    followLine(walk, { text, cwd: line.cwd, from: path });
}

function takeTest(walk: Walk, path: string): void {
  if (!isNew(walk, path)) return;
  walk.files.push({ path, as: "test" });
  takeReferences(walk, walk.texts.get(path) ?? "");
}

/** A test also names the code that it tests, so only what is plainly its own material is taken. */
function takeReferences(walk: Walk, text: string): void {
  for (const path of walk.texts.keys())
    if (isTestMaterial(path) && refersTo(text, path)) takeTest(walk, path);
}

function isNew({ followed }: Walk, name: string): boolean {
  return followed.size < followed.add(name).size;
}

/** The files that a word may mean: itself, itself with an ending, or those that it matches. */
function seededAs(texts: Texts, word: string, cwd: string): string[] {
  if (word === "" || word.includes("\n")) return [];
  const path = join(cwd, word.replace(/^(\$\(.*\)|\$\{?\w+\}?)\//, ""));
  if (texts.has(path)) return [path];
  const glob = /[*?]/.test(word) && !word.includes(" ") ? new Bun.Glob(path) : undefined;
  return [...texts.keys()].filter((each) => glob?.match(each) ?? each.replace(CODE, "") === path);
}
