import { stateOf } from "../changed-files.ts";
import type { Launch, LaunchContext } from "../driver.ts";
import { KNOWN_AGENTS } from "../index.ts";

/** EX_TEMPFAIL of sysexits.h. With it a command says that something outside its work went wrong. */
const TRY_AGAIN = 75;
const CANNOT_START = /^(bwrap: |(\/usr\/bin\/)?env: .*No such file)|bad interpreter/;

/** A command shows its run only if it prints a known agent's records. Otherwise there is little to go on. */
export function watchCommand(
  context: LaunchContext,
  program: string | undefined,
): Pick<Launch, "onRow" | "onText" | "onEnd"> {
  const { progress, workspace } = context;
  const before = stateOf(workspace);
  let watch: Pick<Launch, "onRow" | "onEnd"> | undefined;
  let [lastLine, lines] = ["", 0];

  const neverStarted = (exitCode: number): boolean => {
    const isMissing = program !== undefined && lastLine.includes(`${program}: `) && exitCode >= 126;
    return lines === 1 && (isMissing || CANNOT_START.test(lastLine));
  };

  return {
    onRow(row) {
      watch ??= KNOWN_AGENTS.find(({ output }) => output.beginsWith(row))?.output.watch(context);
      watch?.onRow(row);
      [lastLine, lines] = [watch ? "" : JSON.stringify(row).slice(0, 2000), lines + 1];
    },
    onText(line) {
      [lastLine, lines] = [line, lines + 1];
    },
    async onEnd(exitCode) {
      const wrote = stateOf(workspace) !== before;
      progress.isOpaque = !watch;
      if (exitCode === TRY_AGAIN) {
        // The status may be that of a program which the work ran, and pdesk cannot check it.
        if (wrote) progress.spoke();
        progress.finished({ kind: wrote ? "unexplained" : "declared", text: lastLine || "exit status 75" });
      } else if (watch) await watch.onEnd?.(exitCode);
      else if (exitCode === undefined) {
        if (lines > 0 || wrote) progress.spoke();
      } else if (exitCode === 0 || wrote || !neverStarted(exitCode)) {
        progress.spoke();
        const mayBeTheModel = exitCode !== 0 && isGatewayError(lastLine);
        progress.finished(mayBeTheModel ? { kind: "unexplained", text: lastLine } : undefined);
      }
    },
  };
}

/**
 * How agents and their makers' libraries word an error of the model's API. A bare "429" or "connection refused"
 * is not among them: any command that the agent ran could have printed that. These are for a program that gives
 * nothing but words, and they void no work: they keep it from counting as a failure.
 */
const MODEL_ERRORS = [
  /\b(rate_limit|overloaded|authentication|billing)_error\b|\binsufficient_quota\b|\bRESOURCE_EXHAUSTED\b/,
  /\b(anthropic|openai|litellm)\.[\w.]*(RateLimit|Authentication|APIConnection|InternalServer|ServiceUnavailable)\w*Error\b/i,
  /credit balance is too low|exceeded your current quota|hit your (usage |session |weekly )?limit|usage limit reached|out of extra usage|disabled organization/i,
  ...KNOWN_AGENTS.flatMap(({ output }) => output.modelErrors),
];

export function isGatewayError(line: string): boolean {
  // A failing test may quote any of them.
  if (/^\W*(FAIL|not ok|AssertionError)|\b[Ee]xpected\b/.test(Bun.stripANSI(line))) return false;
  return MODEL_ERRORS.some((wording) => wording.test(Bun.stripANSI(line)));
}
