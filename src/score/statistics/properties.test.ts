import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { holds } from "../../../test/support/seeded.ts";
import { pairsOf } from "../../../test/support/tallies.ts";
import { holm } from "./holm.ts";
import { rateInterval } from "./intervals.ts";
import { passHatKs } from "./pass-hat-k.ts";

test("Holm's adjusted p-values pass a level exactly where his step-down procedure rejects", () =>
  holds(fc.array(fc.nat(64)), fc.nat(127), (parts, bar) => {
    // Fractions of a power of two are exact.
    const [pValues, level] = [parts.map((part) => part / 1024), bar / 512];
    const sorted = pValues.toSorted((a, b) => a - b);
    const firstKept = sorted.find((pValue, rank) => pValue * (sorted.length - rank) > level) ?? 1;
    expect(holm(pValues).map((adjusted) => adjusted <= level)).toEqual(
      pValues.map((each) => each < firstKept),
    );
  }));

test("a rate's interval holds the mean rate however undetermined attempts fall", () =>
  holds(pairsOf({ tasks: 6, attempts: 8, undetermined: true }), (pairs) => {
    const tasks = pairs.map(({ base }) => base);
    const mean = (passesOf) =>
      tasks.reduce((sum, task) => sum + passesOf(task) / task.scored, 0) / tasks.length;
    const { low, high } = rateInterval(tasks);
    const ends = [
      0,
      low,
      mean(({ passes }) => passes),
      mean((task) => task.passes + task.undetermined),
      high,
      1,
    ];
    expect(ends).toEqual(ends.toSorted((a, b) => a - b));
  }));

test("a task's pass^k is the share of all draws of k attempts that hold only passes", () =>
  holds(fc.array(fc.boolean(), { minLength: 1, maxLength: 7 }), (attempts) => {
    const draws = attempts.reduce((all, passed) => all.flatMap((draw) => [draw, [...draw, passed]]), [[]]);
    const shares = attempts.map((_, index) => {
      const ofK = draws.filter(({ length }) => length === index + 1);
      return expect.closeTo(ofK.filter((draw) => draw.every(Boolean)).length / ofK.length, 12);
    });
    const task = { passes: attempts.filter(Boolean).length, undetermined: 0, scored: attempts.length };
    expect(passHatKs([task])).toEqual(shares);
  }));
