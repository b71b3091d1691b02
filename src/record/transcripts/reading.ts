import { asText } from "../../system/json.ts";
import type { Place, TranscriptFile } from "../formats/transcript.ts";
import type { CallBook } from "./call-book.ts";
import { type Counts, signature, totalOf } from "./counts.ts";
import { LastMessages } from "./last-messages.ts";
import { checkLimit } from "./limits.ts";
import { describePlace, type Row } from "./rows/row.ts";

/** The usage of one request to a model. */
export interface Turn {
  counts: Counts;
  at: number | null;
  bySubagent?: boolean;
  /** Written before the reply had ended, so its output is too low. */
  early?: boolean;
  /** Stands for all that a fork's parent had spent. */
  inherited?: boolean;
}

/** A total that the agent worked out itself. */
export interface Statement {
  /** Equal for the same statement in another file. */
  key: string;
  counts: Counts;
  costUsd: number | null;
  /** The turns that it is known to include. */
  turns: string[];
  /** What it is known to add to earlier statements, where no turn is shown. */
  adds?: Counts;
  /** Statements of one series are readings of one running counter. */
  series?: string;
  /** It may include other statements, and only the arithmetic can tell. */
  mayInclude?: boolean;
}

/** Stands for a subagent that has no id, and so links no files. */
export const UNNAMED_SUBAGENT = "unnamed subagent";

/** A reason why the figures may be too low. */
export interface Gap {
  warning: string;
  cutOff: boolean;
}

/** All that is kept of one file. A format's reader fills it in. */
export class Reading<Kept = unknown> {
  session: string | null = null;
  /** The session that this one was forked or spawned from. */
  parent: string | null = null;
  isSubagent = false;
  /** Files that share one of these hold the same conversation. */
  readonly links = new Set<string>();
  /** Subagents whose usage is kept in other files, and those whose usage is kept here. */
  readonly spawned = new Map<string, Place>();
  readonly holds = new Set<string>();
  /** Paths that the file names as further parts of the run. */
  readonly references = new Map<string, Place>();
  readonly turns = new Map<string, Turn>();
  readonly statements: Statement[] = [];
  /** The session's cost, where it is stated apart from its tokens. */
  costUsd: number | null = null;
  readonly durations = new Map<string, number>();
  prompts: Map<string, number | null> | null = null;
  messages = new LastMessages();
  /** Each time at which the agent was seen at work. */
  readonly activity: number[] = [];
  startedAt: number | null = null;
  endedAt: number | null = null;
  sawFaultyUsage = false;
  readonly gaps: Gap[] = [];
  readonly notes = new Set<string>();
  /** Why the file cannot tell which calls failed. */
  hidesCalls: string | null = null;

  constructor(
    readonly about: TranscriptFile,
    /** Files of one ledger can be added up, and two ledgers of one conversation are rival accounts of it. */
    public ledger: string,
    readonly calls: CallBook<Kept>,
  ) {}

  sawModel(name: unknown): void {
    const model = asText(name);
    if (model && !this.about.models.includes(model)) this.about.models.push(model);
  }

  sawTime(at: number | null): void {
    if (at === null) return;
    this.startedAt = Math.min(at, this.startedAt ?? at);
    this.endedAt = Math.max(at, this.endedAt ?? at);
  }

  sawWork(at: number | null): void {
    this.sawTime(at);
    if (at !== null && at !== this.activity.at(-1)) this.activity.push(at);
  }

  sawPrompt(key: string, at: number | null): void {
    this.sawTime(at);
    this.prompts ??= new Map();
    if (!this.prompts.has(key)) this.prompts.set(key, at);
  }

  setTurn(key: string, turn: Turn): void {
    this.turns.set(key, turn);
    this.sawFaultyUsage ||= turn.counts.faulty === true;
    checkLimit("model turns", this.turns.size, this.about.file);
  }

  state(statement: Pick<Statement, "counts"> & Partial<Statement>): void {
    // A run that fails before any reply states zeros, which is no measurement.
    if (totalOf(statement.counts) === 0) return;
    this.sawFaultyUsage ||= statement.counts.faulty === true;
    this.statements.push({ key: signature(statement.counts), costUsd: null, turns: [], ...statement });
    checkLimit("stated totals", this.statements.length, this.about.file);
  }

  endsEarly(place: Place, why: string): void {
    // The durations of earlier results leave out the last stretch, which timestamps do not.
    if (why === NO_RESULT && this.startedAt !== null) this.durations.clear();
    this.gaps.push({ warning: lowerBoundWarning(place, why), cutOff: true });
  }

  lacksUsage(place: Place, why: string): void {
    this.gaps.push({ warning: lowerBoundWarning(place, why, "tokens"), cutOff: false });
  }
}

export const NO_RESULT = "the run has no result";
export const TOTALS_ONLY = "This output has totals but no tool calls. The agent's session file has both.";

export function lowerBoundWarning(place: Place, why: string, what: "figures" | "tokens" = "figures"): string {
  return `${describePlace(place)}: ${why}, so the ${what} are a lower bound.`;
}

export interface RowReader {
  row(row: Row): void;
  end?(last: Place): void;
}

export interface Format {
  name: string;
  agent: string;
  ledger: string;
  /** A format that would take some of its rows for its own. */
  resembles?: Format;
  /** True only for a row that no other format writes. */
  recognises(row: Row): boolean;
  reader(reading: Reading): RowReader;
}
