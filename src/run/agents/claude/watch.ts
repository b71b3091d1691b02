import { CLAUDE_ERRORS, kindOfClaudeResult, kindOfStatus } from "../../../record/transcripts/model-error.ts";
import { objectsIn, textOf } from "../../../record/transcripts/values.ts";
import { asArray, asObject, asText, type JsonObject } from "../../../system/json.ts";
import type { McpServer } from "../driver.ts";
import { claimIn } from "../ending.ts";
import type { Progress, ReportedError } from "../progress.ts";

/** Follows what Claude Code prints as `stream-json`. */
export function watchClaude(progress: Progress, servers: readonly McpServer[]): (row: JsonObject) => void {
  /** A result that is printed while one of these works may not be the last. */
  const tasks = new Map<unknown, "subagent" | "job">();
  let failure: ReportedError | undefined;

  function system(row: JsonObject): void {
    if (row.subtype === "init") {
      progress.session ??= asText(row.session_id);
      progress.resumed();
      for (const { name } of servers) {
        const seen = objectsIn(row.mcp_servers).find((each) => each.name === name);
        if (seen && !["connected", "pending"].includes(String(seen.status)))
          progress.lostMcp(name, `the connection's state is "${seen.status}"`);
      }
    } else if (row.subtype === "api_retry") {
      const status = row.error_status;
      const kind = status === null ? "connection" : (kindOfStatus(status) ?? CLAUDE_ERRORS.get(row.error));
      progress.retried({
        kind,
        text: status ? `HTTP ${status}, ${row.error}` : "its requests got no answer",
      });
    } else if (row.subtype === "thinking_tokens") progress.spoke();
    else if (row.subtype === "task_started")
      tasks.set(row.task_id, /agent|workflow/.test(String(row.task_type)) ? "subagent" : "job");
    else if (row.subtype === "task_notification") tasks.delete(row.task_id);
  }

  function assistant(row: JsonObject): void {
    const message = asObject(row.message);
    const byModel = message.model !== "<synthetic>" && !row.error;
    if (byModel) progress.spoke();
    if (row.parent_tool_use_id) return;
    failure = row.error ? { text: textOf(message.content), kind: CLAUDE_ERRORS.get(row.error) } : undefined;
  }

  function result(row: JsonObject): void {
    for (const { tool_name } of objectsIn(row.permission_denials)) {
      const server = servers.find(({ name }) => String(tool_name).startsWith(`mcp__${name}__`));
      if (server) progress.lostMcp(server.name, `${tool_name} was denied`);
    }
    if (Number(asObject(row.usage).output_tokens) > 0) progress.spoke();
    if (row.is_error !== true && row.subtype === "success") {
      progress.lastWords = asText(row.result) ?? "";
      const left = [...tasks.values()];
      const awaitsJob = left.length > 0 && claimIn(progress.lastWords) === null;
      progress.finished(undefined, left.includes("subagent") ? "subagent" : awaitsJob ? "job" : undefined);
    } else if (String(row.subtype).startsWith("error_max"))
      progress.finished({ text: String(row.subtype).replaceAll("_", " "), kind: "own" });
    else {
      const text = asText(row.result) ?? failure?.text ?? asArray(row.errors).join(" ");
      // With no status there was no answer, and the retries before it say why.
      const unanswered = row.api_error_status ? undefined : progress.retrying?.kind;
      progress.finished({ text, kind: kindOfClaudeResult(row) ?? unanswered ?? failure?.kind });
    }
  }

  return (row) => {
    if (row.type === "system") system(row);
    else if (row.type === "assistant") assistant(row);
    else if (row.type === "result") result(row);
  };
}
