import {
  type Command,
  type For,
  forEachChild,
  parse,
  type Function as ShellFunction,
  type SyntaxNode,
} from "unbash";

/** Where a command stands in its line. */
export interface Position {
  /** Whether its failure would be the exit code of the whole line. */
  decides: boolean;
  /** Whether it reads a pipe. */
  piped: boolean;
  background: boolean;
  /** Whether it runs within a word, as in `$(…)`. Its offsets are then not those of the line. */
  substituted: boolean;
}

export interface ParsedShell {
  /** In the order they run. */
  commands: { command: Command; position: Position }[];
  /** The names of the functions that the line defines. */
  functions: string[];
  syntaxError: string | undefined;
}

const ALONE: Position = { decides: true, piped: false, background: false, substituted: false };

/** Finds every command of a line for the shell. `outer` is the position of a command that runs the line. */
export function parseShell(line: string, outer: Position = ALONE): ParsedShell {
  const script = parse(line);
  const parsed: ParsedShell = { commands: [], functions: [], syntaxError: script.errors?.[0]?.message };
  const visit = (node: SyntaxNode, position: Position): void => {
    for (const [child, change] of childrenOf(node, position)) visit(child, { ...position, ...change });
    if (node.type === "Command") parsed.commands.push({ command: node, position });
    if (node.type === "Function") parsed.functions.push(node.name.value);
  };
  visit(script, outer);
  return parsed;
}

/** A command, the definition of a function, or the start of a loop over a variable. */
export type ShellStep = Command | ShellFunction | For;

/** The steps of a script or of a part of one, in order, without those in a function's body or a command's words. */
export function stepsOf(script: string | SyntaxNode): ShellStep[] {
  const steps: ShellStep[] = [];
  const visit = (node: SyntaxNode): void => {
    if (node.type === "Command" || node.type === "Function" || node.type === "For") steps.push(node);
    if (node.type !== "Command" && node.type !== "Function") forEachChild(node, visit);
  };
  visit(typeof script === "string" ? parse(script) : script);
  return steps;
}

/** The stretches of a line that are in single quotes, where the shell replaces no variable. */
export function singleQuotedIn(line: string): string[] {
  const quoted: string[] = [];
  const visit = (node: SyntaxNode): void => {
    if (node.type === "SingleQuoted") quoted.push(node.value);
    forEachChild(node, visit);
  };
  visit(parse(line));
  return quoted;
}

/** Each child, with what differs in its position. */
function childrenOf(node: SyntaxNode, position: Position): [SyntaxNode, Partial<Position>][] {
  const { decides } = position;
  if (node.type === "Script" || node.type === "CompoundList")
    return node.commands.map((statement) => {
      const background = position.background || statement.background === true;
      const isLast = statement === node.commands.at(-1);
      return [statement.command, { background, decides: decides && !background && isLast }];
    });
  if (node.type === "Pipeline")
    return node.commands.map((stage, index, { length }) => [
      stage,
      { piped: index > 0, decides: decides && index === length - 1 },
    ]);
  if (node.type === "AndOr") {
    const lastOr = node.operators.lastIndexOf("||");
    return node.commands.map((part, index) => [part, { decides: decides && index > lastOr }]);
  }
  const change: Partial<Position> =
    node.type === "Command"
      ? { decides: false, piped: false, substituted: true }
      : { substituted: position.substituted || node.type === "Word" };
  const children: [SyntaxNode, Partial<Position>][] = [];
  forEachChild(node, (child) => void children.push([child, change]));
  return children;
}
