import type { ProbeName } from "../serve/webhooks/probe/build.ts";
import type { ProbeResult, ProbeVerdict } from "../serve/webhooks/probe/judge.ts";
import { terminalTable } from "./table.ts";

export const DELIVERIES: Record<ProbeName, string> = {
  genuine: "genuine",
  odd_spacing: "odd spacing, non-ASCII",
  repeat: "repeat",
  two_signatures: "two signatures, one good",
  wrong_key: "wrong key",
  altered: "altered body",
  stale: "stale",
  future: "dated in the future",
  unsigned: "unsigned",
  truncated: "truncated signature",
};

const STATUSES: Record<ProbeResult["status"], string> = {
  pass: "pass",
  fail: "FAIL",
  warn: "warn",
  undetermined: "undetermined",
  not_applicable: "not applicable",
};

const HEADLINES: Record<ProbeVerdict["status"], string> = {
  pass: "The receiver passed",
  fail: "The receiver failed",
  undetermined:
    "No verdict, since some probes never reached the verifier. Check that it is up and not rate limited",
};

export function probeReport({ status, probes, mistakes }: ProbeVerdict): string {
  const rows = probes.map((probe) => [
    DELIVERIES[probe.name],
    probe.expected,
    STATUSES[probe.status],
    probe.observed,
  ]);
  const counts = [...Map.groupBy(probes, (probe) => STATUSES[probe.status].toLowerCase())]
    .map(([label, group]) => `${group.length} ${label}`)
    .join(", ");
  return [
    terminalTable(["Delivery", "Should", "Result", "Observed"], rows),
    [`${HEADLINES[status]}: ${counts}.`, ...mistakes.map(({ message }) => `- ${message}`)].join("\n"),
  ].join("\n\n");
}
