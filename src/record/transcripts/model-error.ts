import { existsSync } from "node:fs";
import { join } from "node:path";
import { asObject, type JsonObject, parseJson } from "../../system/json.ts";

/** Why a model's API ended a run. `own` is the agent's own doing: a full context, a limit of turns, a refusal. */
export type ModelError = "quota" | "auth" | "server" | "connection" | "model" | "own";

const TAIL_BYTES = 2 ** 18;
const STATUS = /(?:status(?: code)?|error(?: code)?|http(?:\/[\d.]+)?|"code")"?[:= ]+\(?([45]\d\d)\b/i;
/** Some gateways answer a conversation that has outgrown the model with a 500, or outgrown its rate limit with a 429. */
const OUTGROWN = /context[ _](window|length)|prompt is too long|request too large/i;

/** The HTTP statuses that a request seldom brings on itself. A 400 may be either a spent account or a bad request. */
const BY_STATUS = new Map<unknown, ModelError>([
  [401, "auth"],
  [402, "quota"],
  [403, "auth"],
  [407, "auth"],
  [408, "connection"],
  [429, "quota"],
]);

/** The values of Claude Code's `SDKAssistantMessageError` that say whose doing an error is. */
export const CLAUDE_ERRORS = new Map<unknown, ModelError>([
  ["authentication_failed", "auth"],
  ["oauth_org_not_allowed", "auth"],
  ["account_on_hold", "auth"],
  ["verification_required", "auth"],
  ["cloud_credential_error", "auth"],
  ["billing_error", "quota"],
  ["rate_limit", "quota"],
  ["overloaded", "server"],
  ["server_error", "server"],
  ["model_not_found", "model"],
  ["max_output_tokens", "own"],
]);

/** The values of its `TerminalReason` for which the conversation itself is to blame. */
const OWN_ENDINGS = new Set<unknown>([
  "prompt_too_long",
  "blocking_limit",
  "rapid_refill_breaker",
  "image_error",
  "malformed_tool_use_exhausted",
]);

/** The values of `codex_error_info` that say whose doing an error is. */
const CODEX_ERRORS = new Map<unknown, ModelError>([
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

export function kindOfStatus(status: unknown): ModelError | undefined {
  return typeof status === "number" && status >= 500 && status < 600 ? "server" : BY_STATUS.get(status);
}

/** For an agent that gives the status only within the text of its own error. */
export function kindOfStatusIn(text: string): ModelError | undefined {
  return kindOfStatus(Number(STATUS.exec(text)?.[1]));
}

/**
 * Words never make an error the API's own, but they can put that in doubt. A firewall or a content filter answers
 * 403 to what a conversation holds, such as a shell command.
 */
export function mayBeProvoked(text: string): boolean {
  return OUTGROWN.test(text) || STATUS.exec(text)?.[1] === "403";
}

/** For a `result` record of Claude Code's that is an error. */
export function kindOfClaudeResult(result: JsonObject): ModelError | undefined {
  const { subtype, terminal_reason, stop_reason, api_error_status, api_error } = result;
  if (
    String(subtype).startsWith("error_max") ||
    OWN_ENDINGS.has(terminal_reason) ||
    stop_reason === "refusal"
  )
    return "own";
  return api_error === "org_disabled_credential" ? "auth" : kindOfStatus(api_error_status);
}

/** Codex prints only the words of the error that ended it. Its kind is in the session that it saves below `folder`. */
export async function kindInCodexSessions(folder: string, text: string): Promise<ModelError | undefined> {
  if (!existsSync(folder)) return undefined;
  for (const path of new Bun.Glob("sessions/**/*.jsonl").scanSync({ cwd: folder })) {
    for (const row of await lastRecords(join(folder, path))) {
      const { message, codex_error_info: info } = asObject(asObject(row.payload).error);
      if (message !== text) continue;
      // It is a name, or an object whose one key is the name and whose value may hold a status.
      const [name, details] = Object.entries(asObject(info))[0] ?? [info];
      const status = asObject(details).http_status_code;
      return typeof status === "number" ? kindOfStatus(status) : CODEX_ERRORS.get(name);
    }
  }
  return undefined;
}

/** The records near the end of a file of JSON lines, the last first. A line that is no record gives an empty one. */
export async function lastRecords(path: string): Promise<JsonObject[]> {
  const file = Bun.file(path);
  const tail = await file.slice(Math.max(0, file.size - TAIL_BYTES)).text();
  return tail
    .split("\n")
    .map((line) => asObject(parseJson(line)))
    .reverse();
}
