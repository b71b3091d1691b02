import { isDiskFault, PdeskError, reasonOf } from "../../system/error.ts";
import type { AttemptStatus } from "./attempt.ts";
import type { Verdict } from "./check.ts";

/** Something other than the work itself that went wrong in an attempt. docs/voids.md says what each does to its status. */
export interface Fault {
  /** The same for faults with the same likely cause. */
  kind: string;
  /**
   * `outside` is a finding, and the only thing that voids: the model's API ended the run for a reason of its own, or
   * pdesk has seen for itself that the work cannot have caused it. Anything less is `unknown`.
   */
  cause: "outside" | "unknown";
  /** The agent lacked a tool that its arm promises, so even a pass shows nothing. */
  changedTask?: boolean;
  reason: string;
  remedy: string;
}

/** For anything that was thrown in an attempt. */
export function faultFrom(error: unknown, cause: Fault["cause"]): Fault {
  if (error instanceof PdeskError)
    return { kind: error.code, cause, reason: error.message, remedy: error.remedy };
  return {
    kind: isDiskFault(error) ? "unwritable" : "pdesk",
    cause,
    reason: `pdesk could not go on with the attempt: ${reasonOf(error)}.`,
    remedy: "Check the disk and the temp folder.",
  };
}

/** All that is known of how a round of work went. */
export interface Round {
  /** What went wrong before or while the agent worked, the likeliest cause of its ending first. */
  faults: readonly Fault[];
  isRepair?: boolean;
  timedOut?: boolean;
  /** What the checks said, or the fault that kept them from saying. Absent where they were not run. */
  checked?: Verdict | Fault;
}

/**
 * The one place that can make an attempt void. A void is replaced, so if failing work could bring one on, every rate
 * would rise. It therefore takes a fault that is known to lie outside the work. Any other fault leaves a pass
 * standing, and makes a failure undetermined. `fault` is the one that decided, if one did.
 */
export function statusOf({ faults, isRepair, timedOut, checked }: Round): {
  status: AttemptStatus;
  fault?: Fault;
} {
  const outside = faults.find(({ cause }) => cause === "outside");
  // Only failed work reaches a repair.
  if (outside) return { status: isRepair ? "undetermined" : "void", fault: outside };

  const found = timedOut ? "fail" : (checked ?? "undetermined");
  const doubt = faults.find(({ changedTask }) => changedTask) ?? (found === "pass" ? undefined : faults[0]);
  if (doubt) return { status: "undetermined", fault: doubt };
  // Checks run the work, and how far they get depends on it, so no fault of theirs voids, whatever its cause.
  return typeof found === "string" ? { status: found } : { status: "undetermined", fault: found };
}
