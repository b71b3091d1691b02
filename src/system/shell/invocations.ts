import { basename } from "node:path/posix";
import { type Command, forEachChild, parse, type SyntaxNode } from "unbash";

/** Programs that run the rest of their line. */
const WRAPPERS = /^(sudo|env|time|timeout|nohup|exec|setsid|stdbuf|nice|xargs|npx|bunx|pnpx|uvx|xvfb-run)$/;
const TWO_WORD_WRAPPERS = /^((uv|poetry|pipenv|pdm) run|(pnpm|npm|yarn|bundle) exec|python[\d.]* -m)$/;
const WRAPPER_OPTION = /^(-|\w+=|\d[\d.]*[smh]?$|\{\}$)/;
const DEEPEST_SHELL = 3;

/** One program that a command line runs. */
export interface Invocation {
  /** Without its folder or wrappers such as `npx`. Empty for a bare assignment. */
  program: string;
  args: string[];
  /** Its words, variables and here-documents: all that tells it from another run of the program. */
  text: string;
  /** The files that its output is sent to. */
  writes: string[];
  /** Whether its failure would be the exit code of the whole line. */
  decides: boolean;
  /** Whether it reads a pipe. */
  piped: boolean;
  background: boolean;
}

type Position = Pick<Invocation, "decides" | "piped" | "background">;

/** Every program in a command line, in the order they run. */
export function invocationsOf(line: string): Invocation[] {
  const found: Invocation[] = [];
  const visit = (node: SyntaxNode, position: Position, depth: number): void => {
    const into = (child: SyntaxNode, change: Partial<Position>): void =>
      visit(child, { ...position, ...change }, depth);
    const { decides } = position;
    if (node.type === "Script" || node.type === "CompoundList") {
      for (const statement of node.commands) {
        const background = position.background || statement.background === true;
        into(statement.command, {
          background,
          decides: decides && !background && statement === node.commands.at(-1),
        });
      }
    } else if (node.type === "Pipeline") {
      for (const [index, stage] of node.commands.entries())
        into(stage, { piped: index > 0, decides: decides && index === node.commands.length - 1 });
    } else if (node.type === "AndOr") {
      const lastOr = node.operators.lastIndexOf("||");
      for (const [index, part] of node.commands.entries()) into(part, { decides: decides && index > lastOr });
    } else if (node.type === "Command") {
      forEachChild(node, (child) => into(child, { decides: false, piped: false }));
      const invocation = { ...invocationOf(node), ...position };
      const script = inlineShellScript(invocation);
      if (script !== undefined && depth < DEEPEST_SHELL) visit(parse(script), position, depth + 1);
      else found.push(invocation);
    } else {
      forEachChild(node, (child) => into(child, {}));
    }
  };
  visit(parse(line), { decides: true, piped: false, background: false }, 0);
  return found;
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
