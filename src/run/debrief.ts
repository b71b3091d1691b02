import { writeDebrief } from "../record/debrief-file.ts";
import type { DebriefState } from "../record/formats/debrief.ts";
import type { Charge } from "../record/formats/money.ts";
import { faultText } from "../show/fault.ts";
import { reasonOf } from "../system/error.ts";
import { progress } from "../system/log.ts";
import { duration } from "../system/text/duration.ts";
import type { Agent, AgentRun } from "./agents/agent.ts";
import question from "./debrief-question.txt" with { type: "text" };
import type { Plan, RunRequest } from "./plan.ts";
import type { Task, Trial } from "./task.ts";

/** Or the time limit of the work, where that is less. */
const DEBRIEF_LIMIT_MS = 5 * 60_000;

export function debriefState(
  { tasks, arms }: Plan,
  agents: readonly Agent[],
  { debrief }: RunRequest,
): DebriefState {
  if (debrief === false) return "off";
  if (!tasks.some((task) => arms.some((arm) => task.servesDocs?.(arm)))) return "no_docs";
  const asked = agents.filter(({ canResume }) => canResume).length;
  return asked === agents.length ? "on" : asked > 0 ? "some" : "needs_command";
}

/**
 * Asks the agent, in the conversation of its work, what was wrong in the docs, and stores the answer. It gives
 * what this took. Nothing that goes wrong in it is an error, because the attempt is already recorded.
 */
export async function debrief(
  { resume }: AgentRun,
  task: Task,
  { folder, signal }: Trial,
): Promise<Charge | undefined> {
  const none = (why: string): void => progress(`no debrief. ${why}`);
  if (!resume) {
    none("The agent has no session that it can take up again.");
    return undefined;
  }
  progress("asking the agent about the docs");
  const timeoutMs = Math.min(DEBRIEF_LIMIT_MS, task.timeoutMs);
  try {
    const { answer, tokens, costUsd, fault, timedOut } = await resume(question, timeoutMs);
    if (answer !== "" || tokens) writeDebrief(folder, { format: 1, answer, tokens, costUsd });
    if (timedOut) none(`No answer came in ${duration(timeoutMs)}.`);
    else if (answer === "") none(fault ? faultText(fault) : "The agent gave no answer.");
    return { tokens, costUsd };
  } catch (error) {
    none(signal.aborted ? "The run was stopped." : `It could not be asked: ${reasonOf(error)}.`);
    return undefined;
  }
}
