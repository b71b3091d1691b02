import { environmentError, type PdeskError } from "../../system/error.ts";
import { parseShell } from "../../system/shell/parse.ts";
import type { CorpusTask } from "./format.ts";

const BUILT_INTO_THE_SHELL = new Set(
  `alias bg break cd command continue echo eval exec exit export false fg getopts hash jobs kill local printf pwd
   read readonly return set shift test times trap true type ulimit umask unalias unset wait`.split(/\s+/),
);

/** A line like this finds its own programs, or copes without one. */
const SELF_RELIANT = /^(command -v|(which|type|hash|source|\.) )/;

/** The programs that a command line takes from the PATH, and cannot mean anything without. */
export function programsNeededBy(line: string): string[] {
  const { commands, functions } = parseShell(line);
  const calls = commands.flatMap(({ command: { name, args } }) =>
    name ? { name: name.value, first: args[0]?.text ?? "" } : [],
  );
  if (line.includes("PATH=") || calls.some(({ name, first }) => SELF_RELIANT.test(`${name} ${first}`)))
    return [];
  return [...new Set(calls.map(({ name }) => name))].filter(
    (name) => /^\w[\w.+-]*$/.test(name) && !BUILT_INTO_THE_SHELL.has(name) && !functions.includes(name),
  );
}

/** A command that the shell cannot read would fail every attempt. */
export function syntaxErrorIn(line: string): string | undefined {
  return parseShell(line).syntaxError;
}

export function missingProgram(task: CorpusTask, program: string): PdeskError {
  const problem = `A command check of task ${task.id} needs ${program}, which it cannot find on this machine.`;
  return environmentError("no_check_program", problem, `Install ${program} and run the same command again.`);
}
