import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Step } from "../../record/formats/check.ts";
import { ignoreTimeout, withTimeout } from "../../system/bounded.ts";
import { environmentError } from "../../system/error.ts";
import { progress } from "../../system/log.ts";
import { maskKeys } from "../../system/secrets/mask.ts";
import { errorLines } from "../steps/error-lines.ts";
import { type RunLocation, shownCommand, startCommand } from "./app-process.ts";
import type { AppCommand } from "./plan/plan.ts";

/** The code of a failed install that is no sign of an outage. */
export const OWN_REGISTRY = "own_registry";

export interface StepOptions {
  locationFor(command: AppCommand): RunLocation;
  limitMs: number;
  signal: AbortSignal;
}

function skipped(name: Step["name"], observed: string): Step {
  return { name, status: "skipped", command: null, observed, ms: 0, output: [] };
}

/** Runs commands that come to an end. One that fails is a result, unless the machine may be at fault: that is thrown. */
export async function runStep(
  name: Step["name"],
  commands: readonly AppCommand[],
  options: StepOptions,
): Promise<Step> {
  if (commands.length === 0) return skipped(name, `The app has nothing to ${name}.`);
  const began = performance.now();
  const results: CommandResult[] = [];
  for (const command of commands) results.push(await runCommand(name, command, options));
  const failed =
    results.find(({ failure }, at) => failure && !commands[at]?.guessed) ??
    results.find(({ failure }) => failure);
  return {
    name,
    status: failed ? "fail" : "pass",
    command: failed?.command ?? results.map(({ command }) => command).join("; "),
    observed: failed?.failure ?? "It ended with exit code 0.",
    ms: Math.round(performance.now() - began),
    output: (failed ?? results.at(-1))?.output ?? [],
  };
}

interface CommandResult {
  command: string;
  failure?: string;
  output: string[];
}

async function runCommand(
  name: Step["name"],
  command: AppCommand,
  options: StepOptions,
): Promise<CommandResult> {
  const { locationFor, limitMs, signal } = options;
  const shown = shownCommand(command);
  progress(`${name}: ${shown}`);
  const location = locationFor(command);
  // A test runner's last lines are its tally, and what failed has scrolled past by then.
  const errors = errorLines((line) => maskKeys(line).replaceAll(`${location.folder}/`, "./"));
  const running = startCommand(command, location, name === "test" ? errors.add : undefined);
  const code = await withTimeout(limitMs, running.exited, signal)
    .catch(ignoreTimeout)
    .finally(() => running[Symbol.asyncDispose]());
  const output = running.lastLines();
  if (code === 0) return { command: shown, output };

  const late = `did not end within ${limitMs / 1000} s`;
  // The app's own test decides nothing, so whatever stops it must not stop the checks.
  const fault = name === "test" ? undefined : running.fault();
  if (fault?.code === "no_registry" && existsSync(join(location.folder, command.cwd, ".npmrc"))) {
    const problem = `${fault.message} Its own .npmrc may be the cause.`;
    throw environmentError(OWN_REGISTRY, problem, "Check that file, and then the network.");
  }
  if (fault) throw fault;
  if (code === undefined && command.fetches) {
    const problem = `\`${shown}\` ${late}, so the app was not judged.`;
    throw environmentError("slow_install", problem, "Check the network, or pass a longer --timeout.");
  }
  const said = errors.text();
  return {
    command: shown,
    output,
    failure: `It ${code === undefined ? late : `ended with exit code ${code}`}.${said ? ` It printed: ${said}` : ""}`,
  };
}
