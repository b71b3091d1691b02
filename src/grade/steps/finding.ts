import { fail, type Finding as Plain } from "../finding.ts";

export { fail, pass, undetermined } from "../finding.ts";

export interface Finding extends Plain {
  /** What the verdict takes for granted: that the sandbox saw every call, or that the app had the right secret. */
  restsOn?: "proxy" | "secret";
}

/** A failure that an app which reaches the API by another way would show too. */
export const failUnseen = (observed: string): Finding => ({ ...fail(observed), restsOn: "proxy" });
