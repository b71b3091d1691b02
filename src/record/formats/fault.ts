import { isDiskFault, PdeskError, reasonOf } from "../../system/error.ts";
import type { AttemptStatus } from "./attempt.ts";
import type { VerdictStatus } from "./check.ts";

/** All that `statusOf` needs to know of a fault. */
export interface FaultEffect {
  /**
   * Only `outside` voids: the model's API ended the run for a reason of its own, or pdesk has seen for itself that the
   * work cannot have caused it. Anything less is `unknown`.
   */
  cause: "outside" | "unknown";
  /** The agent lacked a tool that its arm promises, so even a pass shows nothing. */
  changedTask?: boolean;
}

/** The ways in which an agent's run can end badly, and their causes. */
export const AGENT_FAULTS = {
  quota: "outside",
  auth: "outside",
  connection: "outside",
  server: "outside",
  model: "outside",
  refused: "outside",
  mcp: "outside",
  searchMcp: "outside",
  silent: "outside",
  start: "outside",
  declared: "outside",
  unexplained: "unknown",
  stalled: "unknown",
  mute: "unknown",
  lostMcp: "unknown",
  lostSearchMcp: "unknown",
  pdesk: "unknown",
} as const satisfies Record<string, FaultEffect["cause"]>;

export type AgentFaultCode = keyof typeof AGENT_FAULTS;

/** The reasons of the `environment_fault` events that put an attempt in doubt. */
export const SANDBOX_FAULTS = ["upstream_down", "rate_limited", "internal_error"] as const;

/**
 * Something other than the work itself that went wrong in an attempt. show/fault.ts words each code, and
 * docs/reference/voids.md says what each does to the attempt's status.
 */
export type Fault = FaultEffect &
  (
    | { code: AgentFaultCode; agent: string; loginRemedy: string; detail: string }
    | { code: (typeof SANDBOX_FAULTS)[number] | "disk_full" }
    | { code: "never_connected"; server: "docs" | "search" }
    /** `kind` and `detail` are the failure as the search ledger stores it. */
    | { code: "search_failed"; kind: string; detail: string; remedy: string }
    /** `greeting_failed` is an unexplained ending, after which a prompt with no work in it failed too. */
    | { code: "error" | "greeting_failed"; error: PdeskError }
    | { code: "crash"; detail: string; ofDisk: boolean }
  );

/** Why a grade is undetermined. `workspace` is the path that the fault's words may hold. */
export type Undecided =
  | { code: "no_grader" }
  | { code: "open_checks"; names: string[] }
  | { code: "not_checked"; fault: Fault; workspace: string }
  /** The rest are met only by the verifier of a Harbor task. */
  | { code: "trial_not_collected" | "sandbox_ended_early" | "app_not_collected" | "app_not_unpacked" }
  | { code: "verifier_failed"; error: PdeskError };

/** For anything that was thrown in an attempt. */
export function faultFrom(error: unknown, cause: Fault["cause"]): Fault {
  if (error instanceof PdeskError) return { code: "error", cause, error };
  return { code: "crash", cause, detail: reasonOf(error), ofDisk: isDiskFault(error) };
}

/** Whether the fault is that a file could not be written. */
export function isUnwritable(fault: Fault): boolean {
  return fault.code === "crash" ? fault.ofDisk : fault.code === "error" && fault.error.code === "unwritable";
}

/** All that is known of how a round of work went. */
interface RoundFacts<Of extends FaultEffect> {
  /** What went wrong before or while the agent worked, the likeliest cause of its ending first. */
  faults: readonly Of[];
  isRepair?: boolean;
  timedOut?: boolean;
  /** What the checks said, or the fault that kept them from saying. Absent where they were not run. */
  checked?: VerdictStatus | Of;
}

/**
 * The one place that decides an attempt's status. A void is replaced, so if failing work could bring one on, every rate
 * would rise. It therefore takes a fault that is known to lie outside the work. Any other fault leaves a pass
 * standing, and makes a failure undetermined. `fault` is the one that decided, if one did.
 */
export function statusOf<Of extends FaultEffect>({
  faults,
  isRepair,
  timedOut,
  checked,
}: RoundFacts<Of>): {
  status: AttemptStatus;
  fault?: Of;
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
