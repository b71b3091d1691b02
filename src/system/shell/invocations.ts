import { basename } from "node:path/posix";
import type { Command } from "unbash";
import { type Position, parseShell } from "./parse.ts";

/** Programs that run the rest of their line. */
const WRAPPERS = /^(sudo|env|time|timeout|nohup|exec|setsid|stdbuf|nice|xargs|npx|bunx|pnpx|uvx|xvfb-run)$/;
const TWO_WORD_WRAPPERS = /^((uv|poetry|pipenv|pdm) run|(pnpm|npm|yarn|bundle) exec|python[\d.]* -m)$/;
const WRAPPER_OPTION = /^(-|\w+=|\d[\d.]*[smh]?$|\{\}$)/;
const DEEPEST_SHELL = 3;

/** One program that a command line runs. */
export interface Invocation extends Omit<Position, "substituted"> {
  /** Without its folder or wrappers such as `npx`. Empty for a bare assignment. */
  program: string;
  args: string[];
  /** Its words, variables and here-documents: all that tells it from another run of the program. */
  text: string;
  /** The files that its output is sent to. */
  writes: string[];
}

/** Every program in a command line, in the order they run. The script of `sh -c` is looked into. */
export function invocationsOf(line: string): Invocation[] {
  const within = (script: string, outer: Position | undefined, depth: number): Invocation[] =>
    parseShell(script, outer).commands.flatMap(({ command, position }) => {
      const { substituted: _, ...flow } = position;
      const invocation = { ...invocationOf(command), ...flow };
      const inline = depth < DEEPEST_SHELL ? inlineShellScript(invocation) : undefined;
      return inline === undefined ? invocation : within(inline, position, depth + 1);
    });
  return within(line, undefined, 0);
}

function invocationOf({ name, args, prefix, redirects }: Command): Omit<Invocation, keyof Position> {
  const words = [name?.value ?? "", ...args.map((arg) => (arg.type === "Word" ? arg.value : arg.text))];
  const [program = "", ...rest] = unwrapped(words);
  const assignments = prefix.flatMap((part) => (part.type === "Assignment" ? part.text : []));
  const documents = redirects.flatMap((each) => (each.type === "HereDoc" ? each.body.text : []));
  const writes = redirects.flatMap((each) =>
    each.type === "Redirect" && /^&?>[>|]?$/.test(each.operator) ? (each.target?.value ?? []) : [],
  );
  return {
    program: basename(program),
    args: rest,
    text: [...assignments, ...words, ...documents].join(" "),
    writes: writes.filter((path) => !path.startsWith("/dev/")),
  };
}

function unwrapped(words: readonly string[]): string[] {
  let at = 0;
  for (;;) {
    const program = basename(words[at] ?? "");
    const length = WRAPPERS.test(program) ? 1 : TWO_WORD_WRAPPERS.test(`${program} ${words[at + 1]}`) ? 2 : 0;
    if (length === 0) return words.slice(at);
    at += length;
    while (WRAPPER_OPTION.test(words[at] ?? "")) at++;
  }
}

function inlineShellScript({ program, args }: Invocation): string | undefined {
  return /^(ba|z|da)?sh$/.test(program) && /^-\w*c$/.test(args[0] ?? "") ? args[1] : undefined;
}
