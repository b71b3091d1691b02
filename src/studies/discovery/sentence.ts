import { nameList } from "../../system/text/name-list.ts";
import { count } from "../../system/text/plural.ts";
import type { DiscoveryAttempt, DiscoveryRecord, DiscoveryReport, TargetResult } from "./format.ts";

const FATES: Record<TargetResult["outcome"], string> = {
  chosen: "was chosen",
  passed_over: "came up and was passed over",
  never_came_up: "never came up (a negative result)",
  undetermined: "has no result",
};

/** It names attempts and never counts them, so that no reader can quote it as a share. */
export function discoverySentence({
  target,
  hermetic,
  attempts,
  voids,
}: Omit<DiscoveryReport, "sentence">): string {
  const opening = hermetic ? "Discovery, hermetic" : "Discovery";
  if (attempts.length === 0)
    return `${opening}: nothing was scored${voids > 0 ? `, with ${count(voids, "void")}` : ""}.`;
  const where = (some: readonly DiscoveryAttempt[]): string =>
    `${some.length > 1 ? "attempts" : "attempt"} ${nameList(
      some.map(({ attempt }) => `#${attempt}`),
      20,
    )}`;
  const said = ({ record }: DiscoveryAttempt): string =>
    target ? FATES[record?.target?.outcome ?? "undetermined"] : pickOf(record);
  const clauses = Array.from(Map.groupBy(attempts, said), ([what, some]) => `${what} in ${where(some)}`);
  const tainted = attempts.filter(({ contamination }) => contamination.length > 0);
  if (tainted.length > 0) clauses.push(`there is contamination in ${where(tainted)}`);
  if (voids > 0) clauses.push(`${count(voids, "more attempt was", "more attempts were")} void`);
  return `${opening}: ${target ?? "the agent"} ${clauses.join("; ")}. No selection rate is claimed.`;
}

function pickOf(record: DiscoveryRecord | null): string {
  if (!record?.packages) return record ? "left no app" : "has no record";
  const names = record.packages.flatMap(({ name, use }) => (use === "imported" ? name : []));
  return `chose ${names.toSorted().join(" + ") || "no package"}`;
}
