import { resolve } from "node:path";
import type { Invocation } from "../../../system/shell/invocations.ts";

const READS =
  /^(cat|bat|tac|nl|head|tail|less|more|ls|tree|find|fd|du|stat|file|wc|strings|xxd|od|hexdump|base64|diff|cmp|sort|cut|cp|rsync|tar|unzip|zcat|sqlite3|source|\.|git|[ef]?grep|rg|ag|sed|g?awk|jq|yq)$/;
/** Their first operand is a pattern or a program, unless an option gives that. */
const PATTERN_FIRST = /^([ef]?grep|rg|ag|sed|g?awk|jq|yq|fd)$/;
const VALUE_IS_NO_FILE =
  /^(-[emABC]|--regexp|--(ex|in)clude(-dir)?|-g|--glob|-i?(name|path|regex)|--message)$/;
export const INTERPRETER = /^(node|bun|deno|tsx|python[\d.]*|ruby|perl|php)$/;
const OPENED_IN_CODE =
  /\b(?:open|read\w*|listdir|scandir|walk|glob|Path|file)\(\s*["'`]((?:\/|\.\.\/|node_modules\/)[^"'`]*)/g;

export interface Read {
  path: string;
  /** It looks at all that is below. */
  deep: boolean;
}

/** What one program of a command line is told to read. A path with an unknown variable in it is passed over. */
export function readsOf(invocation: Invocation, cwd: string, home: string): Read[] {
  const { program, args, text } = invocation;
  const deep =
    /^(find|fd|tree|du|rg|ag)$/.test(program) ||
    (/grep$|^ls$/.test(program) &&
      args.some((arg) => (program === "ls" ? /^-\w*R/ : /^-\w*[rR]|^--recursive/).test(arg)));
  const words = INTERPRETER.test(program)
    ? Array.from(text.matchAll(OPENED_IN_CODE), ([, path = ""]) => path)
    : filesAmong(invocation);
  return words.flatMap((word) => pathOf(word, cwd, home) ?? []).map((path) => ({ path, deep }));
}

export function pathOf(word: string, cwd: string, home: string): string | undefined {
  const plain = word
    .replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, home)
    .replace(/^(\$PWD|\$\{PWD\})(?=\/|$)/, cwd);
  return /[$`\n]|:\/\//.test(plain) ? undefined : resolve(cwd, plain);
}

function filesAmong({ program, args }: Invocation): string[] {
  if (!READS.test(program)) return [];
  if (program === "git")
    return args.filter((_, index) => /^(-C|--git-dir|clone)$/.test(args[index - 1] ?? ""));
  const operands = args.filter(
    (arg, index) => !arg.startsWith("-") && !VALUE_IS_NO_FILE.test(args[index - 1] ?? ""),
  );
  if (/^(cp|rsync)$/.test(program)) return operands.slice(0, -1);
  const isGiven = args.some((arg) => /^(-e|--regexp|-f|--files)$/.test(arg));
  const files = PATTERN_FIRST.test(program) && !isGiven ? operands.slice(1) : operands;
  return files.length === 0 && /^(ls|tree|find)$/.test(program) ? ["."] : files;
}

/** Files given with `<`. In quotes or a here-document the same sign begins an HTML tag. */
export function redirectedInto(line: string): Read[] {
  const bare = line.replace(/<<[\s\S]*|'[^']*'|"[^"]*"/g, "");
  return Array.from(bare.matchAll(/<\s*(\/[\w./-]+)/g), ([, path = ""]) => ({
    path: resolve(path),
    deep: false,
  }));
}
