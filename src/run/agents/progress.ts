import type { AgentFaultCode } from "../../record/formats/fault.ts";
import type { ModelError } from "../../record/transcripts/model-error.ts";
import type { McpServer } from "./driver.ts";

/** An error as the agent itself reported it. What its commands print never becomes one. */
export interface ReportedError {
  text: string;
  /** Where the agent gave more than words. */
  kind?: AgentFaultCode | ModelError;
}

/** What an agent left running at its result, and will take up again when that ends. A job may be a server. */
type Unfinished = "subagent" | "job";

/** What a run has shown of itself so far. */
export class Progress {
  modelSpoke = false;
  /** A command that prints no known records may be at work without showing it. */
  isOpaque = false;
  /** The agent's last message to the user. */
  lastWords = "";
  /** The id by which its conversation can be taken up again. */
  session?: string;
  /** The failed requests since the model last spoke. */
  retrying?: ReportedError & { since: number; count: number };
  /** Set from the agent's result until it takes up work again. */
  result?: { error?: ReportedError; awaits?: Unfinished };
  mcpFailure?: { kind: AgentFaultCode; text: string };
  onChange = (): void => {};

  spoke(): void {
    this.modelSpoke = true;
    this.retrying = undefined;
    this.result = undefined;
    this.onChange();
  }

  retried(error: ReportedError): void {
    const { since = Date.now(), count = 0 } = this.retrying ?? {};
    this.retrying = { ...error, since, count: count + 1 };
    this.onChange();
  }

  resumed(): void {
    this.result = undefined;
    this.onChange();
  }

  finished(error?: ReportedError, awaits?: Unfinished): void {
    this.result = { error, awaits };
    this.onChange();
  }

  lostMcp(server: McpServer["name"], how: string): void {
    const [before, after] =
      server === "docs" ? (["mcp", "lostMcp"] as const) : (["searchMcp", "lostSearchMcp"] as const);
    this.mcpFailure ??= { kind: this.modelSpoke ? after : before, text: how };
    this.onChange();
  }
}
