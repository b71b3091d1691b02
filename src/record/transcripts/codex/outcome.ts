import { asObject, asText, type JsonObject, parseJson } from "../../../system/json.ts";
import { byExitCode, type Outcome } from "../call-book.ts";
import { describeRequest, type Request } from "../tools.ts";
import { asNumber, textOf } from "../values.ts";

const HEADER =
  /^(?:(?:Chunk ID|Exit code|Wall time|Original token count|Total output lines):.*\n|Process (?:exited with code|running with session ID) .*\n)+Output:\n?/;
const SHORTENED =
  /^Warning: truncated output|^Total output lines: \d+$|…\d+ (?:tokens|chars|characters|bytes) truncated…|\[\.\.\. (?:omitted \d+ of \d+ lines|output truncated to fit)/m;
const NEVER_RAN =
  /^(?:approval policy is|apply_patch verification failed|failed to parse function arguments|unsupported (?:custom tool )?call|user cancelled MCP tool call)|^[^\n]{0,400}(?:\brejected\b|\bRejected\(|blocked by policy)/;

export interface CodexOutput {
  outcome: Outcome;
  /** Set while the command runs on. */
  session?: string;
  wallMs?: number;
}

/** What a tool returned to the model: a header and the output, or in older versions JSON with `metadata`. */
export function codexOutput(text: string): CodexOutput {
  const wrapped = text.startsWith('{"output"') ? asObject(parseJson(text)) : {};
  const metadata = asObject(wrapped.metadata);
  const header = HEADER.exec(text)?.[0] ?? "";
  const output = "exit_code" in metadata ? textOf(wrapped.output) : text.slice(header.length);
  const shown = { output, cutShort: SHORTENED.test(header + output) };
  const figure = (pattern: RegExp): number | null => asNumber(Number(pattern.exec(header)?.[1]));
  const code = asNumber(metadata.exit_code) ?? figure(/^(?:Exit code:|Process exited with code) (-?\d+)/m);
  const wallMs = 1000 * (asNumber(metadata.duration_seconds) ?? figure(/^Wall time: ([\d.]+)/m) ?? 0);
  if (code === 124 && output.startsWith("command timed out")) {
    return { outcome: { ...shown, exitCode: code, result: "interrupted" }, wallMs };
  }
  if (code !== null) return { outcome: { ...shown, ...byExitCode(code) }, wallMs };
  const session = /^Process running with session ID (\S+)/m.exec(header)?.[1];
  if (session) return { outcome: { ...shown, background: true }, session };
  if (/^(?:Wall time: .*\n)?aborted(?: by user.*)?$/.test(text))
    return { outcome: { ...shown, result: "interrupted" } };
  return { outcome: header === "" && NEVER_RAN.test(text) ? { ...shown, result: "refused" } : shown };
}

/** The request behind an item or an event, in any of the spellings that Codex has used. Others are no calls. */
export function itemRequest(item: JsonObject): Request | undefined {
  const invocation = { ...item, ...asObject(item.invocation) };
  const type = item.type === "Extension" ? item.kind : item.type;
  switch (String(type).toLowerCase().replace(/[_.]/g, "")) {
    case "commandexecution":
    case "execcommandend":
      return describeRequest("command_execution", { command: item.command }, "shell");
    case "filechange":
    case "patchapplyend":
      return describeRequest("file_change", { changes: item.changes }, "edit");
    case "mcptoolcall":
    case "mcptoolcallend":
      return describeRequest(`mcp__${invocation.server}__${invocation.tool}`, invocation.arguments);
    case "websearch":
      return describeRequest("web_search", item.action ?? { query: item.query });
    case "collabtoolcall":
      return describeRequest(String(item.tool), { prompt: item.prompt });
    default:
      return undefined;
  }
}

export function itemOutcome(item: JsonObject): Outcome {
  const result = asObject(item.result);
  const reply = asObject(result.Ok ?? result);
  const error = asText(result.Err) ?? asText(asObject(item.error).message);
  const printed = item.aggregated_output ?? error ?? reply.content;
  const output = printed === undefined ? null : textOf(printed);
  const shown = { output, cutShort: SHORTENED.test(output ?? "") };
  if (item.status === "declined" || NEVER_RAN.test(error ?? "")) return { ...shown, result: "refused" };
  const code = asNumber(item.exit_code);
  if (code !== null) return { ...shown, ...byExitCode(code) };
  if (item.status === "in_progress") return shown;
  const failed =
    item.status === "failed" || item.success === false || error !== undefined || reply.isError === true;
  return { ...shown, result: failed ? "failed" : "ok" };
}
