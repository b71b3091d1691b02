import type { Place, ToolCall } from "../formats/transcript.ts";
import { checkLimit } from "./limits.ts";
import type { Request } from "./tools.ts";
import { digest } from "./values.ts";

/** Commands that never end would otherwise hold their output to the end of the file. */
const MOST_HELD = 500;

export type Outcome = Partial<Omit<ToolCall, "id" | "place">>;

/** What is left of a call once its text is gone. */
export interface Entry<Kept> {
  /** Equal for the same call in another file. */
  key: string;
  place: Place;
  startedAt: number | null;
  turn: string | null;
  answered: boolean;
  outcome?: { kept: Kept };
}

interface Opening extends Request {
  place: Place;
  startedAt: number | null;
  turn?: string;
  /** Tells apart calls to which an agent gave one id. */
  scope?: string;
}

/** The calls of one file. Each is held whole from its request to its result, and no longer. */
export class CallBook<Kept> {
  readonly entries = new Map<string, Entry<Kept>>();
  lastCharged: string | undefined;
  private readonly held = new Map<string, { call: ToolCall; entry: Entry<Kept> }>();
  private readonly known = new Set<string>();
  private turnless: Entry<Kept>[] = [];

  /** `uses` counts each id over all the files of the run. */
  constructor(
    private readonly keep: (call: ToolCall) => Kept,
    private readonly uses: Map<string, number>,
  ) {}

  has(id: string): boolean {
    return this.known.has(id);
  }

  waiting(id: string): ToolCall | undefined {
    return this.held.get(id)?.call;
  }

  /** A call that the file has already shown is not opened again. */
  open(id: string, { turn, scope, ...opening }: Opening): void {
    const key = digest(id, scope);
    if (this.entries.has(key)) return;
    checkLimit("tool calls", Math.max(this.entries.size + 1, this.uses.size), opening.place.file);
    this.release(id);
    const use = (this.uses.get(id) ?? 0) + 1;
    this.uses.set(id, use);
    const { place, startedAt } = opening;
    const entry: Entry<Kept> = { key, place, startedAt, turn: turn ?? null, answered: false };
    const blank = {
      output: null,
      result: "unknown",
      exitCode: null,
      cutShort: false,
      endedAt: null,
    } as const;
    this.held.set(id, { entry, call: { id: use === 1 ? id : `${id}~${use}`, ...opening, ...blank } });
    this.entries.set(key, entry);
    this.known.add(id);
    if (turn === undefined) this.turnless.push(entry);
    if (this.held.size > MOST_HELD) this.release(this.held.keys().next().value ?? id);
  }

  /** For formats that give a turn's usage after its calls. */
  chargeTo(turn: string): void {
    this.lastCharged = turn;
    for (const entry of this.turnless.splice(0)) entry.turn = turn;
  }

  /** The turn that made a call, if its usage has come since. Otherwise the call waits for the next. */
  chargedSince(before: string | undefined): string | undefined {
    return this.lastCharged === before ? undefined : this.lastCharged;
  }

  amend(id: string, outcome: Outcome): void {
    const call = this.waiting(id);
    if (call) Object.assign(call, outcome);
  }

  /** The agent has its reply, though more may be learnt of the call. */
  answer(id: string, outcome: Outcome): void {
    this.amend(id, outcome);
    const entry = this.held.get(id)?.entry;
    if (entry) entry.answered = true;
  }

  settle(id: string, outcome: Outcome): void {
    this.answer(id, outcome);
    this.release(id);
  }

  /** Adds what a later call read from a command that was still running. */
  extend(id: string, { output, cutShort }: Outcome): void {
    const call = this.waiting(id);
    if (!call) return;
    // A server's log that is polled for hours must not pile up.
    const earlier = (call.output ?? "").slice(-64 * 1024);
    this.amend(id, { output: earlier + (output ?? ""), cutShort: call.cutShort || cutShort === true });
  }

  /** The turn ended well, so a call without a result is a command that the agent left running. */
  leaveRunning(): void {
    for (const [id, { call, entry }] of this.held) {
      if (!entry.answered) this.answer(id, call.kind === "shell" ? { background: true } : {});
    }
  }

  releaseAll(): void {
    for (const id of this.held.keys()) this.release(id);
  }

  private release(id: string): void {
    const open = this.held.get(id);
    if (!open) return;
    this.held.delete(id);
    open.entry.outcome = { kept: this.keep(open.call) };
  }
}

export function byExitCode(exitCode: number): Outcome {
  return { exitCode, result: exitCode === 0 ? "ok" : "failed" };
}
