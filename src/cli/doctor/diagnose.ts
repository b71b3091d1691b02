import { version } from "../../../package.json";
import type { Diagnosis, DoctorCheck, Health } from "../../record/formats/doctor.ts";
import { environmentError, PdeskError, reasonOf, usageError } from "../../system/error.ts";
import { NEEDS, type Need } from "./needs.ts";

/** By an error's code. Any other means that the thing is there and does not work. */
const HEALTH: Record<string, Health> = {
  no_browser: "missing",
  cloudflared_missing: "missing",
  no_bubblewrap: "missing",
  no_agent: "missing",
  no_login: "missing",
  login_ends: "missing",
  unsupported_provider: "unsupported",
  no_git: "missing",
  no_runtime: "missing",
  no_search_key: "missing",
  unsupported_system: "unsupported",
};

/** With no names, all is checked and only what is broken fails, since nobody needs all of it. What is named must be ok. */
export async function diagnose(names: readonly string[], signal: AbortSignal): Promise<Diagnosis> {
  const ids = NEEDS.map(({ id }) => id);
  const unknown = names.find((name) => !ids.includes(name.toLowerCase()));
  if (unknown !== undefined)
    throw usageError("usage", `There is no check named "${unknown}".`, `Use any of: ${ids.join(", ")}.`);
  const named = NEEDS.filter(({ id }) => names.some((name) => name.toLowerCase() === id));
  const checks = await Promise.all((named.length > 0 ? named : NEEDS).map((need) => examine(need, signal)));
  if (signal.aborted)
    throw environmentError("interrupted", "The checks were stopped.", "Nothing was judged.");
  const passed = checks.every(({ status }) => (named.length > 0 ? status === "ok" : status !== "broken"));
  return { format: 1, version, system: `${process.platform} ${process.arch}`, passed, checks };
}

async function examine({ id, neededFor, look }: Need, signal: AbortSignal): Promise<DoctorCheck> {
  try {
    return { id, status: "ok", neededFor, observed: await look(signal), remedy: null };
  } catch (error) {
    if (!(error instanceof PdeskError))
      return {
        id,
        status: "broken",
        neededFor,
        observed: `Could not be checked: ${reasonOf(error)}.`,
        remedy: "Mend that, and run `pdesk doctor` again.",
      };
    return {
      id,
      status: HEALTH[error.code] ?? "broken",
      neededFor,
      observed: error.message,
      remedy: error.remedy,
    };
  }
}
