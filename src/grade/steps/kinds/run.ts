import { listOf } from "../../../record/formats/scenario-fields.ts";
import type { EvidenceStep } from "../../../record/formats/scenario-step.ts";
import { ownFault } from "../../../score/iterations/output-signs.ts";
import { isInside } from "../../../system/disk-paths.ts";
import { lastWords } from "../../../system/process/shell-run.ts";
import { faultIn } from "../../app/faults.ts";
import { excerpt } from "../../excerpt.ts";
import { failUnseen, pass, undetermined, type Verdict } from "../../verdict.ts";
import { errorsIn } from "../error-lines.ts";
import { readHiddenTests } from "../hidden-tests.ts";
import { OUTPUT_LIMIT, type Output } from "../output.ts";
import type { StepContext, StepKind, ValidationContext } from "../step-kind.ts";

/** From this status on, the shell could not start the program or a signal ended it, so the program did not choose it. */
const NOT_CHOSEN = 126;
const KILLED = 137;
const NOT_FOUND = /^\S{0,200}sh: (?:(?:line )?\d+: )?([^\s/:]{1,200}): (?:command )?not found$/m;
/** What `python -m pytest` says with no pytest. */
const NO_RUNNER = /python[\d.]{0,8}: No module named (\w{1,200})$/m;
/** Only the end of what a program printed says why it stopped. */
const TELLING_END = 256 * 1024;

/** Runs an app that is a program, or hidden tests of any app. What it prints stands for the page. */
export const run: StepKind<"hidden" | "run" | "stdin" | "exit"> = {
  keys: {
    hidden: { isLiteral: true, needs: "run" },
    run: { isEvidence: true, isAction: true, isLiteral: true, givesOutput: true },
    stdin: { needs: "run" },
    exit: { needs: "run" },
  },
  validate({ hidden }, context) {
    if (hidden !== undefined && !context.plan.hiddenTests.has(hidden)) addHiddenTests(hidden, context);
  },
  async act(context) {
    const { step, state, variables, appEnv, timeoutMs } = context;
    if (step.run === undefined) return undefined;
    const hidden = step.hidden === undefined ? undefined : context.hiddenTests.get(step.hidden);
    // The tests get a copy to themselves, so that no other step can find or print them.
    const app = hidden ? context.newCopy() : context.app;
    hidden?.layOver(app.workFolder);
    const ranIn = { app, copiedAt: hidden ? Date.now() : context.copiedAt };
    const ran = await app.run(step.run, {
      env: { ...variables, ...appEnv, PDESK_APP_DIR: app.folder },
      stdin: String(step.stdin ?? ""),
      keptBytes: OUTPUT_LIMIT,
      timeoutMs,
    });
    const clean = (line: string): string =>
      (hidden?.withoutSource(line) ?? line).replaceAll(`${app.folder}/`, "./");
    const [stdout, stderr] = [ran.stdoutEnd.slice(-TELLING_END), ran.stderr.slice(-TELLING_END)];
    const output: Output = {
      lead: "It printed",
      text: ran.stdout,
      stderr: ran.stderr,
      status: ran.code ?? undefined,
      headers: {},
      isCut: ran.overflowed.stdout || ran.overflowed.stderr,
      errors: errorsIn(stderr, clean) ?? errorsIn(stdout, clean),
      isHidden: hidden !== undefined,
    };
    Object.assign(state.lastAction, { fromOutside: true, output, ranIn });
    const said = (): string => output.errors ?? excerpt(clean(lastWords({ stdout, stderr })));
    return judgeEnding(step.run, context, { code: ran.code, stderr, said });
  },
};

interface Ending {
  /** Null where it ran out of time. */
  code: number | null;
  stderr: string;
  /** Its errors, or else its last lines. */
  said(): string;
}

function judgeEnding(
  line: string,
  { step, timeoutMs }: StepContext,
  { code, stderr, said }: Ending,
): Verdict {
  const saying = (how: string): string => {
    const words = said();
    return `\`${line}\` ${how}${words ? `. It printed: ${words}` : "."}`;
  };
  const [machineFault] = code === 0 ? [] : stderr.split("\n").flatMap((each) => faultIn(each, false) ?? []);
  if (machineFault) throw machineFault;
  const wanted = listOf(step.exit ?? 0);
  // A pipeline ends with the status of its last program, so the shell's own complaint is the only sign.
  const missing = (NOT_FOUND.exec(stderr) ??
    (step.hidden === undefined ? null : NO_RUNNER.exec(stderr)))?.[1];
  if (missing !== undefined && line.split(/[\s;&|()]+/).includes(missing) && !/\|\|/.test(line))
    return undetermined(`\`${line}\` needs ${missing}, which neither this machine nor the app has.`);
  if (code === null) return failUnseen(saying(`did not end within ${timeoutMs / 1000} s`));
  if (!isWanted(code, wanted)) {
    if (code === KILLED) return undetermined(saying("was killed, perhaps for want of memory"));
    const expected = step.exit === undefined ? "" : `, and not ${wanted.join(" or ")}`;
    return failUnseen(saying(`ended with status ${code}${expected}`));
  }
  // An app that is not there at all ends with an error too.
  if (code !== 0 && (ownFault(stderr) || /No module named /.test(stderr)))
    return failUnseen(saying(`ended with status ${code}, but because its own code did not run`));
  return pass(`\`${line}\` ended with status ${code}.`);
}

function isWanted(code: number, wanted: readonly EvidenceStep["exit"][]): boolean {
  return wanted.includes(code) || (wanted.includes("nonzero") && code > 0 && code < NOT_CHOSEN);
}

function addHiddenTests(name: string, { scenario, task, plan, place, mistake }: ValidationContext): void {
  const folder = task.source.onDisk([...place, "hidden"], name, "folder");
  const refuse = (problem: string): Error =>
    mistake(["hidden"], problem, "Give the tests a folder of their own, beside scenario.yaml.");
  if ([scenario, task].some(({ source }) => isInside(folder, source.folder)))
    throw refuse("holds the scenario itself");
  if (scenario.shownFolders.some((shown) => isInside(shown, folder)))
    throw refuse("lies among the files that the agent is given");
  const tests = readHiddenTests(folder, refuse);
  plan.hiddenTests.set(name, tests);
  plan.digests[name] = tests.digest;
}
