import { forEachChild, parse, type SyntaxNode } from "unbash";
import { environmentError, type PdeskError } from "../../system/error.ts";
import type { Task } from "./format.ts";

const BUILT_INTO_THE_SHELL = new Set(
  `alias bg break cd command continue echo eval exec exit export false fg getopts hash jobs kill local printf pwd
   read readonly return set shift test times trap true type ulimit umask unalias unset wait`.split(/\s+/),
);

/** A line like this finds its own programs, or copes without one. */
const SELF_RELIANT = /^(command -v|(which|type|hash|source|\.) )/;

/** The programs that a command line takes from the PATH, and cannot mean anything without. */
export function programsNeededBy(line: string): string[] {
  const [called, defined] = [new Set<string>(), new Set<string>()];
  const calls: string[] = [];
  const visit = (node: SyntaxNode): void => {
    if (node.type === "Function") defined.add(node.name.value);
    if (node.type === "Command" && node.name) {
      called.add(node.name.value);
      calls.push(`${node.name.value} ${node.args[0]?.text ?? ""}`);
    }
    forEachChild(node, visit);
  };
  visit(parse(line));
  if (line.includes("PATH=") || calls.some((call) => SELF_RELIANT.test(call))) return [];
  return [...called].filter(
    (name) => /^\w[\w.+-]*$/.test(name) && !BUILT_INTO_THE_SHELL.has(name) && !defined.has(name),
  );
}

/** A command that the shell cannot read would fail every attempt. */
export function syntaxErrorIn(line: string): string | undefined {
  return parse(line).errors?.[0]?.message;
}

export function missingProgram(task: Task, program: string): PdeskError {
  const problem = `A command check of task ${task.id} needs ${program}, which it cannot find on this machine.`;
  return environmentError("no_check_program", problem, `Install ${program} and run the same command again.`);
}
