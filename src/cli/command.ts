import { type ParseArgsOptionsConfig, parseArgs } from "node:util";
import { type ArgsDef, type CommandDef, type ParsedArgs, renderUsage, runCommand } from "citty";
import { type ExitCode, reasonOf, usageError } from "../system/error.ts";
import { setLogLevel } from "../system/log.ts";

/** Every command takes these. */
export const LOG_FLAGS = {
  quiet: { type: "boolean", description: "Leave out progress, and keep warnings and errors" },
  verbose: { type: "boolean", description: "Also show requests, connections and what an app prints" },
} as const;

interface CommandSpec<Args extends ArgsDef> {
  name: string;
  description: string;
  args: Args;
  examples: readonly string[];
  /** Whether the last positional argument may be given many times. */
  variadic?: boolean;
  /** The flags that may be given many times. Any other that takes a value is refused the second time. */
  repeatable?: readonly (keyof Args & string)[];
  /** `all` gives every value of a flag. */
  run(args: ParsedArgs<Args>, all: (flag: keyof Args & string) => string[]): Promise<ExitCode>;
}

export interface Command {
  /** What its help and its part of the manual are made from. */
  about: Pick<CommandSpec<ArgsDef>, "description" | "args" | "examples" | "variadic">;
  help(): Promise<string>;
  run(rawArgs: string[]): Promise<ExitCode>;
}

/** A citty command that also refuses unknown flags, repeated ones and stray words, which citty lets through. */
export function command<const Args extends ArgsDef>(spec: CommandSpec<Args>): Command {
  const flags = { ...spec.args, ...LOG_FLAGS };
  const definition: CommandDef<Args> = {
    meta: { name: `pdesk ${spec.name}`, description: spec.description },
    args: flags,
  };
  const misuse = misuseOf(spec.name);

  return {
    about: spec,
    async help() {
      const usage = Bun.stripANSI(await renderUsage(definition)).replace(/ +$/gm, "");
      return [usage, "EXAMPLES", "", ...spec.examples.map((example) => `  ${example}`)].join("\n");
    },
    async run(rawArgs) {
      const { values, positionals } = parseStrictly(flags, rawArgs, misuse);
      if (values.quiet && values.verbose) throw misuse("--quiet and --verbose do not go together.");
      setLogLevel(values.quiet ? "quiet" : values.verbose ? "verbose" : "normal");
      const all = (flag: string): string[] => [values[flag] ?? []].flat().map(String);
      const repeated = Object.keys(values).find(
        (flag) => all(flag).length > 1 && flags[flag]?.type !== "boolean" && !spec.repeatable?.includes(flag),
      );
      if (repeated) throw misuse(`--${repeated} takes one value, and was given ${all(repeated).length}.`);

      const slots = Object.entries(spec.args).filter(([, arg]) => arg.type === "positional");
      const stray = positionals[slots.length];
      if (stray !== undefined && !spec.variadic) throw misuse(`Unexpected argument "${stray}".`);
      const missing = slots.slice(positionals.length).find(([, arg]) => arg.required);
      if (missing) throw misuse(`Missing ${missing[0].toUpperCase()}.`);

      const { result } = await runCommand(
        { ...definition, run: ({ args }) => spec.run(args, all) },
        { rawArgs },
      ).catch((error: unknown) => {
        const fromCitty = error instanceof Error && error.name === "CLIError";
        throw fromCitty ? misuse(`${Bun.stripANSI(reasonOf(error))}.`) : error;
      });
      return result as ExitCode;
    },
  };
}

/** Makes the error for a command's wrong use, which points to its help. */
export function misuseOf(name: string): (problem: string) => Error {
  return (problem) => usageError("usage", problem, `See \`pdesk ${name} --help\`.`);
}

function parseStrictly(
  args: ArgsDef,
  rawArgs: string[],
  misuse: (message: string) => Error,
): ReturnType<typeof parseArgs> {
  const options: ParseArgsOptionsConfig = {};
  for (const [name, arg] of Object.entries(args)) {
    if (arg.type === "positional") continue;
    options[name] = { type: arg.type === "boolean" ? "boolean" : "string", multiple: true };
  }
  try {
    return parseArgs({ args: rawArgs, options, allowPositionals: true, strict: true });
  } catch (error) {
    const problem = `${reasonOf(error).split(/\.\s/)[0]}.`;
    const takesMoney = args[/'--([\w-]+)/.exec(problem)?.[1] ?? ""]?.valueHint?.includes("$");
    throw misuse(
      takesMoney ? `${problem} A shell drops an amount such as $5 unless it is in single quotes.` : problem,
    );
  }
}

export function textFlag(
  valueHint: string,
  description: string,
): { type: "string"; valueHint: string; description: string } {
  return { type: "string", valueHint, description };
}
