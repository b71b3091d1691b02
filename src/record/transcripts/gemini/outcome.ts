import type { ToolCall } from "../../formats/transcript.ts";
import { byExitCode, type Outcome } from "../call-book.ts";

const TRAILER =
  /(?:\nExit Code: (-?\d+|\(none\)))?(?:\nSignal: (.*))?(?:\nBackground PIDs: .*)?(?:\nProcess Group PGID: .*)?$/;
const SHORTENED =
  /^\s*(?:Output too large\. Showing first|IMPORTANT: The file content has been truncated|<tool_output_masked>)/;
const NEVER_RAN =
  /^(?:Path not in workspace|params\b|Tool "[^"]*" not found|Tool execution (?:for "[^"]*" )?(?:denied|requires user confirmation|blocked)|Command (?:rejected|substitution|injection|is not allowed)|File path must be)|User (?:did not allow|denied)|was canceled by the user/;

export function geminiError(output: string): Outcome {
  return { output, result: NEVER_RAN.test(output.slice(0, 400)) ? "refused" : "failed" };
}

/** A result as the model saw it. `display` is what the person saw, which is the command's own output alone. */
export function geminiOutcome(kind: ToolCall["kind"], output: string, display = ""): Outcome {
  const shown = { output, cutShort: SHORTENED.test(output) };
  if (kind !== "shell") return { ...shown, result: "ok" };
  const text = output.replace(/^<untrusted_context>\n/, "").replace(/\n<\/untrusted_context>$/, "");
  if (/^Command (?:moved to|is running in) background/.test(text)) return { ...shown, background: true };
  if (/^Command was (?:automatically )?cancelled/.test(text)) return { ...shown, result: "interrupted" };
  if (/^Command injection detected/.test(text)) return { ...shown, result: "refused" };
  const [trailer = "", code, signal = "0"] = TRAILER.exec(text.slice(-1000)) ?? [];
  if (signal !== "0" && signal !== "(none)") return { ...shown, result: "interrupted" };
  if (code === "(none)") return shown;
  const line = `Exit Code: ${code}`;
  const printed =
    display.trimEnd().endsWith(line) && !text.slice(0, -trailer.length).trimEnd().endsWith(line);
  if (code !== undefined && (!printed || text.startsWith("Command: ")))
    return { ...shown, ...byExitCode(Number(code)) };
  // Newer versions name the exit code only when it is not zero.
  return trailer !== "" || text.startsWith("Output: ") ? { ...shown, ...byExitCode(0) } : shown;
}

/** A result as the person saw it, which has an exit code only when the command printed nothing. */
export function displayedOutcome(kind: ToolCall["kind"], display: string): Outcome {
  if (kind !== "shell") return { result: "ok", cutShort: /^Read lines \d+-\d+ of \d+/.test(display) };
  const code = /^Command exited with code: (-?\d+)$/.exec(display)?.[1];
  if (code !== undefined) return { output: "", ...byExitCode(Number(code)) };
  return { output: display, ...(display.startsWith("Command moved to background") && { background: true }) };
}

export const NO_EXIT_CODES =
  "Gemini CLI leaves exit codes out of this output, so failed commands may be missed. Its session file has them.";
