import { expect, test } from "bun:test";
import { isSignificant } from "./level.ts";
import { permutationTest } from "./permutation.ts";
import { seededRandom } from "./random.ts";
import { attemptsToFindShift } from "./sample-size.ts";

const [MEASURES, MADE, RUNS] = [4, 5, 200];

test("the attempts that are advised for a gap in effort find a true gap of that size about four times in five", () => {
  const random = seededRandom();
  const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  const run = (length, shift) => {
    const arm = (mean) => Array.from({ length }, () => mean + normal());
    return permutationTest([{ base: arm(0), candidate: arm(shift) }], random);
  };
  const isFound = ({ pValue }) => isSignificant(pValue * MEASURES);
  const found = [];
  while (found.length < RUNS) {
    const first = run(MADE, 0.8);
    const advised = attemptsToFindShift({ ...first, shift: first.estimate, made: MADE }, MEASURES);
    if (!isFound(first) && advised <= 60) found.push(isFound(run(advised, first.estimate)));
  }
  const share = found.filter(Boolean).length / RUNS;
  if (process.env.SHOW_FIGURES) console.log(share);
  expect(share).toBeWithin(0.7, 0.9);
});
