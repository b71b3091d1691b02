import { resolve } from "node:path";
import { ignoreTimeout, withTimeout } from "../../system/bounded.ts";
import { environmentError } from "../../system/error.ts";
import { startChild } from "../../system/process/child.ts";
import { appEnvironment } from "../../system/process/environment.ts";
import { scratchFolder } from "../../system/process/scratch-folder.ts";
import type { AgentChoice } from "./agent.ts";

/** The program's full path, by the PATH that trials get. */
export function requireProgram(name: string, { env }: AgentChoice, remedy: string): string {
  const found = Bun.which(name, { PATH: env.PATH ?? process.env.PATH ?? "" });
  if (!found) throw environmentError("no_agent", `The agent's program, ${name}, is not on the PATH.`, remedy);
  return resolve(found);
}

/** Null if it starts but names none. */
export async function versionOf(program: string, choice: AgentChoice): Promise<string | null> {
  await using home = scratchFolder();
  const env = { ...appEnvironment(home.path), ...choice.env };
  // Through a shell, a missing interpreter is an exit code like any other failure.
  await using child = startChild({ argv: ["/bin/sh", "-c", '"$0" --version', program], cwd: home.path, env });
  const code = await withTimeout(60_000, child.exited).catch(ignoreTimeout);
  const printed = child.lastLines();
  if (code === 0)
    return printed.join("\n").match(/(?<![\w/.-])v?(\d+\.\d+\.\d+(?:[\w.+-]*\w)?)/)?.[1] ?? null;
  const problem = `\`${program} --version\` failed: ${printed.at(-1)?.slice(0, 300) ?? "it printed nothing"}.`;
  throw environmentError("no_agent", problem, "Install the agent again.");
}
