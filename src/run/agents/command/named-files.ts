import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import type { Command, Word } from "unbash";
import { isInside } from "../../../system/disk-paths.ts";
import { isTooWide, realOrSame } from "../../../system/process/places.ts";
import { installOf } from "../../../system/process/toolchains.ts";
import { parseShell } from "../../../system/shell/parse.ts";
import { shellWord } from "../../../system/shell/word.ts";

const RUNS_A_FILE =
  /^((ba|z|da)?sh|\.|source|node(js)?|bunx?|deno|tsx|ts-node|npx|python[\d.]*|uvx?|ruby|perl|php|java|env|exec|timeout|nice|nohup)$/;
const BEFORE_THE_FILE = /^(-|\w+=|run$|\d+[smh]?$)/;
const TAKES_CODE = /^(-\w*[cemp]|--eval|--print)$/;
/** These change what they are given, which can only be meant of the workspace. */
const CHANGES_FILES = /^(rm|rmdir|mv|sed|tee|touch|mkdir|chmod|ln|truncate|git|cd|find|echo|printf|test|\[)$/;

const IS_A_PATH = /^(\.\/[^.]|\.\.\/|~\/|\/(?!dev\/|proc\/))/;

interface Named {
  word: Word;
  path: string;
  runs: boolean;
}

export interface AnchoredCommand {
  /** The command, with the user's files named by their full paths. */
  line: string;
  /** The first program that it runs, unless only the shell can tell. */
  program: string | undefined;
  /** The user's programs and scripts that it runs. */
  scripts: string[];
  /** Those, and the other files and folders that it names. */
  named: string[];
  readable: string[];
}

/**
 * A command runs in the workspace, but its first line was written from where the user stands.
 * `anyFile` is for one that only starts a server, and so has no business with the workspace's files.
 */
export function anchorCommand(line: string, hidden: readonly string[], anyFile: boolean): AnchoredCommand {
  const firstLineEnds = `${line}\n`.indexOf("\n", line.search(/\S/));
  const commands = parseShell(line).commands.flatMap(({ command, position }) =>
    !position.substituted && command.pos < firstLineEnds ? command : [],
  );
  const named = commands
    .flatMap((command) => filesOf(command, anyFile))
    .toSorted((a, b) => b.word.pos - a.word.pos);
  const isHidden = (path: string): boolean =>
    hidden.some((each) => isInside(realOrSame(each), realOrSame(path)));
  const scripts = named.filter(({ runs }) => runs).map(({ path }) => path);
  const data = named.filter(({ runs }) => !runs).map(({ path }) => path);
  const first = commands[0]?.name;
  // An agent that is linked from its checkout needs more of that than other programs on the PATH are shown.
  const installs = commands.flatMap(({ name }) => {
    const program =
      name && !name.value.includes("/") && Bun.which(name.value, { PATH: process.env.PATH ?? "" });
    return program ? installOf(program).filter((path) => path !== program) : [];
  });
  return {
    line: named.reduce(
      (text, { word, path }) => text.slice(0, word.pos) + shellWord(path) + text.slice(word.end),
      line,
    ),
    program: first && isLiteral(first) && commands[0]?.prefix.length === 0 ? first.value : undefined,
    scripts,
    named: [...scripts, ...data],
    readable: [
      ...scripts,
      ...[...scripts.flatMap(surroundingsOf), ...installs, ...data].filter((path) => !isHidden(path)),
    ],
  };
}

function filesOf({ name, args }: Command, anyFile: boolean): Named[] {
  if (!name) return [];
  const words = [name, ...args.filter((arg) => arg.type === "Word")];
  const program = basename(name.value);
  let next: "program" | "script" | "argument" = "program";
  return words.flatMap((word, index) => {
    const { value } = word;
    const role = next;
    const path = word.text.startsWith("~/") ? join(homedir(), value.slice(2)) : resolve(value);
    const stats = isLiteral(word) && existsSync(path) ? statSync(path) : undefined;
    if (role === "script") {
      const mayBeAValue = !stats?.isFile() && words[index - 1]?.value.startsWith("--");
      if (TAKES_CODE.test(value)) next = "argument";
      if (BEFORE_THE_FILE.test(value) || mayBeAValue) return [];
    }
    if (role !== "argument") next = RUNS_A_FILE.test(basename(value, ".exe")) ? "script" : "argument";
    if (!stats) return [];
    if (role !== "argument")
      return stats.isFile() && (role === "script" || value.includes("/")) ? { word, path, runs: true } : [];
    const isTarget =
      CHANGES_FILES.test(program) || (/^(cp|rsync)$/.test(program) && index === words.length - 1);
    if (isTarget || isPersonal(path) || !(IS_A_PATH.test(value) || (anyFile && stats.isFile()))) return [];
    // To cp, `folder/.` means what is in the folder.
    return { word, path: path + (/\/\.?$/.exec(value)?.[0] ?? ""), runs: anyFile && stats.isFile() };
  });
}

function isLiteral({ text }: Word): boolean {
  return !/[$`*?]/.test(text);
}

/** `~/.config` and its like are meant of the trial's own HOME. */
function isPersonal(path: string): boolean {
  return isTooWide(path) || path.startsWith(join(homedir(), "."));
}

/** What a script may load: its folder, and the package and installed packages above it. */
function surroundingsOf(script: string): string[] {
  const above: string[] = [];
  for (let folder = dirname(realOrSame(script)); folder !== "/"; folder = dirname(folder)) above.push(folder);
  const narrow = above.filter((folder) => !isTooWide(folder));
  const roots = narrow.filter((folder) =>
    ["package.json", "pyproject.toml"].some((name) => existsSync(join(folder, name))),
  );
  return [
    ...installOf(script),
    ...narrow.slice(0, 1),
    ...roots.slice(0, 1),
    ...above.map((folder) => join(folder, "node_modules")).filter((path) => existsSync(path)),
  ];
}
