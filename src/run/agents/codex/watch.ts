import { join } from "node:path";
import { kindInCodexSessions, kindOfStatusIn } from "../../../record/transcripts/model-error.ts";
import { textOf } from "../../../record/transcripts/values.ts";
import { asObject, asText, type JsonObject } from "../../../system/json.ts";
import type { LaunchContext, McpServer } from "../driver.ts";
import type { Progress } from "../progress.ts";

const CANCELLED = /cancell?ed MCP tool call|requires approval|approval policy/i;

/** Follows what `codex exec --json` prints. */
export function watchCodex(progress: Progress, servers: readonly McpServer[]): (row: JsonObject) => void {
  function item(made: JsonObject, isWhole: boolean): void {
    // An item of this type is a warning, and a command may end long after the model asked for it.
    if (
      made.type === "error" ||
      (isWhole && made.type === "command_execution" && (progress.retrying || progress.result))
    )
      return;
    progress.spoke();
    if (made.type === "agent_message") progress.lastWords = textOf(made.text);
    const error = textOf(asObject(made.error).message);
    const server = servers.find(({ name }) => name === made.server);
    if (server && made.type === "mcp_tool_call" && CANCELLED.test(error))
      progress.lostMcp(server.name, error);
  }

  return (row) => {
    if (String(row.type).startsWith("item.")) item(asObject(row.item), row.type === "item.completed");
    else if (row.type === "thread.started") progress.session ??= asText(row.thread_id);
    else if (row.type === "turn.started") progress.resumed();
    else if (row.type === "error") {
      // Codex goes on trying only where a request got no answer, or one that it takes for passing.
      const text = textOf(row.message);
      progress.retried({ text, kind: kindOfStatusIn(text) ?? "connection" });
    } else if (row.type === "turn.failed") progress.finished({ text: textOf(asObject(row.error).message) });
    else if (row.type === "turn.completed") progress.finished();
  };
}

/** Gives the error that ended Codex its kind, from the session that it has saved by now. */
export async function readCodexError({
  home,
  progress,
}: Pick<LaunchContext, "home" | "progress">): Promise<void> {
  const error = progress.result?.error;
  if (error) error.kind ??= await kindInCodexSessions(join(home, ".codex"), error.text);
}
