import { availableParallelism, totalmem } from "node:os";
import type { RunWarning } from "../show/run-warning.ts";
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
): { jobs: number; warning?: RunWarning } {
  const isConfined = confinement.kind !== "none";
  const lacksPorts = isConfined && !confinement.ownPorts ? "no own ports" : undefined;
  const because = upstream === "shared" || upstream === "fixed port" ? upstream : lacksPorts;
  if (because) return { jobs: 1, ...((asked ?? 1) > 1 && { warning: { code: "one_at_a_time", because } }) };

  const webhooks = upstream === "calls back" ? "webhooks_undelivered" : undefined;
  const risk = !isConfined && kind === "scenario" ? "ports_shared" : webhooks;
  const memory = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  const suits = Math.max(1, Math.min(MOST_UNASKED, availableParallelism(), Math.floor(memory / BYTES_A_JOB)));
  const jobs = asked ?? (risk ? 1 : suits);
  return { jobs, ...(risk && jobs > 1 && { warning: { code: risk } }) };
}
