import { asObject, asText, type JsonObject, parseJson } from "../../../system/json.ts";
import type { Place } from "../../formats/transcript.ts";
import { byExitCode, type Outcome } from "../call-book.ts";
import { type Reading, UNNAMED_SUBAGENT } from "../reading.ts";
import { asNumber, objectsIn, textOf } from "../values.ts";
import { backgroundTask, claudeOutcome } from "./outcome.ts";

export interface ClaudeResults {
  result(block: JsonObject, row: JsonObject, place: Place, at: number | null): void;
  /** A `<task-notification>`, as a session file holds it. */
  notice(text: string, at: number | null): void;
  taskEnded(task: unknown, status: unknown, summary: unknown, at: number | null): void;
}

/** Joins results to their calls, and follows a background command to the notice or the poll that ends it. */
export function claudeResults({ calls, spawned }: Reading): ClaudeResults {
  const callOfTask = new Map<unknown, string>();

  function end(task: unknown, status: unknown, code: number | null, endedAt: number | null): void {
    const id = callOfTask.get(task);
    if (id === undefined || status === "running" || status === undefined) return;
    const byStatus: Outcome = { result: status === "completed" ? "ok" : "failed" };
    const ended = code === null ? byStatus : byExitCode(code);
    const stopped = status === "killed" || status === "stopped";
    // It stays held, since its output is read only afterwards.
    if (calls.waiting(id)?.result !== "unknown") return;
    calls.amend(id, { ...(stopped ? { result: "interrupted" } : ended), endedAt });
  }

  function poll(tool: string, input: string, output: string, at: number | null): void {
    const args = asObject(parseJson(input));
    const task = args.task_id ?? args.bash_id ?? args.shell_id;
    if (/Kill|Stop/.test(tool)) {
      end(task, "killed", null, at);
      return;
    }
    const framing = output.split(/<(?:stdout|stderr|output)>/, 1)[0] ?? "";
    calls.extend(callOfTask.get(task) ?? "", { output: `\n${output}` });
    end(task, tagged(framing, "status"), asNumber(parseJson(tagged(framing, "exit_code") ?? "")), at);
  }

  const taskEnded: ClaudeResults["taskEnded"] = (task, status, summary, at) => {
    const code = /exit code (-?\d+)\)?$/.exec(asText(summary) ?? "")?.[1];
    end(task, status, code === undefined ? null : Number(code), at);
  };

  return {
    taskEnded,
    notice: (text, at) =>
      taskEnded(tagged(text, "task-id"), tagged(text, "status"), tagged(text, "summary"), at),
    result(block, row, place, at) {
      const id = String(block.tool_use_id);
      const call = calls.waiting(id);
      if (!call || call.output !== null) return;
      const details = asObject(row.toolUseResult ?? row.tool_use_result);
      const output = textOf(block.content);
      const outcome = claudeOutcome(call.kind, output, block.is_error === true, details);
      const denied =
        row.toolDenialKind ??
        objectsIn(row.tool_result_meta).find((meta) => meta.id === id)?.non_execution_kind;
      if (denied && outcome.result === "failed") outcome.result = "refused";
      if (outcome.background) {
        callOfTask.set(backgroundTask(output, details), id);
        calls.answer(id, outcome);
        return;
      }
      calls.settle(id, { ...outcome, endedAt: at });
      if (outcome.result !== "ok") return;
      if (/^(?:Task|Agent)$/.test(call.tool)) spawned.set(asText(details.agentId) ?? UNNAMED_SUBAGENT, place);
      if (/^(?:(?:Bash|Task)Output|Kill(?:Shell|Bash)|TaskStop)$/.test(call.tool))
        poll(call.tool, call.input, output, at);
      if (call.tool === "Read") {
        const task = /([^\\/]+)\.output$/.exec(call.input)?.[1];
        calls.extend(callOfTask.get(task) ?? "", { ...outcome, output: `\n${output}` });
      }
    },
  };
}

function tagged(text: string, tag: string): string | undefined {
  return new RegExp(`<${tag}>(.*?)</${tag}>`, "s").exec(text)?.[1];
}
