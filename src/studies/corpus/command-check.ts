import { mkdtempSync } from "node:fs";
import { dirname, isAbsolute } from "node:path";
import type { AttemptCheck } from "../../record/formats/attempt.ts";
import { isTimeout, withTimeout } from "../../system/bounded.ts";
import { environmentError } from "../../system/error.ts";
import type { Confinement } from "../../system/process/confinement.ts";
import { appEnvironment } from "../../system/process/environment.ts";
import { followOutput } from "../../system/process/output.ts";
import { registryUrls } from "../../system/process/package-settings.ts";
import { startPiped } from "../../system/process/piped.ts";
import { FAILED_TEST } from "../../system/process/shell-run.ts";
import { maskKnown } from "../../system/secrets/known.ts";
import { duration } from "../../system/text/duration.ts";
import { oneLine, shortened } from "../../system/text/short-text.ts";
import type { CommandCheck, CorpusTask } from "./format.ts";
import { missingProgram, programsNeededBy } from "./programs.ts";
import { dependenciesOfChecks } from "./scripts/guards.ts";

const DRAIN_MS = 5000;

interface CommandPlace {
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
  task: CorpusTask,
  place: CommandPlace,
): Promise<AttemptCheck> {
  const { root, home, confinement, signal } = place;
  const needed = programsNeededBy(check.command);
  const programs = new Set([...needed, ...dependenciesOfChecks(task).programs]);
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
  const code = await withTimeout(check.timeoutMs, tree.exited, signal)
    .catch((error: unknown) => (isTimeout(error) && !signal.aborted ? undefined : Promise.reject(error)))
    .finally(() => tree[Symbol.asyncDispose]());
  // The pipes close with the last process, unless one has escaped its keeper.
  await withTimeout(DRAIN_MS, drained).catch(() => undefined);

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

const KEPT_AT_EACH_END = 8;
const BEGUN = "pdesk: the check begins";
const LACKS = "pdesk: no program ";

/**
 * Takes a command and then the names of programs. It runs within the confinement, before any code of the agent's, so
 * what it says of the machine can be believed. The same words from the command could be a way to have a failure voided.
 */
const PRELUDE = `exec 2>&1; for name; do command -v "$name" >/dev/null || echo "${LACKS}$name"; done; echo "${BEGUN}"; exec /bin/sh -c "$0" sh`;

interface CommandOutput {
  /** Whether the prelude got as far as the command. */
  begun: boolean;
  /** Programs that the prelude did not find, and those of them that the command went on to ask for. */
  lacking: string[];
  missed: Set<string>;
  take(line: string): void;
  lines(): string[];
}

/**
 * Keeps the first failed test and the first and last lines of a command's output, where the cause of a failure is,
 * and drops stack frames.
 */
function newOutput(root: string): CommandOutput {
  const [first, last]: [string[], string[]] = [[], []];
  let cut = false;
  let failedTest: string | undefined;
  const output: CommandOutput = {
    begun: false,
    lacking: [],
    missed: new Set(),
    take(line) {
      if (!output.begun) {
        if (line.startsWith(LACKS)) output.lacking.push(line.slice(LACKS.length));
        output.begun = line === BEGUN;
        return;
      }
      const asked =
        /(?<![\w./+-])([\w.+-]+)['’]?: (?:(?:command )?not found|No such file|Permission denied)/.exec(
          line.slice(0, 300),
        )?.[1];
      if (asked && output.lacking.includes(asked)) output.missed.add(asked);
      if (/^\s*(\^+\s*)?$|^\s+at /.test(line)) return;
      const kept = shortened(maskKnown(Bun.stripANSI(line)).replaceAll(`${root}/`, ""), 200);
      if (FAILED_TEST.test(kept.trim())) failedTest ??= kept;
      (first.length < KEPT_AT_EACH_END ? first : last).push(kept);
      if (last.length > KEPT_AT_EACH_END) cut = last.shift() !== undefined;
    },
    lines: () => [
      ...(failedTest && !first.includes(failedTest) ? [failedTest] : []),
      ...first,
      ...(cut ? ["…"] : []),
      ...last,
    ],
  };
  return output;
}
