import { textOf } from "../../../record/transcripts/values.ts";
import { asObject, type JsonObject } from "../../../system/json.ts";
import { stateOf } from "../changed-files.ts";
import { watchClaude } from "../claude/watch.ts";
import { readCodexError, watchCodex } from "../codex/watch.ts";
import type { Launch, Setting } from "../driver.ts";
import { type McpServer, mcpServersOf } from "../mcp-servers.ts";
import type { Progress } from "../progress.ts";
import { isGatewayError } from "./own-error.ts";

/** EX_TEMPFAIL of sysexits.h. With it a command says that something outside its work went wrong. */
const TRY_AGAIN = 75;
const CANNOT_START = /^(bwrap: |(\/usr\/bin\/)?env: .*No such file)|bad interpreter/;

/** A command shows its run only if it prints a known agent's records. Otherwise there is little to go on. */
export function watchCommand(
  setting: Setting,
  program: string | undefined,
): Pick<Launch, "onRow" | "onText" | "onEnd"> {
  const { progress, workspace } = setting;
  const before = stateOf(workspace);
  let watch: Launch["onRow"] | undefined;
  let [lastLine, lines] = ["", 0];

  const neverStarted = (exitCode: number): boolean => {
    const isMissing = program !== undefined && lastLine.includes(`${program}: `) && exitCode >= 126;
    return lines === 1 && (isMissing || CANNOT_START.test(lastLine));
  };

  return {
    onRow(row) {
      watch ??= watcherFor(row, progress, mcpServersOf(setting));
      watch?.(row);
      [lastLine, lines] = [watch ? "" : JSON.stringify(row).slice(0, 2000), lines + 1];
    },
    onText(line) {
      [lastLine, lines] = [line, lines + 1];
    },
    async onEnd(exitCode) {
      const wrote = stateOf(workspace) !== before;
      progress.isOpaque = !watch;
      if (exitCode === TRY_AGAIN) {
        // The status may be that of a program which the work ran, and pdesk cannot check it.
        if (wrote) progress.spoke();
        progress.finished({ kind: wrote ? "unexplained" : "declared", text: lastLine || "exit status 75" });
      } else if (watch) await readCodexError(setting);
      else if (exitCode === undefined) {
        if (lines > 0 || wrote) progress.spoke();
      } else if (exitCode === 0 || wrote || !neverStarted(exitCode)) {
        progress.spoke();
        const mayBeTheModel = exitCode !== 0 && isGatewayError(lastLine);
        progress.finished(mayBeTheModel ? { kind: "unexplained", text: lastLine } : undefined);
      }
    },
  };
}

function watcherFor(
  row: JsonObject,
  progress: Progress,
  servers: readonly McpServer[],
): Launch["onRow"] | undefined {
  if (row.type === "thread.started") return watchCodex(progress, servers);
  if (row.type === "init" && "session_id" in row) return watchGemini(progress);
  const isClaudes = (row.type === "system" || row.type === "result") && "subtype" in row;
  return isClaudes ? watchClaude(progress, servers) : undefined;
}

function watchGemini(progress: Progress): Launch["onRow"] {
  return (row) => {
    if (row.role === "assistant" || row.type === "tool_use") progress.spoke();
    else if (row.type === "result")
      progress.finished(row.status === "success" ? undefined : { text: textOf(asObject(row.error).message) });
  };
}
