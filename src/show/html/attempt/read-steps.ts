import type { ToolCall } from "../../../record/formats/transcript.ts";
import { readTranscript } from "../../../record/transcripts/read.ts";
import { stableId } from "../../../score/iterations/step.ts";
import { type RawText, rawText } from "./excerpt.ts";

export const STEP_LIMITS = { first: 100, last: 60, failed: 40, input: 2000, output: 2000 };

export interface Step<Text> extends Pick<ToolCall, "tool" | "kind" | "result" | "exitCode" | "cutShort"> {
  /** Among all the steps, from 1. */
  number: number;
  at: number | null;
  /** Also where its exit code hid a failure that its output or the log shows. */
  isFailure: boolean;
  input: Text;
  output: Text | null;
}

export interface Steps<Text> {
  listed: Step<Text>[];
  total: number;
  failed: number;
  startedAt: number | null;
  callsKnown: boolean;
  cutOff: boolean;
}

interface Slot {
  isFailure: boolean;
  step?: Omit<Step<RawText>, "number">;
}

/** However long the transcript, it holds the text of only the first steps, the last, and some failed ones between. */
export async function readSteps(
  paths: readonly string[],
  failures: ReadonlySet<string>,
): Promise<Steps<RawText> & { messages: string[] }> {
  const latest: Slot[] = [];
  let [seen, failedBetween] = [0, 0];
  const transcript = await readTranscript(paths, (call): Slot => {
    const { tool, kind, result, exitCode, cutShort, startedAt, input, output } = call;
    const isFailure = result === "failed" || failures.has(stableId(call));
    const step = {
      ...{ tool, kind, result, exitCode, cutShort, at: startedAt, isFailure },
      input: rawText(input, STEP_LIMITS.input),
      output: output === null ? null : rawText(output, STEP_LIMITS.output),
    };
    const slot: Slot = { isFailure, step };
    if (++seen > STEP_LIMITS.first) latest.push(slot);
    const old = latest.length > STEP_LIMITS.last ? latest.shift() : undefined;
    if (old && !(old.isFailure && ++failedBetween <= STEP_LIMITS.failed)) old.step = undefined;
    return slot;
  });
  const { calls, startedAt, callsKnown, cutOff, lastMessages } = transcript;
  return {
    listed: calls.flatMap(({ kept: { step } }, at) => (step ? { ...step, number: at + 1 } : [])),
    failed: calls.filter(({ kept }) => kept.isFailure).length,
    ...{ total: calls.length, startedAt, callsKnown, cutOff, messages: lastMessages },
  };
}
