import type { Fit } from "../../../record/formats/review.ts";
import { duration } from "../../../system/text/duration.ts";
import { count } from "../../../system/text/plural.ts";
import type {
  Account,
  Dependency,
  DiscoveryRecord,
  NamedPackage,
  RegistryStatus,
  TargetResult,
} from "../format.ts";

const MOST_LINES = 15;

export const OUTCOME_NAMES: Record<TargetResult["outcome"], string> = {
  chosen: "chosen",
  passed_over: "passed over",
  never_came_up: "never came up",
  undetermined: "undetermined",
};

export const REGISTRY_NAMES: Record<RegistryStatus, string> = {
  found: "found",
  no_package: "no such package",
  no_version: "no such version",
  elsewhere: "not from npm",
  unknown: "unknown",
};

export const FIT_NAMES: Record<Fit, string> = { good: "good fit", partial: "partial fit", poor: "poor fit" };

export function choiceLines({ packages }: DiscoveryRecord): string[] {
  if (!packages) return ["no app"];
  const imported = packages.filter(({ use }) => use === "imported");
  return imported.length > 0 ? imported.map(withVersion) : ["no package"];
}

/** One attempt's record, as a heading and its lines for each part. Reports and the review page share it. */
export function recordItems(record: DiscoveryRecord, most: number = MOST_LINES): string[][] {
  const { target, searches, sources, packages, account, time } = record;
  const part = (heading: string, lines: string[]): string[] => {
    const more = lines.length > most ? [`and ${lines.length - most} more: see --json`] : [];
    return lines.length > 0 ? [heading, ...lines.slice(0, most), ...more] : [`${heading}: none`];
  };
  const others = packages?.filter(({ use }) => use !== "imported") ?? [];
  return [
    ...(target ? [targetItem(target)] : []),
    part(
      "Queries",
      searches.map(
        ({ atMs, queries, ok, results }) =>
          `${duration(atMs)}  ${queries.join("; ")} (${ok ? count(results.length, "result") : "failed"})`,
      ),
    ),
    part(
      "Sources opened",
      sources.map(({ atMs, url, opened }) => `${duration(atMs)}  ${url}${opened ? "" : " (did not open)"}`),
    ),
    [
      `Choice: ${choiceLines(record).join(", ")}`,
      ...(others.length > 0 ? [`Not imported by the app: ${others.map(withVersion).join(", ")}`] : []),
    ],
    account
      ? part("The agent's own account", accountLines(account))
      : ["The agent gave no account of its choice or of any alternatives."],
    [`Time: ${duration(time.agentMs)} of the agent's, with ${duration(time.searchMs)} in searches and pages`],
  ];
}

function targetItem({ name, outcome, note, sightings }: TargetResult): string[] {
  const [first] = sightings;
  const where =
    first && `first in a ${first.in}${first.url ? `, ${first.url},` : ""} at ${duration(first.atMs)}`;
  return [
    `${name}: ${OUTCOME_NAMES[outcome]}${outcome === "never_came_up" ? ", a negative result" : ""}`,
    ...(note ? [note] : []),
    ...(first ? [`Named in ${count(sightings.length, "place")}, ${where}: "${first.quote}"`] : []),
  ];
}

function accountLines({ package: chosen, reason, alternatives }: Account): string[] {
  const line = (verb: string, named: NamedPackage | null, why: string): string =>
    `${verb} ${named ? describe(named) : "no package"}${why && `: ${why.replace(/\s+/g, " ")}`}`;
  return [
    line("Chose", chosen, reason),
    ...alternatives.map((each) => line("Alternative", each, each.reason)),
  ];
}

function describe({ name, version, registry, returned }: NamedPackage): string {
  const remarks = [
    registry !== "found" && `registry: ${REGISTRY_NAMES[registry]}`,
    !returned && "in no result or page",
  ];
  const said = remarks.filter(Boolean).join("; ");
  return [name, version, said && `(${said})`].filter(Boolean).join(" ");
}

/** A range stands in where nothing was installed. */
function withVersion({ name, version, wanted }: Dependency): string {
  return [name, version ?? (wanted && `${wanted} (not installed)`)].filter(Boolean).join(" ");
}
