import type { HarborTrial } from "../../../evidence/harbor-trial.ts";
import { type Attempt, FULL_REWARD } from "../../../formats/attempt.ts";
import { maskKeys } from "../../../secrets/mask.ts";
import type { HarborAgent } from "./agent.ts";

const TIMED_OUT = "AgentTimeoutError";
const EXITED = "NonZeroAgentExitCodeError";
/** The endings that an agent brings on itself. Any other exception is the environment's, whatever the reward. */
const OWN_DOING = [
  ...[TIMED_OUT, EXITED, "AgentSafetyRefusalError", "ContentPolicyViolationError"],
  ...["ContextWindowExceededError", "ContextLengthExceededError"],
  ...["OutputTokenExceededError", "OutputLengthExceededError"],
];

export type HarborVerdict = Pick<Attempt, "status" | "reason" | "timedOut"> & { partialReward?: boolean };

/** By the rules of `run`. `modelSpoke` is undefined where nothing shows it either way. */
export function verdictOn(
  { result, grade }: HarborTrial,
  agent: HarborAgent,
  modelSpoke: boolean | undefined,
): HarborVerdict {
  if (!result) return voided("The trial has no result.json: it is still running, or Harbor was stopped.");
  const exceptions = [result, ...(result.step_results ?? [])].flatMap((part) => part.exception_info ?? []);
  const { exception_type: ending, exception_message: message } =
    exceptions.find(({ exception_type }) => !OWN_DOING.includes(exception_type)) ?? exceptions[0] ?? {};
  const exception = `${ending}${message ? `: ${quoted(message)}` : ""}`;
  const rewards = result.verifier_result?.rewards ?? {};
  const timedOut = ending === TIMED_OUT;

  if (
    grade?.status === "void" &&
    (!ending || ending === "RewardFileNotFoundError" || OWN_DOING.includes(ending))
  )
    return voided(grade.reason ?? "The verifier met a fault.");
  // The message of this one holds the trial's own path, which would make each a cause of its own.
  if (ending === "RewardFileNotFoundError") return voided(`The verifier wrote no reward (${ending}).`);
  if (ending && !OWN_DOING.includes(ending)) return voided(`Harbor reports ${exception}.`);
  if (modelSpoke === false && (timedOut || ending === EXITED))
    return voided(`The agent ended before its model said anything (${ending}).`);
  if (agent.connectsToMcp && (grade?.mcpConnected === false || rewards.mcp_connected === 0))
    return voided("The agent never connected to the Docs MCP.");
  if (timedOut) return { status: "fail", timedOut };

  const names = Object.keys(rewards);
  if (names.length === 0)
    return voided(ending ? `There is no reward, after ${exception}.` : "There is no reward.");
  if (rewards.undetermined === 1)
    return { status: "undetermined", reason: grade?.reason ?? "The grader could not decide." };
  const reward = names.length === 1 ? Object.values(rewards)[0] : rewards.reward;
  if (reward === undefined)
    return { status: "undetermined", reason: 'It has several rewards, and none is named "reward".' };
  return reward >= FULL_REWARD ? { status: "pass" } : { status: "fail", partialReward: reward > 0 };
}

function voided(reason: string): HarborVerdict {
  return { status: "void", reason };
}

/** A failed command's message goes on to quote the command and all that it printed. */
function quoted(message: string): string {
  const [line = ""] = Bun.stripANSI(message.slice(0, 4000)).trim().split("\n");
  return maskKeys(line.replace(/^(Command failed \(exit -?\d+\)):.*/, "$1"))
    .slice(0, 200)
    .replace(/[.\s]+$/, "")
    .toWellFormed();
}
