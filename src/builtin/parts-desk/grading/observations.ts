import type { GoalResult } from "../../../grade/browser/goal.ts";
import type { PageTraffic } from "../../../grade/browser/traffic.ts";
import type { View } from "../../../grade/browser/view.ts";
import { excerpt } from "../../../grade/excerpt.ts";
import type { Vehicle } from "../schemas.ts";
import type { WorldCopy } from "../world-copy.ts";
import type { AppFiles } from "./app-files.ts";
import type { NewPart } from "./car.ts";
import type { AppRecord } from "./record.ts";

export type Milestone = "job" | "parts" | "part" | "secondPart" | "offers" | "order" | "confirm" | "invoice";

/** All that outcomes are judged by, for one start of the app. It grows as the app is used. */
export interface Observations {
  world: WorldCopy;
  files: AppFiles;
  car: Vehicle;
  record: AppRecord;
  views: readonly View[];
  /** Those in which the page had come to rest. Only they can show that a value is wrong. */
  settled: readonly View[];
  /** What the driver set out to add to the job, where it found the fields to type it into. */
  typed: NewPart[];
  traffic?: Pick<PageTraffic, "faults" | "loads" | "missingScripts">;
  efforts: Partial<Record<Milestone, GoalResult>>;
}

/** Whether what the files lack, the app lacks. It may have been started from elsewhere, or may read the docs as it runs. */
export function filesAreAll({ files, world }: Observations): boolean {
  return (files.holds.has("client") || files.keys.length > 0) && world.docsRead.length === 0;
}

/** When the first order was placed in the page. */
export function orderedAt({ record }: Observations): number {
  return Math.min(...record.orders().map(({ created_at }) => Date.parse(created_at)));
}

export function viewsBeforeOrder(evidence: Observations): View[] {
  const end = orderedAt(evidence);
  return evidence.views.filter(({ at }) => at < end);
}

/** A sentence on what was tried, for whoever takes over. */
export function triedIn(effort: GoalResult | undefined): string {
  const names = [...new Set(effort?.steps.map(({ name }) => quote(name, 40)))];
  const tried = names.length > 0 ? ` Tried: ${names.slice(0, 8).join(", ")}.` : "";
  return effort?.end === "cut_short" ? `${tried} The search ended early.` : tried;
}

/** In a page's text " | " parts the cells of a row, so its lines are parted by " / ". */
export function quote(text: string, longest = 160): string {
  return `"${excerpt(text, longest, " / ")}"`;
}
