import tQuantile from "@stdlib/stats-base-dists-t-quantile";

/** A p-value at or below this is significant, and every interval covers the rest: 95%. */
export const LEVEL = 0.05;

/** Far above the rounding of a sum of rates, and far below any difference that attempts can make. */
export const ROUNDING = 1e-10;

export function isSignificant(pValue: number): boolean {
  return pValue <= LEVEL + ROUNDING;
}

/** Student's t is the normal distribution, to eight digits, with this many degrees of freedom. */
export function normalQuantile(share: number): number {
  return tQuantile(share, 1e9);
}
