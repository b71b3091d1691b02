import { asObject } from "../../../system/json.ts";
import { describeRequest, type Request } from "../tools.ts";
import { type CodexOutput, codexOutput } from "./outcome.ts";
import { resultsIn, scriptError } from "./script-output.ts";
import { callsInScript } from "./script-source.ts";

export interface EndedScript {
  source: string;
  printed: string;
  /** `completed`, `failed` or `terminated`, if the file says. */
  ending: string | undefined;
  /** The kinds of its calls that the file records by themselves. */
  recorded: ReadonlySet<Request["kind"]>;
}

export interface InnerCall extends CodexOutput {
  request: Request;
}

interface Planned {
  request: Request;
  /** It runs a command or polls one, and so has a result with an exit code or a session. */
  isCommand: boolean;
  /** False for a command that is put together as the script runs. */
  isSpelledOut: boolean;
}

/** Pairs the calls in a script's source with the results that it printed. `isWhole` means that no failure can be hidden. */
export function innerCalls({ source, printed, ending, recorded }: EndedScript): {
  calls: InnerCall[];
  isWhole: boolean;
} {
  const written = callsInScript(source);
  const results = recorded.has("shell") ? [] : resultsIn(printed, source);
  const refusal = codexOutput(ending === "failed" ? scriptError(printed) : "").outcome;
  const all = (written ?? []).map(({ tool, args }) => plannedOf(tool, args));
  const unrecorded = all.filter(({ request }) => !recorded.has(request.kind));

  // A script that failed made no call after the one that was refused, or after its last result.
  const isRefused = refusal.result === "refused";
  const stop = refusal.output?.startsWith("apply_patch")
    ? unrecorded.find(({ request }) => request.kind === "edit")
    : unrecorded.filter(({ isCommand }) => isCommand)[results.length];
  const stopped = stop && ending === "failed" && (isRefused || results.length > 0);
  const made = stopped ? unrecorded.slice(0, unrecorded.indexOf(stop)) : unrecorded;

  const commands = made.filter(({ isCommand }) => isCommand);
  const isPaired = commands.length === results.length;
  const unsorted = { output: printed, cutShort: codexOutput(printed).outcome.cutShort };
  const lines = commands.filter(({ request, isSpelledOut }) => request.kind === "shell" && isSpelledOut);
  const calls = made.flatMap((call): InnerCall | [] => {
    const { request } = call;
    if (request.kind === "edit") return { request, outcome: ending === "completed" ? { result: "ok" } : {} };
    if (request.kind === "mcp") return { request, outcome: all.length === 1 ? unsorted : {} };
    if (!call.isCommand || !call.isSpelledOut) return [];
    const result = isPaired ? results[commands.indexOf(call)] : undefined;
    if (result || request.kind !== "shell") return { request, outcome: unsorted, ...result };
    // Nothing says which of the commands printed what, so they stand as one call.
    const input = lines.map((each) => each.request.input).join("\n");
    return call === lines.at(-1) ? { request: { ...request, input }, outcome: unsorted } : [];
  });
  if (stopped && isRefused) calls.push({ request: stop.request, outcome: refusal });

  const isRead = written !== undefined || ending === "failed";
  return { calls, isWhole: isRead && isPaired && made.every(({ isSpelledOut }) => isSpelledOut) };
}

function plannedOf(tool: string | undefined, args: unknown): Planned {
  const { cmd, command } = asObject(args);
  const request = describeRequest(tool ?? "", args);
  return {
    request,
    isCommand: /^(?:exec_command|shell(?:_command)?|write_stdin)$/.test(request.tool),
    isSpelledOut: tool !== undefined && (request.kind !== "shell" || (cmd ?? command) !== undefined),
  };
}
