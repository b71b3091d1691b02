import { statSync } from "node:fs";
import { join } from "node:path";
import { asObject, type JsonObject } from "../../system/json.ts";
import {
  CLAUDE_ERRORS,
  kindInCodexSessions,
  kindOfClaudeResult,
  kindOfStatusIn,
  lastRecords,
  type ModelError,
  mayBeProvoked,
} from "../transcripts/model-error.ts";
import { textOf } from "../transcripts/values.ts";
import type { HarborTrial } from "./trial.ts";

/** Why the model's API ended a trial, by what Claude Code or Codex printed last. Harbor keeps that beside the trajectory. */
export async function modelErrorOf({ folder, result }: HarborTrial): Promise<ModelError | undefined> {
  if (!result?.exception_info) return undefined;
  const logs = join(folder, "agent");
  const printed = async (name: string): Promise<JsonObject[]> =>
    statSync(join(logs, name), { throwIfNoEntry: false })?.isFile() ? lastRecords(join(logs, name)) : [];
  const unlessProvoked = (kind: ModelError | undefined, text: string): ModelError | undefined =>
    kind !== "own" && mayBeProvoked(text) ? undefined : kind;

  const [ended, said] = (await printed("claude-code.txt")).filter(
    ({ type, parent_tool_use_id }) => (type === "result" || type === "assistant") && !parent_tool_use_id,
  );
  if (ended?.is_error === true)
    return unlessProvoked(kindOfClaudeResult(ended) ?? CLAUDE_ERRORS.get(said?.error), textOf(ended.result));

  const turn = (await printed("codex.txt")).find(({ type }) => String(type).startsWith("turn."));
  if (turn?.type !== "turn.failed") return undefined;
  const text = textOf(asObject(turn.error).message);
  return unlessProvoked((await kindInCodexSessions(logs, text)) ?? kindOfStatusIn(text), text);
}
