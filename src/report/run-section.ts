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
  const { name, done, planned, agent, confinement, createdAt, shards } = experiment;
  const progress =
    done < planned
      ? `unfinished, ${grouped(done)} of ${count(planned, "attempt")}`
      : count(planned, "attempt");
  const notes = [
    `Built by ${masked(agent) || "an unnamed agent"}${models.length > 0 ? `. The transcripts name ${models.join(", ")}` : ""}.`,
    `Run by pdesk from ${new Date(createdAt).toJSON()?.slice(0, 10)}, ${shards ? `in ${shards.missing.length > 0 ? `${shards.present.length} of ` : ""}${count(shards.of, "shard")}, ` : ""}${confinement === "none" ? "with no confinement" : `confined by ${confinement}`}.`,
    judges.length > 0 ? `Judged by ${judges.join(", ")}.` : "Nobody has judged it.",
  ];
  return [{ title: `${name}: ${progress}`, notes }];
}
