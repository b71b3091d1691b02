/** The chances of `first`, `first + 1` and so on. */
export interface Distribution {
  first: number;
  chances: Float64Array;
}

/** Tails are dropped just before they would underflow, which keeps a sum over thousands of tasks narrow. */
const NEGLIGIBLE = 1e-290;

/** How many of `marked` items among `all` are in a draw of `drawn`. */
export function hypergeometric(all: number, marked: number, drawn: number): Distribution {
  const first = Math.max(0, drawn + marked - all);
  const last = Math.min(marked, drawn);
  const mode = Math.floor(((drawn + 1) * (marked + 1)) / (all + 2));
  const step = (from: number): number =>
    ((marked - from) * (drawn - from)) / ((from + 1) * (all - marked - drawn + from + 1));

  // Working outward from the mode by ratios needs no factorial, so nothing overflows.
  const chances = new Float64Array(last - first + 1);
  chances[mode - first] = 1;
  for (let at = mode, weight = 1; at < last; at++) {
    weight *= step(at);
    chances[at + 1 - first] = weight;
  }
  for (let at = mode - 1, weight = 1; at >= first; at--) {
    weight /= step(at);
    chances[at - first] = weight;
  }
  const total = chances.reduce((sum, weight) => sum + weight, 0);
  return trimmed({ first, chances: chances.map((weight) => weight / total) });
}

/** The distribution of the sum of two independent counts. */
export function convolve(long: Distribution, short: Distribution): Distribution {
  const [left, right] = [long.chances, short.chances];
  const chances = new Float64Array(left.length + right.length - 1);
  for (let shift = 0; shift < right.length; shift++) {
    const weight = right[shift] ?? 0;
    for (let at = 0; at < left.length; at++)
      chances[at + shift] = (chances[at + shift] ?? 0) + weight * (left[at] ?? 0);
  }
  return trimmed({ first: long.first + short.first, chances });
}

function trimmed({ first, chances }: Distribution): Distribution {
  const from = chances.findIndex((chance) => chance > NEGLIGIBLE);
  const to = chances.findLastIndex((chance) => chance > NEGLIGIBLE);
  return { first: first + from, chances: chances.subarray(from, to + 1) };
}
