import { asObject, parseJson } from "../../../system/json.ts";
import type { CallBook, Outcome } from "../call-book.ts";
import type { CodexOutput } from "./outcome.ts";

export interface ExecSessions {
  started(session: string, callId: string): void;
  /** Gives what `write_stdin` read to the command that it polled, and returns the outcome of the poll itself. */
  polled(args: string, read: CodexOutput, at: number | null): Outcome;
}

/** Commands that outlast their call. An exit code goes to the command alone, or one failure would count as two. */
export function execSessions(calls: CallBook<unknown>): ExecSessions {
  const callOfSession = new Map<string, string>();
  return {
    started: (session, callId) => void callOfSession.set(session, callId),
    polled(args, { outcome }, at) {
      const id = callOfSession.get(String(asObject(parseJson(args)).session_id)) ?? "";
      const { output, cutShort, result, exitCode } = outcome;
      calls.extend(id, outcome);
      if (exitCode !== undefined)
        calls.settle(id, { result, exitCode, endedAt: calls.waiting(id)?.endedAt ?? at });
      return { output, cutShort, result: "ok" };
    },
  };
}
