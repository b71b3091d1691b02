import type { PdeskError } from "../../system/error.ts";
import type { Redaction } from "../search/redaction.ts";
import type { ToolServer } from "../search/tool-server.ts";
import type { Observation, QuestionSlot } from "./format.ts";
import type { MarketReport } from "./market/format.ts";

interface SubjectRequest {
  slot: QuestionSlot;
  tools: ToolServer;
  /** The variables that send the provider's SDK through pdesk. */
  relayVariables: Record<string, string>;
  /** A folder for what the subject printed. It is no part of the capture. */
  record: string;
  redaction: Redaction;
  timeoutMs: number;
  signal: AbortSignal;
}

export interface SubjectReply
  extends Partial<Pick<Observation, "costUsd" | "tokens" | "contamination" | "leaks">> {
  /** A report that it printed. One that it submitted through the tools is known already. */
  report?: MarketReport;
  /** What went wrong, whether or not there is a report. */
  trouble?: string;
  /** Why there is no report, if none was submitted. */
  silence?: string;
  /** A fault that the next question would meet too. */
  fault?: PdeskError;
}

/** What is being evaluated: an agent with pdesk's tools, or the user's own system. */
export interface Subject {
  name: string;
  /** Equal for two starts with the same subject. */
  identity: unknown;
  warnings: string[];
  /** Before each question. Throws exit 3 where it could not answer, so that no question is spent on finding that out. */
  checkReady(
    asking: Pick<SubjectRequest, "timeoutMs" | "signal">,
    onProgress: (text: string) => void,
  ): Promise<void>;
  /** Throws only when the signal aborts. */
  ask(asking: SubjectRequest): Promise<SubjectReply>;
}
