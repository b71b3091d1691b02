import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";

/** Gives a number from 0 up to but not including 1. */
export type Random = () => number;

const SEED = 1;

/** The same seed gives the same numbers on any machine, so a published figure can be made again. */
export function seededRandom(seed: number = SEED): Random {
  const generator = xoroshiro128plus(seed);
  // A small seed leaves most of the state zero, and the first numbers would show it.
  generator.jump();
  return () => (generator.next() >>> 0) / 2 ** 32;
}

export function drawPasses(random: Random, attempts: number, rate: number): number {
  let passes = 0;
  for (let attempt = 0; attempt < attempts; attempt++) if (random() < rate) passes++;
  return passes;
}
