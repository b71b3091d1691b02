import type { Exposed } from "../../run/agents/agent.ts";
import type { RunWarning } from "../../show/run-warning.ts";
import { usageError } from "../../system/error.ts";
import { ancestorCommands, hideOwnArguments } from "../../system/process/command-lines.ts";
import type { Spellings } from "./spellings.ts";

export interface Target extends Spellings {
  name: string;
}

export interface Place extends Exposed {
  remedy?: string;
}

/** The text is never quoted, as a variable or a settings file may hold a secret. */
export function refuseLeaks({ name, hintIn }: Target, places: readonly Place[]): void {
  const leak = places.find(({ text }) => hintIn(text) !== undefined);
  if (!leak) return;
  throw usageError(
    "target_leaks",
    `The target ${name} could reach the agent: it is named in ${leak.place}.`,
    leak.remedy ?? "Take it out of there, in every spelling.",
  );
}

/** An agent that is not confined sees every process when it looks for its own server. Gives the run's caveat. */
export function hideFromProcessList(target: Target): RunWarning {
  const isHidden = hideOwnArguments();
  refuseLeaks(
    target,
    ancestorCommands().map(({ pid, line }) => ({
      place: `the command line of process ${pid}, which started pdesk and shows in \`ps\``,
      text: line,
      remedy: "Start pdesk straight from your shell or from a script file, or leave out --unconfined.",
    })),
  );
  return { code: "target_readable", target: target.name, inCommandLine: !isHidden };
}
