export interface Range {
  low: number;
  high: number;
}

/** One measure over an arm's attempts. */
export interface Spread {
  n: number;
  /** Scored attempts with no figure, or only a lower bound. They are not among the `n`. */
  missing: number;
  mean: number;
  sd: number | null;
  min: number;
  q1: number;
  median: number;
  q3: number;
  max: number;
  /** 95%, for the mean. Null where the values do not vary. */
  interval: Range | null;
}

/** The one figure of a range whose ends agree. Otherwise it is not known yet. */
export function pointOf({ low, high }: Range): number | null {
  return low === high ? low : null;
}
