import { asObject, asText, type JsonObject } from "../../../system/json.ts";
import type { Place, ToolCall } from "../../formats/transcript.ts";
import { byExitCode, type Outcome } from "../call-book.ts";
import { claudeOutcome } from "../claude/outcome.ts";
import { displayedOutcome, geminiError, NO_EXIT_CODES } from "../gemini/outcome.ts";
import type { Reading } from "../reading.ts";
import { describeRequest } from "../tools.ts";
import { asNumber, objectsIn, textOf } from "../values.ts";

const KINDS = new Map<unknown, ToolCall["kind"]>([
  ["execute", "shell"],
  ["edit", "edit"],
  ["delete", "edit"],
  ["move", "edit"],
  ["read", "look"],
  ["search", "look"],
  ["fetch", "fetch"],
]);

const SUBAGENT = /^(?:Task|Agent|spawn_?[aA]gent) | invoke_agent/;

/** Takes in a `tool_call` or an update to one. Any field may come in any message, and the status may come first. */
export function updateCall(reading: Reading, update: JsonObject, place: Place, at: number | null): void {
  const { calls } = reading;
  const id = String(update.toolCallId);
  const meta = asObject(update._meta);
  const claude = asObject(meta.claudeCode);
  const tool = asText(update.name ?? claude.toolName);
  const blank = describeRequest(tool ?? asText(update.kind) ?? "tool", {}, KINDS.get(update.kind));
  calls.open(id, { ...blank, input: "", place, startedAt: at, scope: reading.session ?? "" });
  const call = calls.waiting(id);
  if (!call) return;

  const paths = objectsIn(update.locations).map(({ path }) => path);
  if (Object.keys(asObject(update.rawInput)).length > 0) {
    const isMcp = "server" in asObject(update.rawInput) && "tool" in asObject(update.rawInput);
    calls.amend(
      id,
      isMcp
        ? describeRequest(call.tool, update.rawInput, "mcp")
        : describeRequest(call.tool, update.rawInput, call.kind),
    );
  } else if (call.input === "") call.input = paths.join("\n") || textOf(update.title);
  if (/ MCP Server\)/.test(textOf(update.title))) call.kind = "mcp";

  const printed = asObject(meta.terminal_output ?? meta.terminal_output_delta).data;
  if (printed) calls.extend(id, { output: textOf(printed) });
  const ends = update.status === "completed" || update.status === "failed";
  if (ends || (call.endedAt !== null && update.rawOutput)) {
    const failed = ends ? update.status === "failed" : call.result !== "ok";
    const outcome = outcomeOf(reading, call, update, failed);
    if (!failed && SUBAGENT.test(`${call.tool} ${id}`)) reading.spawned.set(id, place);
    const refused = call.result === "refused" || claude.nonExecutionKind !== undefined;
    calls.answer(id, {
      ...outcome,
      ...(refused && { result: "refused" }),
      endedAt: outcome.background ? null : at,
    });
    // Claude's adapter says why a call was denied only in the message after.
    if (!failed || update.rawOutput) calls.settle(id, {});
  } else if (claude.nonExecutionKind) calls.settle(id, { result: "refused" });
}

function outcomeOf(reading: Reading, call: ToolCall, update: JsonObject, failed: boolean): Outcome {
  const raw = asObject(update.rawOutput);
  const content = textOf(objectsIn(update.content).map((part) => part.content));
  const rawText = textOf(raw.formatted_output ?? raw.aggregated_output ?? raw.output ?? update.rawOutput);
  const output = rawText || content || (call.output ?? "");
  const exit = asObject(asObject(update._meta).terminal_exit);
  const code = asNumber(raw.exit_code ?? raw.exitCode ?? asObject(raw.metadata).exit ?? exit.exit_code);
  const { agent } = reading.about;
  if (/claude/i.test(agent) || "claudeCode" in asObject(update._meta))
    return claudeOutcome(call.kind, output, failed);
  if (code !== null) return { output, ...byExitCode(code) };
  if (!/gemini/i.test(agent)) return { output, result: failed ? "failed" : "ok" };
  const outcome = failed ? geminiError(output) : displayedOutcome(call.kind, output);
  if (!outcome.result) reading.hidesCalls = NO_EXIT_CODES;
  return outcome;
}
