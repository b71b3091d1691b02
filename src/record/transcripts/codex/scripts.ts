import { asObject, asText, parseJson } from "../../../system/json.ts";
import type { Place } from "../../formats/transcript.ts";
import type { Outcome } from "../call-book.ts";
import type { Reading } from "../reading.ts";
import type { Request } from "../tools.ts";
import { digest } from "../values.ts";
import { innerCalls } from "./script-calls.ts";
import { scriptOutput } from "./script-output.ts";
import type { ExecSessions } from "./sessions.ts";

const HIDDEN =
  "Codex ran commands from a script that does not show each with its exit code, so failed commands may be missed. `codex exec --json` prints them.";

interface Script {
  id: string;
  source: string;
  place: Place;
  startedAt: number | null;
  turn: string | undefined;
  /** The turn that had last been charged when it began. */
  before: string | undefined;
  printed: string;
  recorded: Set<Request["kind"]>;
}

export interface CodexScripts {
  /** Sees every request, and follows those that start a script or wait for one. */
  requested(id: string, request: Request, place: Place, startedAt: number | null, turn?: string): void;
  answered(id: string, text: string, at: number | null): void;
  /** Sees each call that a script made and that the file records. True if it ends one that is already listed. */
  recorded(request: Request, session: unknown, outcome: Outcome): boolean;
  end(): void;
}

/** In code mode the model writes scripts that call its tools. Where only the script is recorded, its calls are read from it. */
export function codexScripts(reading: Reading, sessions: ExecSessions): CodexScripts {
  const { calls } = reading;
  /** By the call whose answer will tell of it, or while none is open, by its cell. */
  const live = new Map<string, Script>();
  /** Commands that were listed before they ended, by session or else by command line. */
  const unended = new Map<unknown, string>();
  let recordsCommands = false;
  let isHiding = false;

  function finish(script: Script, ending: string | undefined, endedAt: number | null): void {
    const inner = innerCalls({ ...script, ending });
    const { place, startedAt } = script;
    const turn = script.turn ?? calls.chargedSince(script.before);
    isHiding ||= !inner.isWhole;
    for (const [index, { request, outcome, session }] of inner.calls.entries()) {
      if (request.tool === "write_stdin") {
        sessions.polled(request.input, { outcome }, endedAt);
        continue;
      }
      // A file that records commands has each by now, unless it never ran or is still running.
      if (request.kind === "shell" && recordsCommands && !session) continue;
      const id = `${script.id}.${index + 1}`;
      calls.open(id, { ...request, place, startedAt, turn, scope: digest(request.input) });
      if (session) sessions.started(session, id);
      if (request.kind === "shell" && outcome.result === undefined) {
        unended.set(session ?? request.input, id);
        calls.answer(id, session ? outcome : { ...outcome, endedAt });
      } else calls.settle(id, { ...outcome, endedAt });
    }
  }

  return {
    requested(id, { tool, input }, place, startedAt, turn) {
      const args = asObject(parseJson(input));
      const source = asText(args.input) ?? input;
      if (tool === "exec") {
        const before = calls.lastCharged;
        live.set(id, { id, source, place, startedAt, turn, before, printed: "", recorded: new Set() });
      } else if (tool === "wait") move(live, `cell ${args.cell_id}`, id);
    },
    answered(id, text, at) {
      const script = live.get(id);
      const output = script && scriptOutput(text);
      if (output?.cell) move(live, id, `cell ${output.cell}`);
      else live.delete(id);
      if (!script || !(output || script.id !== id)) return;
      script.printed += `${output?.printed ?? ""}\n`;
      if (!output?.cell) finish(script, output?.ending, at);
    },
    recorded({ kind, input }, session, outcome) {
      recordsCommands ||= kind === "shell";
      const key = unended.has(session) ? session : input;
      const id = kind === "shell" ? unended.get(key) : undefined;
      if (id === undefined) for (const script of live.values()) script.recorded.add(kind);
      else calls.settle(id, outcome);
      unended.delete(key);
      return id !== undefined;
    },
    end() {
      for (const [key, script] of live) if (key !== script.id) finish(script, undefined, null);
      if (isHiding && !recordsCommands) reading.hidesCalls = HIDDEN;
      calls.releaseAll();
    },
  };
}

function move(scripts: Map<string, Script>, from: string, to: string): void {
  const script = scripts.get(from);
  if (script && scripts.delete(from)) scripts.set(to, script);
}
