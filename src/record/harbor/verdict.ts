import { statSync } from "node:fs";
import { join } from "node:path";
import { asObject, type JsonObject } from "../../system/json.ts";
import { maskKeys } from "../../system/secrets/mask.ts";
import { type Attempt, FULL_REWARD } from "../formats/attempt.ts";
import { type FaultEffect, statusOf } from "../formats/fault.ts";
import {
  CLAUDE_ERRORS,
  kindInCodexSessions,
  kindOfClaudeResult,
  kindOfStatusIn,
  lastRecords,
  type ModelError,
  mayBeProvoked,
} from "../transcripts/model-error.ts";
import { textOf } from "../transcripts/values.ts";
import type { HarborAgent } from "./agent.ts";
import type { HarborResult, HarborTrial } from "./trial.ts";

const TIMED_OUT = "AgentTimeoutError";
const EXITED = "NonZeroAgentExitCodeError";
/** The endings that an agent brings on itself. */
const OWN_DOING = [
  ...[TIMED_OUT, EXITED, "AgentSafetyRefusalError", "ContentPolicyViolationError"],
  ...["ContextWindowExceededError", "ContextLengthExceededError"],
  ...["OutputTokenExceededError", "OutputLengthExceededError"],
];
/** The errors of the model's API that no work causes, by the names of Harbor and of LiteLLM. */
const OF_THE_MODELS_API = [
  ...["ApiRateLimitError", "ApiUsageLimitError", "ApiInternalServerError", "ApiOverloadedError"],
  ...[
    "ApiConnectionClosedError",
    "ApiResponseStalledError",
    "AgentAuthenticationError",
    "ModelNotFoundError",
  ],
  ...["RateLimitError", "AuthenticationError", "InternalServerError", "ServiceUnavailableError"],
  "APIConnectionError",
];
/**
 * Harbor names an agent's failed command by words anywhere in its output, such as "rate limit". The docs or the app
 * may have put them there, so such a name proves nothing.
 */
const NAMED_BY_WORDS = /^Command failed \(exit /;

/** Why one of Harbor's trials is void or undetermined. show/experiment/json.ts words each code. */
export type HarborReason =
  /** As the verifier of an exported task wrote it. */
  | { code: "stored"; text: string }
  | { code: "exception"; type: string; message: string | null }
  | { code: "model_silent"; exception: string }
  | { code: "no_reward"; exception?: string }
  | { code: "no_result" | "verifier_fault" | "mcp_not_connected" | "grader_undecided" | "several_rewards" };

export interface HarborVerdict extends Pick<Attempt, "status" | "timedOut"> {
  reason?: HarborReason;
  partialReward?: boolean;
}

/** What the agent's own files show of its model. Each is undefined where nothing shows it either way. */
export interface ModelSigns {
  modelSpoke?: boolean;
  modelError?: ModelError;
}

type HarborFault = FaultEffect & { reason: HarborReason };

/** A trial's status, by the rules of `pdesk run`. */
export function verdictOn(
  { result, grade }: HarborTrial,
  agent: HarborAgent,
  signs: ModelSigns,
): HarborVerdict {
  const exception = result && exceptionOf(result)?.exception_type;
  const timedOut = exception === TIMED_OUT;
  const rewards = result?.verifier_result?.rewards ?? {};

  const faults = result ? exceptionFaults(result, signs) : [];
  const add = (cause: FaultEffect["cause"], reason: HarborReason): unknown => faults.push({ cause, reason });
  if (!result) add("outside", { code: "no_result" });
  const ofVerifier: HarborReason | undefined =
    grade?.reason === undefined ? undefined : { code: "stored", text: grade.reason };
  if (grade?.status === "void") add("outside", ofVerifier ?? { code: "verifier_fault" });
  if (signs.modelSpoke === false && (timedOut || exception === EXITED))
    add("outside", { code: "model_silent", exception });
  if (agent.connectsToMcp && (grade?.mcpConnected === false || rewards.mcp_connected === 0))
    add("outside", { code: "mcp_not_connected" });
  if (grade?.doubt !== undefined) add("unknown", { code: "stored", text: grade.doubt });

  const names = Object.keys(rewards);
  const reward = names.length === 1 ? Object.values(rewards)[0] : rewards.reward;
  const isOpen = rewards.undetermined === 1 || reward === undefined;
  const checked = isOpen ? "undetermined" : reward >= FULL_REWARD ? "pass" : "fail";
  const { status, fault } = statusOf({ faults, timedOut, checked });
  if (fault) return { status, reason: fault.reason, ...(timedOut && status !== "void" && { timedOut }) };
  if (timedOut) return { status, timedOut };
  if (!isOpen) return { status, partialReward: status === "fail" && reward > 0 };
  if (rewards.undetermined === 1) return { status, reason: ofVerifier ?? { code: "grader_undecided" } };
  return {
    status,
    reason: names.length > 0 ? { code: "several_rewards" } : { code: "no_reward", exception },
  };
}

/** The exception that ended a trial or one of its steps. One that the agent did not bring on itself comes first. */
function exceptionOf(result: HarborResult): HarborResult["exception_info"] {
  const exceptions = [result, ...(result.step_results ?? [])].flatMap((part) => part.exception_info ?? []);
  return exceptions.find(({ exception_type }) => !OWN_DOING.includes(exception_type)) ?? exceptions[0];
}

/** The trial's exception as a fault, unless it is the agent's own doing. */
function exceptionFaults(result: HarborResult, { modelSpoke, modelError }: ModelSigns): HarborFault[] {
  const { exception_type: type, exception_message: message } = exceptionOf(result) ?? {};
  if (type === undefined) return [];
  const reason: HarborReason = { code: "exception", type, message: message ? gistOf(message) : null };
  const isNamedByWords = NAMED_BY_WORDS.test(message ?? "");
  if (isNamedByWords && modelError) return modelError === "own" ? [] : [{ cause: "outside", reason }];
  // A missing reward has a reason of its own, as Harbor's message for it holds the trial's path and so differs each time.
  if (OWN_DOING.includes(type) || type === "RewardFileNotFoundError") return [];
  const byTheApi = !isNamedByWords && OF_THE_MODELS_API.includes(type);
  const hasBegun = Boolean(result.agent_execution?.started_at) || Boolean(result.step_results?.length);
  return [{ cause: byTheApi || !hasBegun || modelSpoke === false ? "outside" : "unknown", reason }];
}

/** A failed command's message goes on to quote the command and all that it printed. */
function gistOf(message: string): string {
  const [line = ""] = Bun.stripANSI(message.slice(0, 4000)).trim().split("\n");
  return maskKeys(line.replace(/^(Command failed \(exit -?\d+\)):.*/, "$1"))
    .slice(0, 200)
    .replace(/[.\s]+$/, "")
    .toWellFormed();
}

/** Why the model's API ended a trial, by what Claude Code or Codex printed last. Harbor keeps that beside the trajectory. */
export async function modelErrorOf({ folder, result }: HarborTrial): Promise<ModelError | undefined> {
  if (!result?.exception_info) return undefined;
  const logs = join(folder, "agent");
  const printed = async (name: string): Promise<JsonObject[]> =>
    statSync(join(logs, name), { throwIfNoEntry: false })?.isFile() ? lastRecords(join(logs, name)) : [];
  const unlessProvoked = (kind: ModelError | undefined, text: string): ModelError | undefined =>
    kind !== "own" && mayBeProvoked(text) ? undefined : kind;

  const [ended, said] = (await printed("claude-code.txt")).filter(
    ({ type, parent_tool_use_id }) => (type === "result" || type === "assistant") && !parent_tool_use_id,
  );
  if (ended?.is_error === true)
    return unlessProvoked(kindOfClaudeResult(ended) ?? CLAUDE_ERRORS.get(said?.error), textOf(ended.result));

  const turn = (await printed("codex.txt")).find(({ type }) => String(type).startsWith("turn."));
  if (turn?.type !== "turn.failed") return undefined;
  const text = textOf(asObject(turn.error).message);
  return unlessProvoked((await kindInCodexSessions(logs, text)) ?? kindOfStatusIn(text), text);
}
