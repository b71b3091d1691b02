import { mkdtempSync } from "node:fs";
import { dirname, isAbsolute } from "node:path";
import type { AttemptCheck } from "../../record/formats/attempt.ts";
import { isTimeout, within } from "../../system/bounded.ts";
import { environmentError } from "../../system/error.ts";
import type { Confinement } from "../../system/process/confinement.ts";
import { appEnvironment } from "../../system/process/environment.ts";
import { followOutput } from "../../system/process/lines.ts";
import { registryUrls } from "../../system/process/package-settings.ts";
import { startPiped } from "../../system/process/piped.ts";
import { duration } from "../../system/text/duration.ts";
import { oneLine, shortened } from "../../system/text/short-text.ts";
import { newOutput, PRELUDE } from "./command-output.ts";
import type { CommandCheck, Task } from "./format.ts";
import { missingProgram, programsNeededBy } from "./programs.ts";
import { relianceOf } from "./scripts/guards.ts";

const DRAIN_MS = 5000;

export interface CommandPlace {
  root: string;
  home: string;
  confinement: Confinement;
  signal: AbortSignal;
}

export function nameOfCommand({ command }: CommandCheck): string {
  return `command ${shortened(oneLine(command), 160)}`;
}

export async function checkCommand(
  check: CommandCheck,
  task: Task,
  place: CommandPlace,
): Promise<AttemptCheck> {
  const { root, home, confinement, signal } = place;
  const needed = programsNeededBy(check.command);
  const programs = new Set([...needed, ...relianceOf(task).programs]);
  const argv = ["/bin/sh", "-c", PRELUDE, check.command, ...programs];
  const output = newOutput(root);
  await using enclosure = await confinement.enclose();
  await enclosure.admit(registryUrls());
  const tree = startPiped({
    ...enclosure.confine({ argv, cwd: root, env: environmentFor(place) }, { writable: [root, home] }),
    folder: mkdtempSync(`${home}-pipes-`),
    input: "",
  });
  const { drained, lastLines } = followOutput([tree.stdout, tree.stderr], output.take);
  const code = await within(check.timeoutMs, tree.exited, signal)
    .catch((error: unknown) => (isTimeout(error) && !signal.aborted ? undefined : Promise.reject(error)))
    .finally(() => tree[Symbol.asyncDispose]());
  // The pipes close with the last process, unless one has escaped its keeper.
  await within(DRAIN_MS, drained).catch(() => undefined);

  if (!output.begun) {
    const problem = `Cannot start a command check of task ${task.id}: ${lastLines().at(-1) ?? "no answer"}.`;
    throw environmentError("check_not_started", problem, "Check that /bin/sh, and bubblewrap if used, work.");
  }
  const missing = output.lacking.find(
    (program) => needed.includes(program) || (code !== 0 && output.missed.has(program)),
  );
  if (missing) throw missingProgram(task, missing);
  // As a module it is no program that the prelude could look for. Said alone, it is said before any test ran.
  if (code !== 0 && programs.has("pytest") && /^\S+: No module named pytest$/.test(output.lines().join("\n")))
    throw missingProgram(task, "pytest");
  const ending =
    code === undefined ? `It did not end within ${duration(check.timeoutMs)}.` : `Exit code ${code}.`;
  return {
    name: nameOfCommand(check),
    status: code === 0 ? "pass" : "fail",
    observed: [ending, ...(code === 0 ? [] : output.lines())].join("\n"),
  };
}

function environmentFor({ root, home }: CommandPlace): Record<string, string> {
  const env = appEnvironment(home);
  return {
    ...env,
    // A relative entry would let a file of the agent's stand in for `node`.
    PATH: (env.PATH ?? "/usr/bin:/bin").split(":").filter(isAbsolute).join(":"),
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_CEILING_DIRECTORIES: dirname(root),
  };
}
