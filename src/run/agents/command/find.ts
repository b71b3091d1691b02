import { existsSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join, resolve } from "node:path";
import { environmentError } from "../../../system/error.ts";
import { maskKeys } from "../../../system/secrets/mask.ts";
import type { AgentChoice } from "../agent.ts";
import { requireProgram } from "../program.ts";
import { type AnchoredCommand, anchorCommand } from "./named-files.ts";

const BUILT_IN =
  /^(:|\.|\[|alias|cd|command|echo|eval|exec|exit|export|false|kill|printf|pwd|read|set|source|test|trap|true|type|ulimit|umask|unset|wait)$/;
const LARGEST_SCRIPT = 4 * 2 ** 20;

/** Refuses a command line whose first program could not start. */
export function findCommand(line: string, choice: AgentChoice, anyFile = false): AnchoredCommand {
  const command = anchorCommand(line, choice.confinement.hidden, anyFile);
  const { program } = command;
  if (program === undefined || BUILT_IN.test(program)) return command;
  if (program.includes("/")) requireFile(program, "agent");
  else requireProgram(program, choice, `Install it, or name it by its path, as in ./${program}.`);
  return command;
}

/** An edited script is another agent, so its digest stands in for a version. */
export function describeCommand(
  line: string,
  { scripts, program }: AnchoredCommand,
): Record<string, unknown> {
  const onPath =
    program && !program.includes("/") && !BUILT_IN.test(program)
      ? Bun.which(program, { PATH: process.env.PATH ?? "" })
      : null;
  const digests = [...scripts, ...(onPath && isScript(onPath) ? [onPath] : [])]
    .filter((path) => statSync(path).size <= LARGEST_SCRIPT)
    .map((path) => [basename(path), Bun.SHA256.hash(readFileSync(path), "hex")]);
  return { command: maskKeys(line), scripts: Object.fromEntries(digests) };
}

function isScript(path: string): boolean {
  return statSync(path).size <= LARGEST_SCRIPT && readFileSync(path, "latin1").startsWith("#!");
}

export function requireFile(program: string, whose: "agent" | "subject"): void {
  const path = program.startsWith("~/") ? join(homedir(), program.slice(2)) : resolve(program);
  if (!existsSync(path)) {
    const remedy = "Name it from the folder in which you run pdesk.";
    throw environmentError(`no_${whose}`, `The ${whose}'s program, ${path}, does not exist.`, remedy);
  }
  const stats = statSync(path);
  if (!stats.isFile() || (stats.mode & 0o111) === 0) {
    const remedy = "Make it executable with chmod +x, or put its interpreter before it.";
    throw environmentError(`no_${whose}`, `The ${whose}'s program, ${path}, cannot be run.`, remedy);
  }
}
