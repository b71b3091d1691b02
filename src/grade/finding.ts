import type { Check } from "../record/formats/check.ts";

/** What a grader makes of one outcome. */
export type Finding = Pick<Check, "status" | "observed">;

export const pass = (observed: string): Finding => ({ status: "pass", observed });
export const fail = (observed: string): Finding => ({ status: "fail", observed });
export const undetermined = (observed: string): Finding => ({ status: "undetermined", observed });
