import { asObject, type JsonObject } from "../../../system/json.ts";
import type { ToolCall } from "../../formats/transcript.ts";
import { byExitCode, type Outcome } from "../call-book.ts";

const NEVER_RAN =
  /^(?:<tool_use_error>|The user doesn't want to|Permission (?:to use|for this)|Claude requested permissions|User refused permission|Tool permission request failed|PreToolUse:|This (?:Bash )?command (?:requires approval|contains multiple operations)|\w+ (?:in|to) '[^\n]*' was blocked)/;
const INTERRUPTED =
  /^(?:Exit code \d+\n)?(?:\[Request interrupted|Command timed out after|Interrupted by user|Command was aborted)/;
const SAVED_APART = /^(?:<persisted-output>|Error: result \([\d,]+ characters[^)]*\) exceeds maximum)/;
const SHORTENED =
  /\n\.\.\. \[\d+ (?:characters|lines) truncated\] \.\.\.|\[OUTPUT TRUNCATED - exceeded \d+ token|\[Content truncated due to length|\(Results are truncated\./;
const IN_BACKGROUND =
  /^Command (?:running in background with|was manually backgrounded by user with|did not complete [^\n]*background \()\s?ID: (\w+)/m;

/** `details` is Claude Code's own record of the result, which ATIF and ACP leave out. */
export function claudeOutcome(
  kind: ToolCall["kind"],
  output: string,
  isError: boolean,
  details: JsonObject = {},
): Outcome {
  const cutShort =
    SAVED_APART.test(output) ||
    (/truncated/i.test(output) && SHORTENED.test(output)) ||
    asObject(details.file).truncatedByTokenCap === true;
  const shown = { output, cutShort };
  if (details.interrupted === true) return { ...shown, result: "interrupted" };
  if (!isError) {
    if (kind !== "shell") return { ...shown, result: "ok" };
    if (backgroundTask(output, details)) return { ...shown, result: "unknown", background: true };
    // A grep that finds nothing exits 1 and is still reported as a success.
    const plainSuccess = "stdout" in details && !details.returnCodeInterpretation;
    return { ...shown, result: "ok", exitCode: plainSuccess ? 0 : null };
  }
  if (INTERRUPTED.test(output)) return { ...shown, result: "interrupted" };
  if (NEVER_RAN.test(output)) return { ...shown, result: "refused" };
  const code = kind === "shell" ? /^Exit code (-?\d+)(?:\n|$)/.exec(output)?.[1] : undefined;
  return { ...shown, ...(code === undefined ? { result: "failed" } : byExitCode(Number(code))) };
}

export function backgroundTask(output: string, details: JsonObject): string | undefined {
  if (typeof details.backgroundTaskId === "string") return details.backgroundTaskId;
  return "stdout" in details || !output.includes("ID: ") ? undefined : IN_BACKGROUND.exec(output)?.[1];
}

/** For formats that drop the error flag: whether the text opens as only an error does. */
export function readsAsClaudeError(output: string): boolean {
  return /^Exit code -?[1-9]\d*(?:\n|$)/.test(output) || NEVER_RAN.test(output) || INTERRUPTED.test(output);
}
