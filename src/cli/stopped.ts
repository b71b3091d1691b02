import { environmentError } from "../system/error.ts";

/** What to throw for an error that ended some work. After Ctrl-C it is only a consequence, and the stop is reported. */
export function unlessStopped(error: unknown, signal: AbortSignal, work: string, remedy: string): unknown {
  return signal.aborted ? environmentError("interrupted", `The ${work} was stopped.`, remedy) : error;
}
