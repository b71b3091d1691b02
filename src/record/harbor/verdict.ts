import { maskKeys } from "../../system/secrets/mask.ts";
import { type Attempt, FULL_REWARD } from "../formats/attempt.ts";
import { type FaultEffect, statusOf } from "../formats/fault.ts";
import type { ModelError } from "../transcripts/model-error.ts";
import type { HarborAgent } from "./agent.ts";
import type { HarborTrial } from "./trial.ts";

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

export type HarborVerdict = Pick<Attempt, "status" | "reason" | "timedOut"> & { partialReward?: boolean };

/** By the rules of `run`. `modelSpoke` is undefined where nothing shows it either way. */
export function verdictOn(
  { result, grade }: HarborTrial,
  agent: HarborAgent,
  modelSpoke: boolean | undefined,
  modelError: ModelError | undefined,
): HarborVerdict {
  if (!result)
    return {
      status: "void",
      reason: "The trial has no result.json: it is still running, or Harbor was stopped.",
    };
  const exceptions = [result, ...(result.step_results ?? [])].flatMap((part) => part.exception_info ?? []);
  const { exception_type: ending, exception_message: message } =
    exceptions.find(({ exception_type }) => !OWN_DOING.includes(exception_type)) ?? exceptions[0] ?? {};
  const rewards = result.verifier_result?.rewards ?? {};
  const timedOut = ending === TIMED_OUT;
  // The message of this one holds the trial's own path, which would make each a cause of its own.
  const lacksReward = ending === "RewardFileNotFoundError";
  const reported = `Harbor reports ${ending}${message ? `: ${quoted(message)}` : ""}.`;
  const isNamedByWords = NAMED_BY_WORDS.test(message ?? "");
  const isOwn =
    ending === undefined || OWN_DOING.includes(ending) || (isNamedByWords && modelError === "own");
  const hasBegun = Boolean(result.agent_execution?.started_at) || Boolean(result.step_results?.length);

  const faults: (FaultEffect & { reason: string })[] = [];
  const add = (cause: FaultEffect["cause"], reason: string): unknown => faults.push({ cause, reason });
  if (isNamedByWords && modelError && modelError !== "own") add("outside", reported);
  else if (!isOwn && !lacksReward) {
    const byTheApi = !isNamedByWords && OF_THE_MODELS_API.includes(ending);
    add(byTheApi || !hasBegun || modelSpoke === false ? "outside" : "unknown", reported);
  }
  if (grade?.status === "void") add("outside", grade.reason ?? "The verifier met a fault.");
  if (modelSpoke === false && (timedOut || ending === EXITED))
    add("outside", `The agent ended before its model said anything (${ending}).`);
  if (agent.connectsToMcp && (grade?.mcpConnected === false || rewards.mcp_connected === 0))
    add("outside", "The agent never connected to the Docs MCP.");
  if (grade?.doubt !== undefined) add("unknown", grade.doubt);

  const names = Object.keys(rewards);
  const reward = names.length === 1 ? Object.values(rewards)[0] : rewards.reward;
  const isOpen = rewards.undetermined === 1 || reward === undefined;
  const checked = isOpen ? "undetermined" : reward >= FULL_REWARD ? "pass" : "fail";
  const { status, fault } = statusOf({ faults, timedOut, checked });
  if (fault) return { status, reason: fault.reason, ...(timedOut && status !== "void" && { timedOut }) };
  if (timedOut) return { status, timedOut };
  if (!isOpen) return { status, partialReward: status === "fail" && reward > 0 };
  if (rewards.undetermined === 1) return { status, reason: grade?.reason ?? "The grader could not decide." };
  if (names.length > 0) return { status, reason: 'It has several rewards, and none is named "reward".' };
  return { status, reason: `There is no reward${ending ? `, after ${ending}` : ""}.` };
}

/** A failed command's message goes on to quote the command and all that it printed. */
function quoted(message: string): string {
  const [line = ""] = Bun.stripANSI(message.slice(0, 4000)).trim().split("\n");
  return maskKeys(line.replace(/^(Command failed \(exit -?\d+\)):.*/, "$1"))
    .slice(0, 200)
    .replace(/[.\s]+$/, "")
    .toWellFormed();
}
