export type TimelineKind =
  "fetch" | "dead_end" | "api" | "api_error" | "delivery" | "missed_delivery" | "failure";

/** One event, or a run of like events. */
export interface TimelineEntry {
  at: number | null;
  kind: TimelineKind;
  text: string;
  count: number;
}
