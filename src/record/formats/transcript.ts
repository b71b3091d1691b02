/** `input` leaves out cache reads and writes, `output` includes reasoning, and `total` is the sum of the four. */
export interface Tokens {
  input: number;
  cacheWrite: number;
  cacheRead: number;
  output: number;
  total: number;
  /** The run was cut off or usage records are missing, so more may have been spent. */
  lowerBound: boolean;
}

/** Where a person finds a call: by line in a file of JSON lines, by step in a single JSON document. */
export interface Place {
  file: string;
  line: number | null;
  step: number | null;
}

/** One use of a tool with its result, whichever agent made it. */
export interface ToolCall {
  /** The transcript's own id for it, or one made from its position. It survives moving or renaming the file. */
  id: string;
  place: Place;
  /** The agent's own name for the tool. */
  tool: string;
  /** `look` reads or searches local files. `fetch` is a built-in web tool. */
  kind: "shell" | "edit" | "look" | "fetch" | "mcp" | "other";
  /** The command line without its `bash -lc` wrapper, the edited or read paths, the URL, or else the arguments as JSON. */
  input: string;
  /** What the model was shown. Null where the transcript does not hold it. */
  output: string | null;
  /** `refused`: it never ran. `unknown`: it has no result, or the format does not say how it went. */
  result: "ok" | "failed" | "refused" | "interrupted" | "unknown";
  exitCode: number | null;
  /** The agent's own harness says that it shortened the output, or saved it to a file instead of showing it. */
  cutShort: boolean;
  /** Milliseconds since the epoch. The call ran somewhere between the two. */
  startedAt: number | null;
  endedAt: number | null;
  /** The agent went on while it ran, as with a server. `endedAt` is null unless the transcript shows its end. */
  background?: boolean;
  /** The agent asked to run it outside its own sandbox, which makes it another try than the same command inside. */
  unconfined?: true;
}

export interface TranscriptFile {
  file: string;
  format: string;
  agent: string;
  version: string | null;
  models: string[];
}

/** How many of a run's last messages are kept, and how many characters of each. */
export const MOST_MESSAGES = 10;
export const LONGEST_MESSAGE = 20_000;

/** One run, from all its files. A call's text is not held, only what the caller chose to keep of it. */
export interface Transcript<Kept> {
  files: TranscriptFile[];
  /** Null where no file has a usage record. */
  tokens: Tokens | null;
  /** Only where the transcript states it. */
  costUsd: number | null;
  startedAt: number | null;
  endedAt: number | null;
  /** The duration that the transcript states, or else the span of its timestamps. */
  durationMs: number | null;
  /** The part of that in which a finished agent waited for a person's next message. */
  waitingMs: number;
  /** Messages from a person, the first included. Null where the format does not show them. */
  prompts: number | null;
  /** The run or its file ends early. */
  cutOff: boolean;
  /** In the order they were made, subagents' included. */
  calls: KeptCall<Kept>[];
  /** False where a file gives totals only, or hides how commands went. A count of failures is then unknown. */
  callsKnown: boolean;
  /** Whether the `spent` figures are whole. Where they are not, a difference of two is a lower bound. */
  spentExact: boolean;
  /** The main agent's last message in each turn or round, in order. One that a conversation repeats is given once. */
  lastMessages: string[];
  warnings: string[];
}

export interface KeptCall<Kept> {
  kept: Kept;
  /** The run's total tokens up to and including the model turn that made this call, where usage is given by turn. */
  spent: number | null;
}
