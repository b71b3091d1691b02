import {
  attemptsInShard,
  keepsArmsTogether,
  type Shard,
  type Size,
  shardOf,
} from "../record/formats/shard.ts";
import { count } from "../system/text/plural.ts";
import { type Plan, type Slot, slotsOf } from "./plan.ts";

const WHOLE: Shard = { index: 1, of: 1 };

/** The attempts that one start of `run` is responsible for. */
export interface Share {
  total: number;
  /** In the order of the whole experiment, so that the arms stay interleaved. */
  slots(): IteratorObject<Slot>;
  warnings: string[];
}

export function shareOf(plan: Pick<Plan, "tasks" | "arms" | "k">, shard: Shard = WHOLE): Share {
  const size: Size = { tasks: plan.tasks.length, arms: plan.arms.length, k: plan.k };
  const places = new Map(plan.tasks.map(({ id }, index) => [id, index]));
  const isOurs = ({ task, arm, attempt }: Slot): boolean =>
    shardOf(size, shard.of, { task: places.get(task) ?? 0, arm: plan.arms.indexOf(arm), attempt }) ===
    shard.index;
  const rounds = size.tasks * size.k;
  const splitsArms = size.arms > 1 && !keepsArmsTogether(size, shard.of);
  return {
    total: attemptsInShard(size, shard),
    slots: () => slotsOf(plan).filter(isOurs),
    warnings: splitsArms
      ? [
          `With ${count(rounds, "round")} for ${shard.of} shards, the arms run on different machines, and a difference between the machines counts as the arms' doing. Raise --k, or use fewer shards.`,
        ]
      : [],
  };
}
