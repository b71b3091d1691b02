import { resolve } from "node:path";
import { environmentError, PdeskError } from "../error.ts";
import { warn } from "../log.ts";
import { type Confinement, UNCONFINED } from "./confinement.ts";

/** What the user chose with `--allow` and `--unconfined`. */
export interface ConfinementChoice {
  allow?: readonly string[];
  unconfined?: boolean;
}

/**
 * The confinement of this machine, which has been seen to work. Having none is exit 3.
 * `hidden` stays out of sight even within what is shown, and need not exist yet.
 */
export async function findConfinement(
  hidden: readonly string[],
  { allow = [], unconfined }: ConfinementChoice = {},
): Promise<Confinement> {
  const secret = [
    ...hidden.map((path) => resolve(path)),
    ...(Bun.isStandaloneExecutable ? [process.execPath] : []),
    // npm puts the source, with its reference apps, among the toolchains that are shown.
    ...(process.env.PDESK_NPM_PACKAGE ? [process.env.PDESK_NPM_PACKAGE] : []),
  ];
  if (unconfined) return { ...UNCONFINED, hidden: secret };
  if (process.platform === "linux") return (await import("./bubblewrap.ts")).bubblewrap(secret, allow);
  if (process.platform === "darwin") return (await import("./seatbelt.ts")).seatbelt(secret, allow);
  throw environmentError("unsupported_system", "Confinement needs Linux or macOS.", "Run it in WSL.");
}

/** For an agent, which never gets the user's rights unless the user says so. */
export function requireConfinement(
  hidden: readonly string[],
  choice: ConfinementChoice,
  what = "The agent",
): Promise<Confinement> {
  return findConfinement(hidden, choice).catch((error: unknown) => {
    if (!(error instanceof PdeskError) || error.code === "unsupported_system") throw error;
    throw environmentError(
      error.code,
      `${what} cannot be closed off from your files and network. ${error.message}`,
      `${error.remedy} On a machine that you can throw away, --unconfined runs it with your own rights.`,
    );
  });
}

/** For an app that the user hands in, which is still started where it cannot be confined. */
export function confinementIfPossible(
  hidden: readonly string[],
  choice: ConfinementChoice,
): Promise<Confinement> {
  return findConfinement(hidden, choice).catch((error: unknown) => {
    if (!(error instanceof PdeskError) || error.code === "unsupported_system") throw error;
    warn(`The app runs with your own rights. ${error.message} ${error.remedy}`);
    return findConfinement(hidden, { unconfined: true });
  });
}
