import type { Fault } from "../../record/formats/fault.ts";
import type { Prices } from "../../record/formats/money.ts";
import type { ProviderSummary } from "../../record/formats/provider.ts";
import type { Tokens } from "../../record/formats/transcript.ts";
import type { Confinement, Enclosure } from "../../system/process/confinement.ts";
import type { ToInstall } from "./install.ts";

export interface AgentChoice {
  /** `claude`, `codex`, `acp:CMD` or `cmd:CMD`. */
  agent: string;
  model?: string;
  /** The user's, which decide a run's cost in place of what its transcript states. */
  prices?: Prices;
  /** A command line that goes on with the conversation of a run, in place of the agent's own way. */
  resumeCommand?: string;
  /** Added to the allow-listed environment. */
  env: Record<string, string>;
  confinement: Confinement;
}

export interface Assignment {
  prompt: string;
  workspace: string;
  /** A folder that does not exist yet. The run's transcript goes there, with what the agent printed beside it. */
  record: string;
  /** The arm's own variables, and the account's. Undefined takes one away. */
  env: Record<string, string | undefined>;
  docsMcpUrl?: string;
  /**
   * pdesk's search tools, which the agent knows as the MCP server `search`; a command finds the address in
   * PDESK_SEARCH_MCP_URL. The agent's own web search and fetch are then off, and a way round them is contamination.
   */
  searchMcpUrl?: string;
  /** Settles, with the reason, if those tools stop working. The agent is then stopped. */
  searchFailed?: Promise<string>;
  /** The sandbox, where there is one. Docs that are fetched from anywhere else are then contamination. */
  sandboxUrl?: string;
  /** The same docs at a public address. A web tool that fetches from its maker's servers may be on for that host alone. */
  publicDocsUrl?: string;
  /** The API behind that sandbox, whose own address is a way round the arm. */
  upstreamUrl?: string;
  /** Whether the trial's network takes a production URL to that sandbox. */
  leadsToSandbox?(url: string): boolean;
  /** For a caller that must reach the agent's servers. Otherwise the run has one of its own. */
  enclosure?: Enclosure;
  /** Adds what the task has downloaded already to the new HOME. */
  fillHome?(home: string, workspace: string, signal: AbortSignal): Promise<void>;
  /** The arm's skills and instructions. */
  installs?: ToInstall;
  /** Paths within the workspace that the agent was told not to read, as tested against a path or a command. */
  offLimits?: { what: string; isIn(text: string): boolean };
  /** Holds the run's HOME after it has ended, so that it can be resumed. */
  keptIn?: AsyncDisposableStack;
  timeoutMs: number;
  signal: AbortSignal;
}

/** Every process of the run has ended, and its record is masked. The workspace is as the agent left it. */
export interface AgentRun {
  /** What ended it, unless that was the agent itself or its time limit. */
  fault?: Fault;
  timedOut: boolean;
  claim: "done" | "failed" | null;
  /** Its last message, masked. For a command that prints no known agent's records: its stdout, less any lines of JSON. */
  lastWords?: string;
  startedAt: number;
  endedAt: number;
  tokens: Tokens | null;
  costUsd: number | null;
  /** As its row stores them. */
  contamination: string[];
  /** It was given pdesk's search tools, and searched or fetched without them. */
  bypassedSearchTools?: boolean;
  /** Hosts that it asked for, and that the confinement refused. */
  refusedHosts?: string[];
  /**
   * Sends one more prompt in the same conversation, once, while `keptIn` lasts. The agent is confined as before, but has
   * no sandbox or MCP server, and nothing is added to the record. Absent where the run left no way to go on.
   */
  resume?(prompt: string, timeoutMs: number): Promise<Reply>;
}

/** What came of one more prompt. Its figures leave out the run before it. */
export interface Reply extends Pick<AgentRun, "fault" | "timedOut" | "costUsd"> {
  /** Masked. Empty where none came. */
  answer: string;
  tokens: number | null;
}

/** A text that an agent is given, or can see without looking for it. */
export interface Exposed {
  /** As it reads in a sentence, such as "the variable PATH". */
  place: string;
  text: string;
}

export interface Agent extends Pick<AgentChoice, "prices"> {
  /** Its name, version, model and settings, for the experiment's manifest. It holds no secret and no scratch path. */
  about: Record<string, unknown>;
  /** Whether it can be given an MCP server, and is then expected to connect to it. */
  connectsToMcp: boolean;
  /** Whether pdesk knows a way to go on with its conversation. An ACP agent may still turn out to offer none. */
  canResume: boolean;
  /** Where a trial with these variables would send its requests. Throws where the user's provider cannot be used. */
  providers(env: Assignment["env"]): ProviderSummary[];
  /** Throws exit 3, with the remedy, where its login would end before that much work does. It makes no request. */
  requireLogin(
    env: Assignment["env"],
    work: { rounds: number; timeoutMs: number },
    signal: AbortSignal,
  ): Promise<void>;
  /**
   * Sends one short prompt from a trial's own environment. Throws exit 3, with the remedy, where the agent could not
   * reach its model, or could not take the MCP server that `needsMcp` names.
   */
  checkLogin(env: Assignment["env"], signal: AbortSignal, needsMcp?: "docs" | "search"): Promise<void>;
  /** All that a trial would hand it besides the prompt and the workspace. Nothing is started. */
  exposure(env: Assignment["env"]): Promise<Exposed[]>;
  /** Throws only when `signal` aborts. */
  run(assignment: Assignment): Promise<AgentRun>;
}
