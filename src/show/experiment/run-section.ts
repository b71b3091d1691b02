import type { RunSummary } from "../../score/experiment/run-summary.ts";
import type { TotalCost } from "../../score/experiment/total-cost.ts";
import { nameList } from "../../system/text/name-list.ts";
import { count, grouped } from "../../system/text/plural.ts";
import { masked } from "../masked.ts";
import { atLeast, dollars } from "../score-cells.ts";
import type { Section } from "../section.ts";

export function whoSection(runs: readonly RunSummary[]): Section[] {
  const items = runs.flatMap(runSection).map(({ title, notes = [] }) => [title, ...notes]);
  return items.length > 0 ? [{ title: "Who built, ran and judged", items }] : [];
}

export function refusedNotes(refusedHosts: RunSummary["refusedHosts"]): string[] {
  const hosts = refusedHosts.map(({ host, attempts }) => `${host} (${count(attempts, "attempt")})`);
  return hosts.length > 0
    ? [
        `Hosts that the attempts asked for and were refused: ${nameList(hosts, 5)}. If the task needs one, start a new run with --allow HOST.`,
      ]
    : [];
}

export function runSection({ path, experiment, total, models, judges, refusedHosts }: RunSummary): Section[] {
  const refused = refusedNotes(refusedHosts);
  if (!experiment) {
    const notes = [...(total.costUsd === null ? [] : [costSentence(total)]), ...refused];
    return notes.length > 0 ? [{ title: path, notes }] : [];
  }
  const { name, done, planned, agent, agents, createdAt, shards, harbor } = experiment;
  const builders = agents?.map((each) => `${each.label}, which is ${each.agent}`).join("; and by ") ?? agent;
  const progress =
    done < planned
      ? `unfinished, ${grouped(done)} of ${count(planned, "attempt")}`
      : count(planned, "attempt");
  const day = new Date(createdAt).toJSON()?.slice(0, 10);
  const since = day ? ` from ${day}` : "";
  const some = shards?.missing.length ? `${shards.present.length} of ` : "";
  const split = shards ? `, in ${some}${count(shards.of, "shard")}` : "";
  const notes = [
    `Built by ${masked(builders) || "an unnamed agent"}${models.length > 0 ? `. The transcripts name ${models.join(", ")}` : ""}.`,
    harbor ? `Run by Harbor${since}, in its environment ${harbor}.` : `Run by pdesk${since}${split}.`,
    confinementText(experiment),
    ...refused,
    experiment.tunnel === true &&
      "The docs also had a public address, for a web tool that fetches from its maker's servers.",
    experiment.sharedUpstream &&
      "The attempts shared one upstream and ran one at a time, so later ones could see earlier ones' records.",
    judges.length > 0 ? `Judged by ${judges.join(", ")}.` : "No check or review is recorded.",
    costSentence(total),
  ];
  return [{ title: `${name}: ${progress}`, notes: notes.filter((note) => note !== false) }];
}

/** Null where no cost is known. */
export function totalText({ costUsd, lowerBound }: TotalCost): string | null {
  return costUsd === null ? null : atLeast(lowerBound, dollars(costUsd));
}

function costSentence(total: TotalCost): string {
  const amount = totalText(total);
  if (amount === null)
    return "Total cost: not known, as no attempt has a price. `pdesk run --price` gives one.";
  const { voidsUsd, debriefsUsd, unknown, lowerBound, userPrices } = total;
  const joined = (parts: (string | false)[]): string => parts.filter(Boolean).join(" and ");
  const parts = joined([
    voidsUsd > 0 && `${dollars(voidsUsd)} for voids`,
    debriefsUsd > 0 && `${dollars(debriefsUsd)} for debriefs`,
  ]);
  const missing = joined([
    unknown.attempts > 0 && count(unknown.attempts, "attempt"),
    unknown.debriefs > 0 && count(unknown.debriefs, "debrief"),
  ]);
  const prices = userPrices.map(
    ({ input, output, cacheRead, cacheWrite }) =>
      `input $${input}, output $${output}, cache read $${cacheRead}, cache write $${cacheWrite}`,
  );
  return [
    `Total cost: ${amount}${parts && `, with ${parts}`}.`,
    lowerBound &&
      `The whole cost of ${missing || "the unfinished attempts that were set aside"} is not known.`,
    prices.length > 0 && `--price gave, for a million tokens: ${prices.join("; and ")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function confinementText({
  confinement,
  allow,
  harbor,
  shards,
}: NonNullable<RunSummary["experiment"]>): string {
  if (harbor) return "Unconfined by pdesk: the agent could reach whatever Harbor let it.";
  if (confinement === "none")
    return `Unconfined${shards ? " in at least one shard" : ""}: the agent could reach the machine's files and the whole network.`;
  if (!allow)
    return `The agent was kept from other files by ${confinement}, but it could reach the whole network.`;
  const opened = allow.length > 0 ? ` --allow opened ${allow.join(", ")}.` : "";
  return `The agent was confined by ${confinement}, files and network.${opened}`;
}
