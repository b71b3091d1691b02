/** Holm's adjustment: held to 0.05, these give a 5% chance of any false finding among all the tests. */
export function holm(pValues: readonly number[]): number[] {
  const sorted = pValues.toSorted((a, b) => a - b);
  const scaled = sorted.map((pValue, rank) => Math.min(1, pValue * (sorted.length - rank)));
  return pValues.map((pValue) => Math.max(...scaled.slice(0, sorted.indexOf(pValue) + 1)));
}
