import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { holds } from "../../../test/support/seeded.ts";
import { attemptsInShard, keepsArmsTogether, shardOf } from "./shard.ts";

const upTo = (max) => fc.integer({ min: 1, max });
const range = (length) => Array.from({ length }, (_, index) => index);

test("shards share out every attempt once, evenly, and as many as each announces", () =>
  holds(fc.record({ tasks: upTo(6), arms: upTo(4), k: upTo(6) }), upTo(20), (size, of) => {
    const rounds = range(size.tasks).flatMap((task) =>
      range(size.k).map((round) =>
        range(size.arms).map((arm) => shardOf(size, of, { task, arm, attempt: round + 1 })),
      ),
    );
    const dealt = range(of).map((index) => rounds.flat().filter((shard) => shard === index + 1).length);
    expect(dealt.reduce((a, b) => a + b)).toBe(size.tasks * size.arms * size.k);
    expect(range(of).map((index) => attemptsInShard(size, { index: index + 1, of }))).toEqual(dealt);
    expect(Math.max(...dealt) - Math.min(...dealt)).toBeLessThanOrEqual(size.arms);
    if (keepsArmsTogether(size, of)) for (const round of rounds) expect(new Set(round).size).toBe(1);
  }));
