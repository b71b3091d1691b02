import { join } from "node:path";
import { asObject, type JsonObject, parseJson } from "../../formats/json.ts";
import { textOf } from "../../transcripts/values.ts";
import type { Setting } from "../driver.ts";
import { kindOfStatus, kindOfStatusIn } from "../faults.ts";
import type { McpServer } from "../mcp-servers.ts";
import type { Progress, Trouble } from "../progress.ts";

const CANCELLED = /cancell?ed MCP tool call|requires approval|approval policy/i;

const SESSION_TAIL_BYTES = 2 ** 18;
/** The values of `codex_error_info` that say whose doing an error is. */
const CODEX_ERRORS = new Map<unknown, Trouble["kind"]>([
  ["usage_limit_exceeded", "quota"],
  ["api_key_spend_limit_exceeded", "quota"],
  ["project_spend_limit_exceeded", "quota"],
  ["organization_spend_limit_exceeded", "quota"],
  ["rate_limit_exceeded", "quota"],
  ["model_not_found", "model"],
  ["unauthorized", "auth"],
  ["server_overloaded", "server"],
  ["internal_server_error", "server"],
  ["http_connection_failed", "connection"],
  ["response_stream_connection_failed", "connection"],
  ["response_stream_disconnected", "connection"],
  ["context_window_exceeded", "own"],
  ["invalid_prompt", "own"],
]);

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
    else if (row.type === "turn.started") progress.resumed();
    else if (row.type === "error") {
      // Codex goes on trying only where a request got no answer, or one that it takes for passing.
      const text = textOf(row.message);
      progress.retried({ text, kind: kindOfStatusIn(text) ?? "connection" });
    } else if (row.type === "turn.failed") progress.finished({ text: textOf(asObject(row.error).message) });
    else if (row.type === "turn.completed") progress.finished();
  };
}

/** Codex prints only the words of the error that ended it. Its kind is in the session that it has saved by now. */
export async function readCodexError({ home, progress }: Pick<Setting, "home" | "progress">): Promise<void> {
  const error = progress.result?.error;
  if (!error) return;
  for (const path of new Bun.Glob(".codex/sessions/**/*.jsonl").scanSync({ cwd: home, dot: true })) {
    const file = Bun.file(join(home, path));
    const tail = await file.slice(Math.max(0, file.size - SESSION_TAIL_BYTES)).text();
    for (const line of tail.split("\n")) {
      const saved = asObject(asObject(asObject(parseJson(line)).payload).error);
      if (saved.message === error.text) error.kind ??= kindOfInfo(saved.codex_error_info);
    }
  }
}

/** It is a name, or an object whose one key is the name and whose value may hold a status. */
function kindOfInfo(info: unknown): Trouble["kind"] {
  const [name, details] = Object.entries(asObject(info))[0] ?? [info];
  const status = asObject(details).http_status_code;
  return typeof status === "number" ? kindOfStatus(status) : CODEX_ERRORS.get(name);
}
