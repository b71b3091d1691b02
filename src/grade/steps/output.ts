import { MIB } from "../../system/http/body.ts";
import { excerpt } from "../excerpt.ts";
import { excused, type Verdict } from "../verdict.ts";

/** How much of an output, an answer or a file is read. */
export const OUTPUT_LIMIT = 16 * MIB;

/** What stands for the page where the app ran as a program, answered a request or wrote a file. */
export interface Output {
  /** How a verdict introduces an excerpt, as in `It printed`. */
  lead: string;
  /** A program's standard output, an answer's body, or a file's content. */
  text: string;
  stderr: string;
  /** A program's exit status, or an answer's HTTP status. */
  status: number | undefined;
  headers: Record<string, string>;
  /** Whether there was more than the limit, so that what is not found may lie in the rest. */
  isCut: boolean;
  /** The lines in which a program reported an error. */
  errors: string | undefined;
  /** Whether hidden tests printed it, so that a verdict must not quote it. */
  isHidden: boolean;
}

export const WAS_CUT = `There was more than the limit of ${OUTPUT_LIMIT / MIB} MiB to read.`;

/** What was looked for in vain may lie in the part that was not read. */
export function doubtIfCut(verdict: Verdict, output: Output | undefined): Verdict {
  return excused(verdict, output?.isCut ? WAS_CUT : undefined);
}

/** For the kinds that are no program. */
export function plainOutput(given: Pick<Output, "lead" | "text" | "isCut"> & Partial<Output>): Output {
  return { stderr: "", status: undefined, headers: {}, errors: undefined, isHidden: false, ...given };
}

/** Adds what was seen to a sentence that says what was expected. */
export function withExcerpt(sentence: string, output: Output | undefined): string {
  if (!output || output.isHidden) return sentence;
  const { lead, text, stderr, errors } = output;
  const shown = excerpt(text) || (errors ? "" : excerpt(stderr));
  if (shown !== "") return `${sentence} ${lead} "${shown}".`;
  return errors ? sentence : `${sentence} ${lead} nothing.`;
}
