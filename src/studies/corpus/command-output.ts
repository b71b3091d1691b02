import { maskKnown } from "../../system/secrets/known.ts";
import { shortened } from "../../system/text/short-text.ts";

const KEPT_AT_EACH_END = 8;
const BEGUN = "pdesk: the check begins";
const LACKS = "pdesk: no program ";

/**
 * Takes a command and then the names of programs. It runs within the confinement, before any code of the agent's, so
 * what it says of the machine can be believed. The same words from the command could be a way to have a failure voided.
 */
export const PRELUDE = `exec 2>&1; for name; do command -v "$name" >/dev/null || echo "${LACKS}$name"; done; echo "${BEGUN}"; exec /bin/sh -c "$0" sh`;

export interface CommandOutput {
  /** Whether the prelude got as far as the command. */
  begun: boolean;
  /** Programs that the prelude did not find, and those of them that the command went on to ask for. */
  lacking: string[];
  missed: Set<string>;
  take(line: string): void;
  lines(): string[];
}

/** The cause of a failure may come first or last, and is never in a stack's frames. */
export function newOutput(root: string): CommandOutput {
  const [first, last]: [string[], string[]] = [[], []];
  let cut = false;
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
      (first.length < KEPT_AT_EACH_END ? first : last).push(kept);
      if (last.length > KEPT_AT_EACH_END) cut = last.shift() !== undefined;
    },
    lines: () => [...first, ...(cut ? ["…"] : []), ...last],
  };
  return output;
}
