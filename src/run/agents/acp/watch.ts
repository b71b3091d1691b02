import { kindOfStatus } from "../../../record/transcripts/model-error.ts";
import { textOf } from "../../../record/transcripts/values.ts";
import { asObject, type JsonObject } from "../../../system/json.ts";
import { isGatewayError } from "../command/watch.ts";
import type { McpServer } from "../driver.ts";
import { KNOWN_AGENTS } from "../index.ts";
import type { Progress, ReportedError } from "../progress.ts";

const KEPT_TEXT = 200_000;
/** The protocol's own error code. */
const AUTH_REQUIRED = -32000;
const EXTENSIONS = KNOWN_AGENTS.flatMap(({ acp }) => acp ?? []);

export interface AcpWatch {
  notified(message: JsonObject): void;
  replied(reply: JsonObject): void;
  failed(error: JsonObject): void;
}

export function watchAcp(progress: Progress, servers: readonly McpServer[]): AcpWatch {
  const extensions = EXTENSIONS.map(({ watch }) => watch(progress, servers));
  /** Agents also send their own errors as text, so text alone does not prove that a model answered. */
  let worked = false;
  let messageId: unknown;

  function update(change: JsonObject): void {
    const kind = change.sessionUpdate;
    if (kind === "agent_message_chunk") {
      const earlier = change.messageId === messageId ? progress.lastWords : "";
      progress.lastWords = (earlier + textOf(asObject(change.content).text)).slice(-KEPT_TEXT);
      messageId = change.messageId;
    } else if (kind === "tool_call" || kind === "agent_thought_chunk" || kind === "plan") {
      worked = true;
      if (kind === "tool_call") progress.lastWords = "";
    } else return;
    progress.spoke();
  }

  function endsOn(error: ReportedError): void {
    if (!worked && error.text.includes(progress.lastWords.trim())) progress.modelSpoke = false;
    progress.finished(error);
  }

  return {
    notified({ method, params }) {
      // One prompt has one reply, so nothing that follows it reopens the run.
      if (progress.result) return;
      if (method === "session/update") update(asObject(asObject(params).update));
      else for (const notify of extensions) notify({ method, params });
    },
    replied({ stopReason, usage }) {
      const text = progress.lastWords.trim();
      const isOnlyAnError = !worked && !(Number(asObject(usage).outputTokens) > 0) && isGatewayError(text);
      if (isOnlyAnError) endsOn({ text });
      else if (stopReason === "cancelled")
        progress.finished({ text: "it cancelled its own turn", kind: "own" });
      else progress.finished();
    },
    failed({ code, message, data }) {
      // Gemini CLI gives the gateway's status as the code.
      const known = code === AUTH_REQUIRED ? "auth" : kindOfStatus(code);
      const more = data === undefined || "errorKind" in asObject(data) ? "" : ` ${JSON.stringify(data)}`;
      const named = EXTENSIONS.map(({ errorKind }) => errorKind(asObject(data))).find(Boolean);
      endsOn({ text: `${message}${more}`, kind: known ?? named });
    },
  };
}
