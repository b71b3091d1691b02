import { availableParallelism, totalmem } from "node:os";
import type { Confinement } from "../system/process/confinement.ts";
import type { Plan } from "./plan.ts";

/** More at once would soon meet the rate limit of a model's provider. */
const MOST_UNASKED = 4;
/** An agent, its app and a browser. */
const BYTES_A_JOB = 2 * 2 ** 30;

/** How many attempts run at once, and what the user should know of that. `asked` is `--jobs`. */
export function chooseJobs(
  { kind, upstream }: Pick<Plan, "kind" | "upstream">,
  confinement: Pick<Confinement, "kind" | "ownPorts">,
  asked: number | undefined,
): { jobs: number; warning?: string } {
  const isConfined = confinement.kind !== "none";
  const alone = [
    upstream === "shared" && "they share the state of your API. Give the scenario a setup or an api.command",
    upstream === "fixed port" &&
      "each starts your API on the same port. Have api.command listen on $PORT, and remove api.upstream",
    isConfined && !confinement.ownPorts && "this system cannot give each a network of its own",
  ].find(Boolean);
  if (alone)
    return { jobs: 1, ...((asked ?? 1) > 1 && { warning: `Trials run one at a time, since ${alone}.` }) };

  const risk = [
    !isConfined &&
      kind === "scenario" &&
      "Unconfined agents that run at once share this machine's ports, and may get in each other's way.",
    upstream === "calls back" &&
      "While several trials run, your API cannot deliver webhooks to their apps. If the task needs that, use --jobs 1.",
  ].find(Boolean);
  const memory = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  const suits = Math.max(1, Math.min(MOST_UNASKED, availableParallelism(), Math.floor(memory / BYTES_A_JOB)));
  const jobs = asked ?? (risk ? 1 : suits);
  return { jobs, ...(risk && jobs > 1 && { warning: risk }) };
}
