import { join } from "node:path/posix";
import { asObject, asText, parseJson } from "../../../system/json.ts";
import type { Invocation } from "../../../system/shell/invocations.ts";

const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];

/** A call that takes its commands from a file of the task's. */
export interface Launch {
  path: string;
  /** For a package.json, the only parts that matter, such as `["scripts", "test"]`. */
  keys?: string[][];
  cwd: string;
  lines: string[];
  /** Files that could make it run something else, were they added. */
  rivals: string[];
}

export type Texts = ReadonlyMap<string, string>;

export function launchOf({ program, args }: Invocation, cwd: string, texts: Texts): Launch | undefined {
  if (/^(npm|pnpm|yarn|bun)$/.test(program) || (program === "node" && args[0] === "--run"))
    return packageScript(args, cwd, texts);
  return /^g?make$/.test(program) ? recipes(args, cwd, texts) : undefined;
}

function packageScript(args: string[], from: string, texts: Texts): Launch | undefined {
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

function recipes(args: string[], from: string, texts: Texts): Launch | undefined {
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
