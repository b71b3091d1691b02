import type { Diagnosis } from "../record/formats/doctor.ts";
import { terminalTable } from "./table.ts";

export function diagnosisForTerminal({ version, system, checks }: Diagnosis): string {
  const rows = checks.map(({ id, status, neededFor, observed, remedy }) => [
    id,
    status,
    remedy === null ? observed : [observed, `Needed for: ${neededFor}.`, `Remedy: ${remedy}`],
  ]);
  return [
    `pdesk ${version} on ${system}`,
    terminalTable(["Check", "Status", "Found"], rows),
    "serve, score and report need none of these. No login or key was tried: `pdesk run` does that before its first trial.",
  ].join("\n\n");
}
