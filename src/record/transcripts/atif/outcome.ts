import { asObject, type JsonObject } from "../../../system/json.ts";
import type { ToolCall } from "../../formats/transcript.ts";
import { byExitCode, type Outcome } from "../call-book.ts";
import { claudeOutcome, readsAsClaudeError } from "../claude/outcome.ts";
import { codexOutput } from "../codex/outcome.ts";
import { geminiOutcome } from "../gemini/outcome.ts";
import { asNumber, textOf } from "../values.ts";

const SHORTENED =
  /\[\.\.\. (?:Observation truncated due to length|output limited to \d+ bytes)|<response clipped>/;

/** ATIF has no field for how a call went, so this reads the conventions in `extra` and the wrapped agent's framing. */
export function atifOutcome(call: ToolCall, result: JsonObject, step: JsonObject): Outcome {
  const extra = { ...asObject(step.extra), ...asObject(result.extra) };
  // Harbor adds Claude Code's own record of a result to the text, and keeps what the model saw here.
  const original = asObject(extra.tool_result_metadata);
  const output = textOf(asObject(original.raw_tool_result).content ?? result.content);
  const flag = extra.is_error ?? extra.tool_result_is_error;
  const framed = framedOutcome(call, output, flag === true, asObject(original.tool_use_result));
  const code = asNumber(extra.exit_code ?? extra.returncode);
  const byFlag: Outcome = typeof flag === "boolean" ? { result: flag ? "failed" : "ok" } : {};
  return {
    output,
    cutShort: SHORTENED.test(output),
    ...byFlag,
    ...framed,
    ...(code !== null && byExitCode(code)),
  };
}

function framedOutcome(
  { tool, kind }: ToolCall,
  output: string,
  flagged: boolean,
  details: JsonObject,
): Outcome {
  if (/^(?:Bash|Read|Write|(?:Multi|Notebook)?Edit|Grep|Glob|WebFetch)$/.test(tool)) {
    const failed = flagged || /\n\[error\] tool reported failure\s*$/.test(output.slice(-100));
    return claudeOutcome(
      kind,
      output,
      failed || (!("stdout" in details) && readsAsClaudeError(output)),
      details,
    );
  }
  if (/^(?:shell|shell_command|exec_command|apply_patch)$/.test(tool)) return codexOutput(output).outcome;
  if (tool === "run_shell_command") return geminiOutcome(kind, output);
  const code = /\[(?:Command finished|The command completed) with exit code (\d+)\.?\]\s*$/.exec(
    output.slice(-200),
  )?.[1];
  return kind === "shell" && code !== undefined ? byExitCode(Number(code)) : {};
}
