import type { Check } from "../../../formats/check.ts";

export interface Finding extends Pick<Check, "status" | "observed"> {
  /** What the verdict takes for granted: that the sandbox saw every call, or that the app had the right secret. */
  restsOn?: "proxy" | "secret";
}

export const pass = (observed: string): Finding => ({ status: "pass", observed });
export const fail = (observed: string): Finding => ({ status: "fail", observed });
export const undetermined = (observed: string): Finding => ({ status: "undetermined", observed });
/** A failure that an app which reaches the API by another way would show too. */
export const failUnseen = (observed: string): Finding => ({ status: "fail", observed, restsOn: "proxy" });
