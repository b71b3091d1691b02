import { count, grouped } from "../formats/plural.ts";
import type { RunSummary } from "../formats/run-summary.ts";
import { masked } from "./masked.ts";
import type { Section } from "./section.ts";

export function whoSection(runs: readonly RunSummary[]): Section[] {
  const items = runs.flatMap(runSection).map(({ title, notes = [] }) => [title, ...notes]);
  return items.length > 0 ? [{ title: "Who built, ran and judged", items }] : [];
}

export function runSection({ experiment, models, judges }: RunSummary): Section[] {
  if (!experiment) return [];
  const { name, done, planned, agent, confinement, createdAt, shards, harbor } = experiment;
  const progress =
    done < planned
      ? `unfinished, ${grouped(done)} of ${count(planned, "attempt")}`
      : count(planned, "attempt");
  const day = new Date(createdAt).toJSON()?.slice(0, 10);
  const since = day ? ` from ${day}` : "";
  const some = shards?.missing.length ? `${shards.present.length} of ` : "";
  const split = shards ? `in ${some}${count(shards.of, "shard")}, ` : "";
  const confined = confinement === "none" ? "with no confinement" : `confined by ${confinement}`;
  const notes = [
    `Built by ${masked(agent) || "an unnamed agent"}${models.length > 0 ? `. The transcripts name ${models.join(", ")}` : ""}.`,
    harbor
      ? `Run by Harbor${since}, in its environment ${harbor}.`
      : `Run by pdesk${since}, ${split}${confined}.`,
    judges.length > 0 ? `Judged by ${judges.join(", ")}.` : "Nobody has judged it.",
  ];
  return [{ title: `${name}: ${progress}`, notes }];
}
