import type { Check } from "../record/formats/check.ts";

/** What any grader makes of one check, or of one step of it. */
export interface Verdict extends Pick<Check, "status" | "observed"> {
  /** What it takes for granted: that the sandbox saw every call, or that the app had the right secret. */
  restsOn?: "proxy" | "secret";
}

export const pass = (observed: string): Verdict => ({ status: "pass", observed });
export const fail = (observed: string): Verdict => ({ status: "fail", observed });
export const undetermined = (observed: string): Verdict => ({ status: "undetermined", observed });

/** A failure that an app which reaches the API by another way would show too. */
export const failUnseen = (observed: string): Verdict => ({ ...fail(observed), restsOn: "proxy" });

/** A failure becomes undetermined where something other than the app may be its cause. `doubt` says what, in a sentence. */
export function excused(verdict: Verdict, doubt: string | undefined): Verdict {
  return verdict.status === "fail" && doubt !== undefined
    ? undetermined(`${verdict.observed} ${doubt}`)
    : verdict;
}
